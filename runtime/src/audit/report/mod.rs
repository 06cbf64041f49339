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

const LEGEND: &str = "A: names the argument. R: states the rule. S: gives a next step. ?: refused for another reason. n/a: no such input exists.";

/// The findings must be sorted by rule.
fn by_rule(findings: &[Finding]) -> impl Iterator<Item = (Rule, &[Finding])> {
    findings
        .chunk_by(|a, b| a.rule == b.rule)
        .map(|group| (group[0].rule, group))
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
        let heading = format!("`{tool}`, {}: {}", result.probe, result.response.kind);
        Self {
            heading: escape_for_terminal(&heading),
            sent: escape_for_terminal(&result.probe.arguments.to_string()),
            lines: result.response.excerpt(),
        }
    }

    fn of_valid_call(call: &ValidCall) -> Self {
        let heading = format!("`{}`, a valid call: {}", call.tool, call.response.kind);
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
