//! The audit of a server from outside: list its tools, review them, and probe those that the user
//! selected.

mod first_check;
pub(crate) mod http;
mod lenient;
pub(crate) mod list;
mod prober;
mod process;
mod progress;
mod selection;
mod session;

pub(crate) use self::http::Endpoint;
use self::list::ListedTool;
use self::prober::Prober;
pub(crate) use self::process::{Launch, Variable};
pub(crate) use self::progress::ProgressLine;
use self::selection::Calls;
pub(crate) use self::selection::{Example, Selection, require_listed};
pub(crate) use self::session::{Session, Target};
use super::calls::Coverage;
use super::response::Obstacle;
use super::rule::Rule;
use super::{Audit, AuditError, Finding, review};
use crate::text::words::{count, first_few, ticked};

const TOOLS_LISTED: usize = 8;
const HOW_TO_SELECT: &str = "A server that does not validate would really run a broken call, so choose the tools: \
                             --tool NAME for each that is safe to run, or --trust-hints for those that say they only read.";
const NO_VALID_CALL: &str = "No valid call was sent, so failures inside the tools were not seen: their channel, their \
                             next step, or what they leak. --run sends each --example, and with --trust-hints a \
                             made-up call to each tool that only reads.";

pub(crate) struct Outcome {
    pub(crate) audit: Audit,
    /// Why no call was judged, if some were asked for. A clean report would then prove nothing.
    pub(crate) unjudged: Option<String>,
}

pub(crate) async fn run(
    session: &mut Session,
    selection: &Selection<'_>,
) -> Result<Outcome, AuditError> {
    let mut progress = ProgressLine::new();
    progress.show("Connecting to the server");
    session.connect().await?;
    let tools = list::fetch(session).await;
    let tools =
        tools.map_err(|why| session.error_with_output(format!("cannot list the tools: {why}")))?;
    let planned = selection.calls(&tools)?;
    let called = planned.iter().filter(|calls| calls.are_allowed()).count();
    let may_break_calls = planned.iter().any(|calls| calls.broken.is_some());
    let mut prober = Prober {
        session,
        progress,
        findings: list::review(&tools),
        notes: selection_notes(selection, &tools, &planned),
        server_is_gone: false,
        obstacle: None,
    };
    let mut rows = Vec::new();
    let mut valid_calls = Vec::new();
    for (index, (tool, calls)) in tools.iter().zip(planned).enumerate() {
        let position = format!("Tool {} of {}", index + 1, tools.len());
        rows.push(prober.probe_tool(tool, calls.broken, &position).await);
        for arguments in calls.valid {
            valid_calls.extend(prober.send_valid_call(tool, arguments, &position).await);
        }
        if let Some(miss) = calls.near_miss {
            prober.send_near_miss(&tool.name, miss).await;
        }
    }
    prober.notes.extend(first_check::notes(&rows, &valid_calls));
    // A server with one tool may run it whatever name is called, so even these need the user's
    // consent.
    if may_break_calls {
        prober.send_bad_requests().await;
    }
    let mut findings = prober.findings;
    let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
    for call in &valid_calls {
        findings.extend(review::valid_call(call, &names));
    }

    // Closing comes first, so that what the server prints as it exits is seen too.
    prober.session.close().await;
    if let Some(line) = prober.session.stdout_noise() {
        let message = format!("the server printed: {line}");
        findings.push(Finding::new(Rule::StdoutNoise, None, message));
    }
    let audit = Audit {
        valid_calls,
        ..Audit::new(rows, findings, prober.notes)
    };
    let unjudged = if selection.asks_for_calls() {
        why_unjudged(&audit, called, prober.obstacle)
    } else {
        None
    };
    Ok(Outcome { audit, unjudged })
}

/// What the user's choice of tools leaves unseen.
fn selection_notes(
    selection: &Selection<'_>,
    tools: &[ListedTool],
    planned: &[Calls],
) -> Vec<String> {
    let mut notes = Vec::new();
    let mut uncalled = 0;
    let mut never_run = Vec::new();
    for (tool, calls) in tools.iter().zip(planned) {
        let name = &tool.name;
        if !calls.are_allowed() {
            uncalled += 1;
            if selection.trust_hints && tool.has_read_only_hint() && tool.has_destructive_hint() {
                notes.push(format!("`{name}` says that it is both read-only and destructive, so its hints are not trusted."));
            }
        } else if calls.valid.is_empty() {
            never_run.push(ticked(name));
        }
    }
    if uncalled > 0 && uncalled == tools.len() {
        notes.push(format!(
            "No tool was called; only the list was reviewed. {HOW_TO_SELECT}"
        ));
    } else if uncalled > 0 {
        notes.push(format!(
            "The audit reviewed {} without calling. To call one, add --tool NAME.",
            count(uncalled, "tool")
        ));
    }
    if !selection.run {
        notes.push(NO_VALID_CALL.to_owned());
    } else if !never_run.is_empty() {
        let tools = first_few(never_run, TOOLS_LISTED);
        notes.push(format!(
            "No valid call was sent to {tools}. Give one with --example NAME=JSON."
        ));
    }
    notes
}

/// `called` is how many tools the user let the audit call.
fn why_unjudged(audit: &Audit, called: usize, obstacle: Option<Obstacle>) -> Option<String> {
    if audit.has_results() || audit.valid_calls.iter().any(|call| call.obstacle.is_none()) {
        return None;
    }
    let why = match obstacle {
        Some(Obstacle::Credentials) => "the server wants credentials; give them with --env or --header".to_owned(),
        Some(obstacle) => format!("a tool {}", obstacle.words()),
        None if audit.rows.is_empty() => "the server lists no tools".to_owned(),
        None if called == 0 => "no tool was chosen; name one with --tool NAME, since --trust-hints covers only tools that say they only read".to_owned(),
        // A tool with no arguments has no broken call, and so has passed them all.
        None if audit.rows.iter().any(|row| row.coverage == Coverage::Complete) => return None,
        None => "no valid call could be made up; give one with --example NAME=JSON".to_owned(),
    };
    Some(format!("no call could be judged: {why}"))
}
