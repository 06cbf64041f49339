//! The report as text.

use std::fmt;

use super::{LEGEND, by_rule};
use crate::audit::probe::Class;
use crate::audit::probe_result::{ProbeResult, Row};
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

pub(crate) fn render(audit: &Audit, colour: Colour) -> impl fmt::Display {
    TextReport { audit, colour }
}

impl fmt::Display for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        render(self, Colour::Off).fmt(f)
    }
}

struct TextReport<'a> {
    audit: &'a Audit,
    colour: Colour,
}

impl fmt::Display for TextReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.audit.has_results() {
            self.table(f)?;
        }
        self.findings(f, &self.audit.findings, Style::Red)?;
        if !self.audit.advice.is_empty() {
            let heading = "Advice, which fails nothing unless its rule is denied";
            writeln!(f, "{}", self.paint(Style::Bold, heading))?;
            self.findings(f, &self.audit.advice, Style::Yellow)?;
        }
        if self.audit.has_excerpts() {
            self.excerpts(f)?;
        }
        for note in &self.audit.notes {
            writeln!(f, "Note: {}", escape_for_terminal(note))?;
        }
        let style = if self.audit.findings.is_empty() {
            Style::Green
        } else {
            Style::Red
        };
        writeln!(f, "{}", self.paint(style, &self.audit.summary()))
    }
}

impl TextReport<'_> {
    fn paint(&self, style: Style, text: &str) -> String {
        match self.colour {
            Colour::Ansi => format!("\u{1B}[{}m{text}\u{1B}[0m", style as u8),
            Colour::Off => text.to_owned(),
        }
    }

    /// The padding is counted here, since a format's width would count the colour codes too.
    fn cell(&self, style: Style, text: &str) -> String {
        self.paint(style, text) + &" ".repeat(CELL_CHARS.saturating_sub(text.len()))
    }

    fn table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut width = "tool".len();
        for row in &self.audit.rows {
            width = width.max(short_name(row).chars().count());
        }
        let header = Class::ALL.map(|class| self.cell(Style::Bold, class.name()));
        writeln!(f, "{:width$}  {}", "tool", header.join("  ").trim_end())?;
        for row in &self.audit.rows {
            let cells = Class::ALL.map(|class| {
                let style = row.worst(class).map_or(Style::Dim, Style::of);
                self.cell(style, &row.cell(class))
            });
            writeln!(
                f,
                "{:width$}  {}",
                short_name(row),
                cells.join("  ").trim_end()
            )?;
        }
        writeln!(f, "{}\n", self.paint(Style::Dim, LEGEND))
    }

    fn findings(
        &self,
        f: &mut fmt::Formatter<'_>,
        findings: &[Finding],
        style: Style,
    ) -> fmt::Result {
        for (rule, findings) in by_rule(findings) {
            writeln!(f, "{}", self.paint(style, rule.id()))?;
            for finding in findings {
                writeln!(f, "  - {}", finding.line())?;
            }
            writeln!(f, "  {} {}\n", self.paint(Style::Bold, "Fix:"), rule.fix())?;
        }
        Ok(())
    }

    fn excerpts(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}",
            self.paint(Style::Bold, "What the model would read")
        )?;
        for row in &self.audit.rows {
            for result in worth_quoting(row) {
                let heading = self.paint(Style::of(result), &result.heading(&row.tool));
                self.excerpt(f, &heading, &result.sent(), &result.response.excerpt())?;
            }
        }
        for call in self.audit.failed_valid_calls() {
            self.excerpt(f, &call.heading(), &call.sent(), &call.excerpt())?;
        }
        writeln!(f)
    }

    fn excerpt(
        &self,
        f: &mut fmt::Formatter<'_>,
        heading: &str,
        sent: &str,
        lines: &[String],
    ) -> fmt::Result {
        writeln!(f, "  {heading}")?;
        writeln!(f, "    {}", self.paint(Style::Dim, &format!("sent {sent}")))?;
        for line in lines {
            writeln!(f, "    | {line}")?;
        }
        Ok(())
    }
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
