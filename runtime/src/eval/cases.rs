//! The file of cases. Whatever is refused while it is being read gets its line and column.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, MapAccess, Unexpected, Visitor};
use serde_json::{Map, Value};

use crate::text::json_text;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `cases`")]
pub(crate) struct CaseFile {
    /// The system prompt.
    pub(super) system: Option<String>,
    pub(super) cases: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a case, as an object")]
pub(super) struct Case {
    pub(super) name: String,
    /// What the user asked for.
    pub(super) user: String,
    pub(super) call: Call,
    /// The call is meant to have no error, as for the first page of a list.
    #[serde(default)]
    pub(super) succeeds: bool,
    /// Any one of these is right.
    pub(super) right: Vec<RightStep>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `tool`")]
pub(super) struct Call {
    pub(super) tool: String,
    #[serde(default)]
    pub(super) arguments: Map<String, Value>,
}

#[derive(Clone)]
pub(super) enum RightStep {
    Call(RightCall),
    SameCall,
    TellUser,
}

/// The derived one would take a key beside `call` for a missing brace.
impl<'de> Deserialize<'de> for RightStep {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StepVisitor)
    }
}

struct StepVisitor;

impl<'de> Visitor<'de> for StepVisitor {
    type Value = RightStep;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`same_call`, `tell_user`, or an object with `call`")
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<RightStep, E> {
        match word {
            "same_call" => Ok(RightStep::SameCall),
            "tell_user" => Ok(RightStep::TellUser),
            _ => Err(E::invalid_value(Unexpected::Str(word), &self)),
        }
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<RightStep, M::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Wrapper {
            call: RightCall,
        }
        Wrapper::deserialize(MapAccessDeserializer::new(map)).map(|it| RightStep::Call(it.call))
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `tool`")]
pub(super) struct RightCall {
    pub(super) tool: String,
    /// The model may send more. One that is `null` here must be left out, or be `null`.
    #[serde(default)]
    pub(super) arguments: Map<String, Value>,
    /// Arguments whose values are in the server's answer, such as a ticket.
    #[serde(default)]
    pub(super) from_answer: BTreeMap<String, Pattern>,
}

#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Pattern(Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        // `\w` and `\d` are ASCII, since the tables for their Unicode forms are not compiled in.
        match RegexBuilder::new(&source).unicode(false).build() {
            Ok(regex) if regex.captures_len() == 2 => Ok(Self(regex)),
            _ => Err(format!(
                "`{source}` must be a regular expression with one group, round the value"
            )),
        }
    }
}

impl Pattern {
    pub(super) fn find_in<'t>(&self, answer: &'t str) -> Option<&'t str> {
        let group = self.0.captures(answer.as_bytes())?.get(1)?;
        answer.get(group.range())
    }
}

impl CaseFile {
    /// Finds the mistakes that the types allow.
    pub(crate) fn check(&self) -> Result<(), String> {
        if self.cases.is_empty() {
            return Err("`cases` is empty".to_owned());
        }
        let mut names = HashSet::new();
        for (index, case) in self.cases.iter().enumerate() {
            let mistake = if case.name.trim().is_empty() {
                "`name` is empty"
            } else if !names.insert(&case.name) {
                "an earlier case has this name"
            } else if case.user.trim().is_empty() {
                "`user` is empty"
            } else if case.right.is_empty() {
                "`right` is empty, so no step could be right"
            } else if case.right.iter().any(|step| case.is_repeated_by(step)) {
                "a call in `right` is the case's own; if that is meant, write \"same_call\""
            } else {
                continue;
            };
            return Err(format!("{}: {mistake}", case.place(index)));
        }
        Ok(())
    }
}

impl Case {
    fn is_repeated_by(&self, step: &RightStep) -> bool {
        let RightStep::Call(right) = step else {
            return false;
        };
        right.tool == self.call.tool
            && right.arguments == self.call.arguments
            && !right.arguments.is_empty()
            && right.from_answer.is_empty()
    }

    pub(super) fn place(&self, index: usize) -> String {
        format!("case {}, `{}`", index + 1, self.name)
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = Value::Object(self.arguments.clone());
        write!(f, "{} {}", self.tool, json_text(&arguments))
    }
}

impl fmt::Display for RightStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Call(call) if call.arguments.is_empty() => f.write_str(&call.tool),
            Self::Call(call) => {
                let arguments = Value::Object(call.arguments.clone());
                write!(f, "{} with {}", call.tool, json_text(&arguments))
            }
            Self::SameCall => f.write_str("the same call"),
            Self::TellUser => f.write_str("telling the user"),
        }
    }
}
