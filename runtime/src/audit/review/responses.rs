//! What the responses to probes show, for each tool and across tools.

use std::collections::{BTreeMap, HashSet};

use super::wording;
use crate::audit::calls::{ProbeResult, Row};
use crate::audit::finding::{Fault, Finding};
use crate::audit::probe::{Class, Probe};
use crate::audit::response::{CallResponse, ResponseKind};
use crate::audit::rule::Rule;
use crate::text::words::first_few;

const PROBES_LISTED: usize = 4;

pub(in crate::audit) fn responses(rows: &[Row]) -> Vec<Finding> {
    let mut findings: Vec<_> = rows.iter().flat_map(findings_of_tool).collect();
    findings.extend(odd_ones_out(rows));
    findings
}

/// Probes that met the same fault make one finding.
fn findings_of_tool(row: &Row) -> Vec<Finding> {
    let mut probes_by_fault: BTreeMap<Fault, Vec<&Probe>> = BTreeMap::new();
    for result in &row.results {
        for fault in faults(row, result) {
            probes_by_fault
                .entry(fault)
                .or_default()
                .push(&result.probe);
        }
    }
    let mut findings = Vec::new();
    for ((rule, how), probes) in probes_by_fault {
        let probes = first_few(probes.iter(), PROBES_LISTED);
        let message = format!("on {probes}, {how}");
        findings.push(Finding::new(rule, Some(&row.tool), message));
    }
    findings
}

/// Each rule that one response breaks, and how.
fn faults(row: &Row, result: &ProbeResult) -> Vec<Fault> {
    let tool = &row.tool;
    let mut faults = Vec::new();
    let mut add = |rule, how: &str| faults.push((rule, how.to_owned()));
    match result.response.kind {
        ResponseKind::Unanswered => add(Rule::NoAnswer, result.response.first_line()),
        ResponseKind::Accepted if result.response.is_failure(tool, &result.probe.arguments) => add(
            Rule::FailureAsSuccess,
            "the text reports a failure, but the result has no `isError`",
        ),
        ResponseKind::Accepted => add(Rule::AcceptsInvalid, "the call was accepted"),
        ResponseKind::ProtocolError(code) => add(
            Rule::WrongChannel,
            &format!("the answer is JSON-RPC {code}"),
        ),
        ResponseKind::ToolError => {}
    }
    if !result.response.is_refusal() {
        return faults;
    }
    if !result.is_off_topic {
        if !result.checks.names_argument {
            add(Rule::ArgumentUnnamed, "the text does not name the argument");
        }
        if !result.checks.states_rule {
            add(
                Rule::ValuesUnstated,
                "the text does not say which values work",
            );
        }
        if !result.checks.gives_step {
            add(Rule::NoNextStep, "the text does not say what to do");
        }
    }
    for (rule, words) in wording::refusal(row, result) {
        add(rule, &format!("the text {words}"));
    }
    faults
}

/// How one tool responds to one class of probe.
struct Habit<'a> {
    tool: &'a str,
    kind: ResponseKind,
    /// From [`describe_form`].
    form: String,
}

/// The kind of a response and the form of its text, in words. `None` if there was no response.
fn describe_form(response: &CallResponse) -> Option<String> {
    let is_json = response.text.trim_start().starts_with(['{', '[']);
    Some(match response.kind {
        ResponseKind::Unanswered => return None,
        ResponseKind::Accepted => "a success".to_owned(),
        ResponseKind::ProtocolError(code) => format!("JSON-RPC {code}"),
        ResponseKind::ToolError if is_json => "`isError` with JSON".to_owned(),
        ResponseKind::ToolError => "`isError` with prose".to_owned(),
    })
}

fn habits(rows: &[Row], class: Class) -> Vec<Habit<'_>> {
    let mut habits = Vec::new();
    for row in rows {
        if let Some(result) = row.worst(class)
            && !result.is_about_filler
            && let Some(form) = describe_form(&result.response)
        {
            habits.push(Habit {
                tool: &row.tool,
                kind: result.response.kind,
                form,
            });
        }
    }
    habits
}

/// A habit whose form more than half of the tools share.
fn majority<'a>(habits: &'a [Habit<'a>]) -> Option<&'a Habit<'a>> {
    habits.iter().find(|habit| {
        let alike = habits.iter().filter(|other| other.form == habit.form);
        alike.count() * 2 > habits.len()
    })
}

/// Tools that respond to a class unlike most of the others, and no better. Each is reported once.
fn odd_ones_out(rows: &[Row]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut reported = HashSet::new();
    for class in Class::ALL {
        let habits = habits(rows, class);
        let class = class.name();
        let Some(usual) = majority(&habits) else {
            continue;
        };
        for habit in &habits {
            // Any refusal is better than going ahead.
            let is_better = usual.kind == ResponseKind::Accepted
                || (habit.kind == ResponseKind::ToolError && usual.kind != ResponseKind::ToolError);
            if habit.form != usual.form && !is_better && reported.insert(habit.tool) {
                let message = format!(
                    "for the class \"{class}\" it gives {}, where most tools give {}",
                    habit.form, usual.form
                );
                findings.push(Finding::new(Rule::OddOneOut, Some(habit.tool), message));
            }
        }
    }
    findings
}
