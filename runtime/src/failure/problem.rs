//! The mistakes in a call's arguments.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Actionable;

/// One mistake in a call's arguments. It comes from [`Report::problems`](crate::Report::problems).
///
/// The manual has more under [Arguments](crate::manual::arguments#problems).
///
#[doc = include_str!("../docs/problems.md")]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub(super) path: String,
    pub(super) expected: String,
    /// Kept as text, so that a word from a later release survives being relayed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    replacement: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rename: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    closest: Option<String>,
}

/// The sort of rule that a [`Problem`] breaks. It displays as the word that `_meta` has.
///
/// The order of the variants means nothing, and may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProblemRule {
    /// Something that is required was not sent.
    Missing,
    /// A key is not one that the tool takes.
    Unknown,
    /// The value has the wrong JSON type.
    Type,
    /// A number is out of bounds, or is not a multiple of its step.
    Range,
    /// A string, a list or a map is too short or too long.
    Length,
    /// The value is not one of those listed.
    Member,
    /// A string does not match its pattern.
    Pattern,
    /// A string is not in its format, such as `date`.
    Format,
    /// The argument's `check` function failed.
    Check,
    /// Any other rule, or several at once.
    Other,
}

impl fmt::Display for ProblemRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A problem as telemetry knows it. Nothing in it is of the caller's choosing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ProblemLabel {
    /// Declared names only, such as `rows[].age` or `tags.*`. It is empty for the arguments as a
    /// whole.
    pub(crate) path: String,
    pub(crate) rule: ProblemRule,
}

/// What the caller sent, respelt. Never a value of our own.
pub(crate) enum Suggestion {
    Replacement(Value),
    Rename(String),
    Closest(String),
}

impl Problem {
    pub(crate) fn new(
        path: String,
        rule: ProblemRule,
        expected: String,
        suggestion: Option<Suggestion>,
    ) -> Self {
        let mut problem = Self {
            path,
            expected,
            rule: Some(rule.to_string()),
            replacement: None,
            rename: None,
            closest: None,
        };
        match suggestion {
            Some(Suggestion::Replacement(value)) => problem.replacement = Some(value),
            Some(Suggestion::Rename(key)) => problem.rename = Some(key),
            Some(Suggestion::Closest(word)) => problem.closest = Some(word),
            None => {}
        }
        problem
    }

    /// Where it is, such as `rows[1].age` or `tags["a.b"]`. It is empty for the arguments as a
    /// whole.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The values that work, in words.
    pub fn expected(&self) -> &str {
        &self.expected
    }

    /// The sort of rule that was broken. It is `None` if the server gave none, or one that this
    /// release does not know.
    pub fn rule(&self) -> Option<ProblemRule> {
        serde_json::from_value(self.rule.as_deref()?.into()).ok()
    }

    /// The value that was sent, respelt so that it passes.
    pub fn replacement(&self) -> Option<&Value> {
        self.replacement.as_ref()
    }

    /// The key that was sent, respelt as the tool declares it.
    pub fn rename(&self) -> Option<&str> {
        self.rename.as_deref()
    }

    /// A declared key or enum member that is near what was sent. It may not be what was meant.
    pub fn closest(&self) -> Option<&str> {
        self.closest.as_deref()
    }
}

/// The failure of an argument's `check` function.
#[derive(Debug)]
pub(super) struct FailedCheck {
    /// A flattened struct has no name.
    pub(super) argument: Option<&'static str>,
    pub(super) failure: Actionable,
}

/// The problems of one call. Only the first few are kept, so their number does not cost memory.
#[derive(Debug, Default)]
pub(crate) struct Problems {
    /// Each with its line of text.
    pub(super) listed: Vec<(String, Problem)>,
    pub(super) checks: Vec<FailedCheck>,
    pub(super) unlisted: usize,
    room: usize,
    /// The declared arguments at fault, for the statistics.
    pub(crate) arguments: Vec<String>,
    pub(crate) has_unknown_key: bool,
    /// The labels of the problems that are listed, each once.
    pub(crate) labels: Vec<ProblemLabel>,
}

impl Problems {
    /// The search stops at this many. Finding each of a million would take seconds, only to give a
    /// number.
    pub(crate) const MOST_COUNTED: usize = 1000;

    pub(crate) fn with_room(room: usize) -> Self {
        Self {
            room,
            ..Self::default()
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.listed.len() + self.checks.len() + self.unlisted
    }

    /// Whether the search should stop. The count is then a lower bound.
    pub(crate) fn has_enough(&self) -> bool {
        self.count() >= Self::MOST_COUNTED
    }

    pub(crate) fn lines(&self) -> impl Iterator<Item = &str> {
        self.listed.iter().map(|(line, _)| line.as_str())
    }

    /// Counts one more problem, and says whether there is room to list it.
    pub(crate) fn count_one(&mut self) -> bool {
        let has_room = self.listed.len() + self.checks.len() < self.room;
        if !has_room {
            self.unlisted += 1;
        }
        has_room
    }

    /// Lists a problem for which [`count_one`](Self::count_one) found room.
    pub(crate) fn list(&mut self, line: String, problem: Problem) {
        self.listed.push((line, problem));
    }

    pub(crate) fn add_check(&mut self, argument: Option<&'static str>, failure: Actionable) {
        if let Some(argument) = argument {
            self.record_argument(argument);
        }
        if self.count_one() {
            self.record_label(argument.unwrap_or_default().to_owned(), ProblemRule::Check);
            self.checks.push(FailedCheck { argument, failure });
        }
    }

    pub(crate) fn has_check_with_blank_fix(&self) -> bool {
        self.checks.iter().any(|check| check.failure.had_blank_fix)
    }

    pub(crate) fn record_label(&mut self, path: String, rule: ProblemRule) {
        let label = ProblemLabel { path, rule };
        if !self.labels.contains(&label) {
            self.labels.push(label);
        }
    }

    /// Notes that a declared argument is at fault.
    pub(crate) fn record_argument(&mut self, argument: &str) {
        if !argument.is_empty() && !self.arguments.iter().any(|known| known == argument) {
            self.arguments.push(argument.to_owned());
        }
    }
}
