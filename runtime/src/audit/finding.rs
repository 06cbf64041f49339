//! A finding, and the user's way to allow or deny one.

use std::fmt;
use std::str::FromStr;

use super::rule::Rule;
use crate::text::escape_for_terminal;
use crate::text::near::closest;

/// A rule, and how it was broken, in words that end a sentence: `says "try again later"`.
pub(super) type Fault = (Rule, String);

pub(super) fn says(rule: Rule, phrase: &str) -> Fault {
    (rule, format!("says \"{}\"", phrase.trim()))
}

/// One thing that would mislead a model, or that a client would refuse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(super) rule: Rule,
    tool: Option<String>,
    message: String,
}

impl Finding {
    pub(crate) fn new(rule: Rule, tool: Option<&str>, message: impl fmt::Display) -> Self {
        Self {
            rule,
            tool: tool.map(escape_for_terminal),
            message: escape_for_terminal(&message.to_string()),
        }
    }

    /// A finding for each of a tool's faults. `opening` starts each message.
    pub(super) fn of_faults(tool: &str, opening: &str, faults: Vec<Fault>) -> Vec<Self> {
        let finding = |(rule, how)| Self::new(rule, Some(tool), format!("{opening}{how}"));
        faults.into_iter().map(finding).collect()
    }

    /// The id of the rule that was broken, such as `vague-fix`.
    pub fn rule(&self) -> &str {
        self.rule.id()
    }

    /// The tool that it concerns, unless it concerns the server as a whole.
    pub fn tool(&self) -> Option<&str> {
        self.tool.as_deref()
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What the author should do.
    pub fn fix(&self) -> &str {
        self.rule.fix()
    }

    /// The message, after its tool.
    pub(crate) fn line(&self) -> String {
        match &self.tool {
            Some(tool) => format!("`{tool}`: {}", self.message),
            None => self.message.clone(),
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}] {}. Fix: {}", self.rule(), self.line(), self.fix())
    }
}

/// Findings that the user allows or denies, written as `RULE` or `RULE:TOOL`.
#[derive(Clone, Debug)]
pub(crate) struct Selector {
    rule: Rule,
    tool: Option<String>,
}

impl Selector {
    /// For a test, which panics if no rule has this id.
    #[track_caller]
    pub(crate) fn known(text: &str) -> Self {
        match text.parse() {
            Ok(selector) => selector,
            Err(unknown) => panic!("{unknown}"),
        }
    }

    pub(crate) fn covers(&self, finding: &Finding) -> bool {
        self.rule == finding.rule && (self.tool.is_none() || self.tool == finding.tool)
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A finding holds its tool's name escaped, so this one must be too.
        let (id, tool) = match text.split_once(':') {
            Some((id, tool)) => (id, Some(escape_for_terminal(tool))),
            None => (text, None),
        };
        match Rule::ALL.iter().find(|rule| rule.id() == id) {
            Some(&rule) => Ok(Self { rule, tool }),
            None => Err(unknown_rule(id)),
        }
    }
}

fn unknown_rule(id: &str) -> String {
    let ids: Vec<_> = Rule::ALL.iter().map(|rule| rule.id()).collect();
    let hint = match closest(id, ids.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the ids are {}", ids.join(", ")),
    };
    format!("no rule has the id `{}`; {hint}", escape_for_terminal(id))
}
