//! Writes an audit out: as text for a terminal, as JSON for a program, and as Markdown for a page.

#[cfg(feature = "cli")]
pub(crate) mod json;
#[cfg(feature = "cli")]
pub(crate) mod markdown;
pub(crate) mod text;

use super::Finding;
use super::calls::{ProbeResult, ValidCall};
use super::rule::Rule;
use crate::text::escape_for_terminal;
use crate::text::words::ticked;

const LEGEND: &str = "A: names the argument. R: states the rule. S: gives a next step. ?: refused for another reason. n/a: no such input exists.";

/// The findings must be sorted by rule.
fn by_rule(findings: &[Finding]) -> impl Iterator<Item = (Rule, &[Finding])> {
    findings
        .chunk_by(|a, b| a.rule == b.rule)
        .map(|group| (group[0].rule, group))
}

/// A line for each finding of one rule. Tools that have the same message share a line, so that one
/// habit of a server's does not bury the rest.
fn lines(findings: &[Finding]) -> Vec<String> {
    let mut lines: Vec<(Vec<String>, &str)> = Vec::new();
    for finding in findings {
        let tool = finding.tool().map(ticked);
        match lines
            .iter_mut()
            .find(|(_, message)| *message == finding.message())
        {
            Some((tools, _)) => tools.extend(tool),
            None => lines.push((Vec::from_iter(tool), finding.message())),
        }
    }
    let line = |(tools, message): (Vec<String>, &str)| match tools[..] {
        [] => message.to_owned(),
        _ => format!("{}: {message}", tools.join(", ")),
    };
    lines.into_iter().map(line).collect()
}

/// How many findings each rule has, if there are several rules.
fn tally(findings: &[Finding]) -> Option<String> {
    let counts = by_rule(findings).map(|(rule, group)| format!("{} {}", group.len(), rule.id()));
    let counts = Vec::from_iter(counts);
    (counts.len() > 1).then(|| format!("Worst first: {}.", counts.join(", ")))
}

/// A call and its answer, as a report quotes them. Each part is escaped.
struct Quote {
    /// Such as ``` `book`, wrong type `seats`: isError ```.
    heading: String,
    sent: String,
    lines: Vec<String>,
}

impl Quote {
    fn of_probe(tool: &str, result: &ProbeResult) -> Self {
        let mark = if result.is_off_topic { " ?" } else { "" };
        let heading = format!("`{tool}`, {}: {}{mark}", result.probe, result.response.kind);
        Self {
            heading: escape_for_terminal(&heading),
            sent: escape_for_terminal(&result.probe.arguments.to_string()),
            lines: result.response.excerpt(),
        }
    }

    fn of_valid_call(call: &ValidCall) -> Self {
        let mark = if call.is_off_topic() { " ?" } else { "" };
        let heading = format!(
            "`{}`, a valid call: {}{mark}",
            call.tool, call.response.kind
        );
        Self {
            heading: escape_for_terminal(&heading),
            sent: escape_for_terminal(&call.arguments.to_string()),
            // A real result is the user's data, and stays out of the report.
            lines: if call.has_failed() {
                call.response.excerpt()
            } else {
                Vec::new()
            },
        }
    }
}
