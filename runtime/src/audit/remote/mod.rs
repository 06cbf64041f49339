//! The audit of a server from outside: list its tools, review them, and probe those that the user selected.
//!
//! This decides what to send and what the responses mean. How a request reaches the server is up to a [`Connection`].

mod connection;
mod list;
mod prober;
mod selection;

pub(crate) use self::connection::{AuditError, Connection};
use self::list::ListedTool;
use self::prober::{Obstacle, Prober};
use self::selection::Calls;
pub(crate) use self::selection::{Example, Selection};
use super::probe_result::{Coverage, Row};
use super::rule::Rule;
use super::{Audit, Finding, review};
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

/// `show_progress` is told of each step, in a line for the user.
pub(crate) async fn run(
    connection: &mut impl Connection,
    selection: &Selection<'_>,
    mut show_progress: impl FnMut(&str),
) -> Result<Outcome, AuditError> {
    show_progress("Connecting to the server");
    connection.connect().await?;
    let tools = match list::fetch(connection).await {
        Ok(tools) => tools,
        Err(why) => {
            return Err(connection.error_with_output(format!("cannot list the tools: {why}")));
        }
    };
    let planned = selection.calls(&tools)?;
    let called = planned.iter().filter(|calls| calls.are_allowed()).count();
    let may_break_calls = planned.iter().any(|calls| calls.broken.is_some());
    let mut notes = selection_notes(selection, &tools, &planned);

    let mut findings = list::review(&tools);
    let mut rows = Vec::new();
    let mut valid_calls = Vec::new();
    let mut prober = Prober::new(connection, &mut show_progress, &mut findings, &mut notes);
    for (index, (tool, calls)) in tools.iter().zip(planned).enumerate() {
        let position = format!("Tool {} of {}", index + 1, tools.len());
        let mut row = Row {
            tool: tool.name.clone(),
            results: Vec::new(),
            coverage: Coverage::Incomplete,
        };
        if let Some(plan) = calls.broken {
            prober.probe_tool(tool, &mut row, plan, &position).await;
        }
        for arguments in calls.valid {
            valid_calls.extend(prober.send_valid_call(tool, arguments, &position).await);
        }
        rows.push(row);
    }
    // A server with one tool may run it whatever name is called, so even these need the user's consent.
    if may_break_calls {
        prober.send_bad_requests().await;
    }
    let obstacle = prober.obstacle;
    let names: Vec<_> = tools.iter().map(|tool| tool.name.as_str()).collect();
    for call in &valid_calls {
        findings.extend(review::valid_call(call, &names));
    }

    // Closing comes first, so that what the server prints as it exits is seen too.
    connection.close().await;
    if let Some(line) = connection.stdout_noise() {
        findings.push(Finding::new(
            Rule::StdoutNoise,
            None,
            format_args!("the server printed: {line}"),
        ));
    }
    let audit = Audit {
        valid_calls,
        ..Audit::new(rows, findings, notes)
    };
    let unjudged = if selection.asks_for_calls() {
        why_unjudged(&audit, called, obstacle)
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
    if audit.has_results() || !audit.valid_calls.is_empty() {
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
