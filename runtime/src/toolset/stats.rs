//! The counters, as a user reads them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::failure::builtin::INVALID_ARGUMENTS;
use crate::text::escape_to_one_line;
use crate::{ProblemRule, RepairKind};

/// What has happened to a toolset's calls. It comes from [`Toolset::stats`](crate::Toolset::stats).
///
/// It displays as two tables: the calls to each tool, and what callers keep getting wrong. No
/// caller chooses its keys, so they can serve as the labels of metrics.
///
/// The manual has more under [The log](crate::manual::serving#the-log).
///
/// ```
/// use serde_json::json;
/// use toolfix::prelude::*;
///
/// /// Book seats on tonight's flight.
/// #[mcp_tool]
/// fn book(#[arg(range = 1..=9)] seats: u8) {}
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![book]).build()?;
/// toolset.call("book", json!({ "seats": 2 })).await;
/// toolset.call("book", json!({ "seats": 40 })).await;
///
/// let stats = toolset.stats();
/// let counts = &stats.tools()["book"];
/// assert_eq!((counts.calls(), counts.successes()), (2, 1));
/// assert_eq!(counts.failures()["invalid_arguments"], 1);
/// # Ok(()) }
/// ```
///
#[doc = include_str!("../docs/log.md")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Stats {
    pub(super) tools: BTreeMap<String, ToolStats>,
    pub(super) unknown_tool_calls: u64,
}

/// What has happened to one tool's calls. It comes from [`Stats::tools`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ToolStats {
    pub(super) calls: u64,
    pub(super) successes: u64,
    pub(super) repaired: u64,
    pub(super) cancelled: u64,
    pub(super) failures: BTreeMap<String, u64>,
    pub(super) arguments: BTreeMap<String, u64>,
    pub(super) unknown_keys: u64,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) problems: BTreeMap<String, BTreeMap<ProblemRule, u64>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) repairs: BTreeMap<String, BTreeMap<RepairKind, u64>>,
}

impl Stats {
    /// Each tool's counts, by its name.
    pub fn tools(&self) -> &BTreeMap<String, ToolStats> {
        &self.tools
    }

    /// Calls to tools that do not exist, or that the caller may not use.
    pub fn unknown_tool_calls(&self) -> u64 {
        self.unknown_tool_calls
    }
}

impl ToolStats {
    /// Calls that have ended, in any way.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// Calls that gave a result.
    pub fn successes(&self) -> u64 {
        self.successes
    }

    /// Calls whose arguments were repaired.
    pub fn repaired(&self) -> u64 {
        self.repaired
    }

    /// Calls that the caller gave up on. A write that ran on is also counted by how it ended.
    pub fn cancelled(&self) -> u64 {
        self.cancelled
    }

    /// Failed calls by code, server faults included. Past 256 codes, new ones count as `other`.
    pub fn failures(&self) -> &BTreeMap<String, u64> {
        &self.failures
    }

    /// Failed calls by the declared argument at fault.
    pub fn arguments(&self) -> &BTreeMap<String, u64> {
        &self.arguments
    }

    /// Failed calls by the path of each problem, and by the rule that it broke.
    ///
    /// A path has declared names only, as in `rows[].age`, with `*` for any other key. Past 256
    /// paths, new ones count as `*`.
    pub fn problems(&self) -> &BTreeMap<String, BTreeMap<ProblemRule, u64>> {
        &self.problems
    }

    /// Repaired calls by path, as for [`problems`](Self::problems), and by the sort of repair.
    pub fn repairs(&self) -> &BTreeMap<String, BTreeMap<RepairKind, u64>> {
        &self.repairs
    }

    /// Calls that failed over an argument that the tool does not declare.
    pub fn unknown_keys(&self) -> u64 {
        self.unknown_keys
    }
}

/// One row of the table of what goes wrong.
struct Mistake<'a> {
    calls: u64,
    tool: &'a str,
    argument: &'a str,
    what: String,
}

impl Stats {
    /// The most frequent first.
    fn mistakes(&self) -> Vec<Mistake<'_>> {
        let mut mistakes = Vec::new();
        for (tool, stats) in &self.tools {
            let mut add = |argument, what, &calls| {
                mistakes.push(Mistake {
                    calls,
                    tool,
                    argument,
                    what,
                })
            };
            for (path, rules) in &stats.problems {
                for (rule, calls) in rules {
                    add(path.as_str(), format!("refused: {rule}"), calls);
                }
            }
            for (path, kinds) in &stats.repairs {
                for (kind, calls) in kinds {
                    add(path, format!("repaired: {kind}"), calls);
                }
            }
            for (code, calls) in &stats.failures {
                // Its problems have rows of their own.
                if code != INVALID_ARGUMENTS.code {
                    add("", format!("failed: {code}"), calls);
                }
            }
        }
        if self.unknown_tool_calls > 0 {
            let what = "unknown tool".to_owned();
            mistakes.push(Mistake {
                calls: self.unknown_tool_calls,
                tool: "*",
                argument: "",
                what,
            });
        }
        mistakes.sort_by_key(|mistake| Reverse(mistake.calls));
        mistakes
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rows =
            vec![["tool", "calls", "succeeded", "repaired", "cancelled"].map(String::from)];
        for (tool, stats) in &self.tools {
            let counts = [
                stats.calls,
                stats.successes,
                stats.repaired,
                stats.cancelled,
            ];
            let [calls, successes, repaired, cancelled] = counts.map(|count| count.to_string());
            rows.push([tool.clone(), calls, successes, repaired, cancelled]);
        }
        write_table(f, &rows)?;

        let mistakes = self.mistakes();
        if mistakes.is_empty() {
            return Ok(());
        }
        let mut rows = vec![["calls", "tool", "argument", "what went wrong"].map(String::from)];
        for Mistake {
            calls,
            tool,
            argument,
            what,
        } in mistakes
        {
            let argument = escape_to_one_line(argument).into_owned();
            rows.push([calls.to_string(), tool.to_owned(), argument, what]);
        }
        writeln!(f)?;
        write_table(f, &rows)
    }
}

fn write_table<const N: usize>(f: &mut fmt::Formatter<'_>, rows: &[[String; N]]) -> fmt::Result {
    let mut widths = [0; N];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    for row in rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(widths) {
            line += &format!("{cell:width$}  ");
        }
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}
