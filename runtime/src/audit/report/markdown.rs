//! The report as Markdown.

use super::{LEGEND, Quote, by_rule, lines, tally};
use crate::audit::calls::Row;
use crate::audit::probe::Class;
use crate::audit::{Audit, Finding};
use crate::text::escape_for_terminal;
use crate::text::markdown::{fenced, inline, table};

/// The tool's name, then each class of probe.
const COLUMNS: usize = 1 + Class::ALL.len();

pub(crate) fn render(audit: &Audit) -> String {
    let mut blocks = vec!["# Audit\n".to_owned(), audit.summary() + "\n"];
    blocks.extend(tally(&audit.findings).map(|tally| tally + "\n"));
    for note in &audit.notes {
        blocks.push(format!("Note: {}\n", inline(note)));
    }
    if audit.has_results() {
        let mut header = ["tool"; COLUMNS];
        header[1..].copy_from_slice(&Class::ALL.map(Class::name));
        blocks.push(table(header, audit.rows.iter().map(cells)));
        blocks.push(format!("{LEGEND}\n"));
    }
    push_findings("Findings", &audit.findings, &mut blocks);
    push_findings("Advice", &audit.advice, &mut blocks);

    let mut quotes = Vec::new();
    for row in &audit.rows {
        let worst = row.worst_of_each_class();
        quotes.extend(worst.map(|result| Quote::of_probe(&row.tool, result)));
    }
    quotes.extend(audit.failed_valid_calls().map(Quote::of_valid_call));
    if !quotes.is_empty() {
        blocks.push("## What the model would read\n".to_owned());
    }
    for quote in quotes {
        blocks.push(format!("### {}\n", inline(&quote.heading)));
        blocks.push(fenced("json", &quote.sent));
        blocks.push(fenced("text", &quote.lines.join("\n")));
    }
    blocks.join("\n")
}

fn cells(row: &Row) -> [String; COLUMNS] {
    std::array::from_fn(|column| match column {
        0 => format!("`{}`", escape_for_terminal(&row.tool)),
        _ => row.cell(Class::ALL[column - 1]),
    })
}

fn push_findings(heading: &str, findings: &[Finding], blocks: &mut Vec<String>) {
    if findings.is_empty() {
        return;
    }
    blocks.push(format!("## {heading}\n"));
    for (rule, findings) in by_rule(findings) {
        let items = lines(findings)
            .into_iter()
            .map(|line| format!("- {}\n", inline(&line)));
        blocks.push(format!("### `{}`\n", rule.id()));
        blocks.push(items.collect());
        blocks.push(format!("Fix: {}\n", rule.fix()));
    }
}
