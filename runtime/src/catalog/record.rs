//! What a catalogue holds. These types are version 1 of the file: a field may be added, with a default, and no more.
//!
//! Kinds and steps are strings, so that a file from a release which knows more of them still opens.

use std::collections::{BTreeMap, BTreeSet};

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::failure::builtin::GivenBy;
use crate::schema::{Number, Unadvertised};

/// The channel that a failure is sent on.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Channel {
    /// A JSON-RPC error.
    ProtocolError,
    /// A result with `isError: true`.
    #[default]
    ToolError,
    /// One that a later release has added.
    #[serde(untagged)]
    Other(String),
}

/// Who wrote a failure. The file does not say, so this is known only of a catalogue that was made
/// from a toolset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner {
    #[default]
    Author,
    Library(GivenBy),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Records {
    pub(super) tools: Vec<ToolRecord>,
    /// Those that belong to no one tool.
    pub(super) failures: Vec<FailureRecord>,
    /// The first release did not write these, so in its files they are unknown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) settings: Option<ServerSettings>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ServerSettings {
    pub(super) strict: bool,
    pub(super) rate_limit: RateRecord,
    /// The `Limits` that are not at their default.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) limits: BTreeMap<String, Whole>,
    /// How many tests `visible_when` was given. What they decide cannot be seen.
    pub(super) visibility_tests: Whole,
    /// The scopes that each broader one implies.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) scope_implies: BTreeMap<String, BTreeSet<String>>,
}

/// What a caller meets of a tool, and its entry in `tools/list` does not show.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ToolSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rate_limit: Option<RateRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) timeout_ms: Option<Whole>,
    /// Only a tool that is marked `task` has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) hand_off_after_ms: Option<Whole>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) task_only: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) raw_output: bool,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub(super) icons: Value,
    #[serde(skip_serializing_if = "Value::is_null")]
    pub(super) meta: Value,
    /// By path, such as `rows[].age`.
    pub(super) arguments: BTreeMap<String, Unadvertised>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RateRecord {
    pub(super) calls: Whole,
    pub(super) period_ms: Whole,
}

/// A count that is read whether or not it has a decimal point, which some tools give every number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Whole(pub(super) u64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        whole_number(deserializer).map(Self)
    }
}

/// How a field of a variant reaches the model, beyond what the failure's text shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct FieldRecord {
    pub(super) name: String,
    /// The format spec of each of its placeholders, if any has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) formats: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) detail: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) verbatim: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolRecord {
    pub(super) name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) title: Option<String>,
    pub(super) description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    /// With spaces between if there are several, as in OAuth.
    pub(super) scope: Option<String>,
    pub(super) annotations: Value,
    pub(super) input_schema: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) output_schema: Option<Value>,
    pub(super) failures: Vec<FailureRecord>,
    /// The tool that shows whether this one took effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) check_with: Option<String>,
    /// It also makes failures at run time.
    pub(super) has_unlisted_failures: bool,
    /// The first release wrote neither these nor its failures' `fields` and `retryAfterMs`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) settings: Option<ToolSettings>,
}

/// A failure's text, with `{name}` where a value goes.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct FailureRecord {
    pub(crate) code: String,
    pub(super) channel: Channel,
    #[serde(
        default,
        deserialize_with = "json_rpc_code",
        skip_serializing_if = "Option::is_none"
    )]
    pub(super) json_rpc_code: Option<i64>,
    /// The code of the failure that this one is a line of, as those of a `check` are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) within: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) param: Option<String>,
    pub(crate) message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) then: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) closing_step: Option<String>,
    /// The tools that its text links to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) tools: Vec<String>,
    /// Its fixes one by one, if it has several. `fix` has them joined.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) alternatives: Vec<String>,
    /// The `when` of each fix as it is in the source, up to the last fix that has one. It is empty for
    /// a fix that has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) conditions: Vec<String>,
    /// A wait that is fixed. The closing step has it only to the second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) retry_after_ms: Option<Whole>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) fields: Vec<FieldRecord>,
    #[serde(skip)]
    pub(super) owner: Owner,
    /// How the first release would have written it, if that differs.
    #[serde(skip)]
    pub(super) in_first_release: Option<Box<Self>>,
}

fn whole_number<'de, D: Deserializer<'de>, T: TryFrom<i128>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let whole = Number::of(&Deserialize::deserialize(deserializer)?).exact_integer();
    let fitting = whole.and_then(|whole| whole.try_into().ok());
    fitting.ok_or_else(|| Error::custom("expected a whole number"))
}

fn json_rpc_code<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<i64>, D::Error> {
    whole_number(deserializer).map(Some)
}

impl FailureRecord {
    /// Whether the two would be the same in a file.
    pub(super) fn reads_as(&self, other: &Self) -> bool {
        *self
            == Self {
                owner: self.owner,
                in_first_release: self.in_first_release.clone(),
                ..other.clone()
            }
    }

    /// The wait that the closing step gives, such as `5` or `{wait}`. The author sets this, and the
    /// library the words round it.
    pub(super) fn wait(&self) -> Option<&str> {
        let mut words = self.closing_step.as_ref()?.split([' ', ',', '.']);
        words.find(|word| word.starts_with(|c: char| c.is_ascii_digit() || c == '{'))
    }

    /// The same, with `TOOL` for this tool's name, so that tools which share a failure have equal records.
    pub(super) fn of_any_tool(&self, tool: &str) -> Self {
        let mut record = self.clone();
        let name = format!("`{tool}`");
        if let Some(step) = &mut record.closing_step {
            *step = step.replace(&name, "`TOOL`");
        }
        // In an author's message, a tool's name is a link, and is the same whoever fails.
        if !self.tools.iter().any(|linked| linked == tool) {
            record.message = record.message.replace(&name, "`TOOL`");
        }
        record
    }

    pub(super) fn channel_in_words(&self) -> String {
        match (&self.channel, self.json_rpc_code, &self.within) {
            (Channel::ToolError, _, None) => "`isError`".to_owned(),
            (Channel::ToolError, _, Some(outer)) => format!("a line of `{outer}`"),
            (Channel::ProtocolError, Some(code), _) => format!("JSON-RPC {code}"),
            (Channel::ProtocolError, None, _) => "JSON-RPC".to_owned(),
            (Channel::Other(other), ..) => other.clone(),
        }
    }
}
