//! The report as text.

use std::fmt;

use super::{LEGEND, Quote, by_rule, lines, tally};
use crate::audit::calls::{ProbeResult, Row};
use crate::audit::probe::Class;
use crate::audit::response::ResponseKind;
use crate::audit::{Audit, Finding};
use crate::text::{escape_for_terminal, truncate};

const NAME_CHARS: usize = 40;
const CELL_CHARS: usize = 12;

#[derive(Clone, Copy)]
pub(crate) enum Colour {
    /// With a terminal's colour codes.
    Ansi,
    Off,
}

/// Each value is the parameter of an ANSI colour code.
#[derive(Clone, Copy)]
enum Style {
    Bold = 1,
    Dim = 2,
    Red = 31,
    Green = 32,
    Yellow = 33,
}

impl Style {
    fn of(result: &ProbeResult) -> Self {
        match result.response.kind {
            ResponseKind::ToolError if result.is_off_topic => Self::Dim,
            ResponseKind::ToolError if result.severity() == 0 => Self::Green,
            ResponseKind::ToolError => Self::Yellow,
            _ => Self::Red,
        }
    }
}

impl Colour {
    fn paint(self, style: Style, text: &str) -> String {
        match self {
            Self::Ansi => format!("\u{1B}[{}m{text}\u{1B}[0m", style as u8),
            Self::Off => text.to_owned(),
        }
    }
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render(self, Colour::Off))
    }
}

pub(crate) fn render(audit: &Audit, colour: Colour) -> String {
    let mut text = String::new();
    if audit.has_results() {
        text += &table(&audit.rows, colour);
    }
    text += &findings(&audit.findings, Style::Red, colour);
    if !audit.advice.is_empty() {
        let heading = "Advice, which fails nothing unless its rule is denied";
        text += &format!("{}\n", colour.paint(Style::Bold, heading));
        text += &findings(&audit.advice, Style::Yellow, colour);
    }
    let quotes = quotes(audit, colour);
    if !quotes.is_empty() {
        let heading = colour.paint(Style::Bold, "What the model would read");
        text += &format!("{heading}\n{quotes}\n");
    }
    for note in &audit.notes {
        text += &format!("Note: {}\n", escape_for_terminal(note));
    }
    // A terminal shows the end of a long report.
    if let Some(tally) = tally(&audit.findings) {
        text += &format!("{tally}\n");
    }
    let style = if audit.findings.is_empty() {
        Style::Green
    } else {
        Style::Red
    };
    text + &colour.paint(style, &audit.summary()) + "\n"
}

fn table(rows: &[Row], colour: Colour) -> String {
    let mut width = "tool".len();
    for row in rows {
        width = width.max(short_name(row).chars().count());
    }
    // The padding is counted here, since a format's width would count the colour codes too.
    let cell = |style, text: &str| {
        colour.paint(style, text) + &" ".repeat(CELL_CHARS.saturating_sub(text.len()))
    };
    let header = Class::ALL.map(|class| cell(Style::Bold, class.name()));
    let mut text = format!("{:width$}  {}\n", "tool", header.join("  ").trim_end());
    for row in rows {
        let cells = Class::ALL.map(|class| {
            let style = row.worst(class).map_or(Style::Dim, Style::of);
            cell(style, &row.cell(class))
        });
        let name = short_name(row);
        text += &format!("{name:width$}  {}\n", cells.join("  ").trim_end());
    }
    text + &colour.paint(Style::Dim, LEGEND) + "\n\n"
}

fn findings(findings: &[Finding], style: Style, colour: Colour) -> String {
    let mut text = String::new();
    for (rule, findings) in by_rule(findings) {
        text += &format!("{}\n", colour.paint(style, rule.id()));
        for line in lines(findings) {
            text += &format!("  - {line}\n");
        }
        text += &format!("  {} {}\n\n", colour.paint(Style::Bold, "Fix:"), rule.fix());
    }
    text
}

fn quotes(audit: &Audit, colour: Colour) -> String {
    let mut quotes = Vec::new();
    for row in &audit.rows {
        for result in worth_quoting(row) {
            let mut quote = Quote::of_probe(&row.tool, result);
            quote.heading = colour.paint(Style::of(result), &quote.heading);
            quotes.push(quote);
        }
    }
    quotes.extend(audit.failed_valid_calls().map(Quote::of_valid_call));

    let mut text = String::new();
    for quote in quotes {
        let sent = colour.paint(Style::Dim, &format!("sent {}", quote.sent));
        text += &format!("  {}\n    {sent}\n", quote.heading);
        for line in quote.lines {
            text += &format!("    | {line}\n");
        }
    }
    text
}

fn short_name(row: &Row) -> String {
    truncate(&escape_for_terminal(&row.tool), NAME_CHARS).into_owned()
}

/// The result behind each cell that falls short. If none does, one good result as a sample.
fn worth_quoting(row: &Row) -> Vec<&ProbeResult> {
    let faulty: Vec<_> = row
        .worst_of_each_class()
        .filter(|result| result.severity() > 0 || result.is_off_topic)
        .collect();
    if faulty.is_empty() {
        row.worst_of_each_class().take(1).collect()
    } else {
        faulty
    }
}
