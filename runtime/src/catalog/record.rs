//! What a catalogue holds. These types are format 2 of the file: a field may be added, with a
//! default, and no more. A failure that several tools give is kept once.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::schema::{Number, Unadvertised};
use crate::text::words::ticked;

/// Stands for the name of the tool that fails, in the library's words.
pub(super) const ANY_TOOL: &str = "`TOOL`";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Records {
    /// A file that toolfix 0.1.0 wrote has no settings, here or in its tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) settings: Option<ServerSettings>,
    pub(super) tools: Vec<ToolRecord>,
    /// Those that the server's author wrote.
    pub(super) failures: Vec<SharedFailure>,
    pub(super) toolfix: LibraryRecords,
}

/// The library's own words.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct LibraryRecords {
    pub(super) failures: Vec<SharedFailure>,
    /// The JSON-RPC errors that belong to no one tool.
    pub(super) errors: Vec<FailureRecord>,
}

impl Records {
    pub(super) fn tool(&self, name: &str) -> Option<&ToolRecord> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    /// A tool's name in the author's words is a link, and stays whichever tool fails.
    pub(super) fn add_authors_failure(&mut self, tool: &str, failure: FailureRecord) {
        insert(&mut self.failures, tool, failure);
    }

    pub(super) fn add_library_failure(&mut self, tool: &str, mut failure: FailureRecord) {
        failure.words.message = failure.words.message.replace(&ticked(tool), ANY_TOOL);
        insert(&mut self.toolfix.failures, tool, failure);
    }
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

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ToolRecord {
    pub(super) name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) title: Option<String>,
    pub(super) description: String,
    /// With spaces between if there are several, as in OAuth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) scope: Option<String>,
    pub(super) annotations: Value,
    pub(super) input_schema: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) output_schema: Option<Value>,
    /// The tool that shows whether this one took effect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) check_with: Option<String>,
    /// It also makes failures at run time.
    pub(super) has_unlisted_failures: bool,
    /// The library has added it, so none of its words are the author's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) by_toolfix: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) settings: Option<ToolSettings>,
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
    /// It is left out for a tool that only reads, which always is.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) cancel_safe: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) asks_first: bool,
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

/// A failure as one tool gives it. Format 1 stores these.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct FailureRecord {
    #[serde(flatten)]
    pub(crate) words: Words,
    #[serde(flatten)]
    pub(crate) fitting: Fitting,
}

/// The parts of a failure that are the same for every tool, with `{name}` where a value goes.
///
/// Kinds and steps are strings, so that a file from a release which knows more of them opens.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Words {
    pub(crate) code: String,
    pub(super) channel: Channel,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) json_rpc_code: Option<Whole<i64>>,
    /// The code of the failure that this one is a line of, as those of a `check` are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) within: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) kind: Option<String>,
    pub(crate) message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fix: Option<String>,
    /// Its fixes one by one, if it has several. `fix` has them joined.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) alternatives: Vec<String>,
    /// The source of each fix's `when`, or `""` for none, up to the last fix that has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) conditions: Vec<String>,
    /// A wait that is fixed. The closing step has it only to the second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) retry_after_ms: Option<Whole>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) fields: Vec<FieldRecord>,
}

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

/// How a field of a variant reaches the model, beyond what the failure's text shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FieldRecord {
    pub(crate) name: String,
    /// The format spec of each of its placeholders, if any has one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) formats: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) detail: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) verbatim: bool,
}

/// The parts of a failure that the library settles for each tool.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Fitting {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) param: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) then: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) closing_step: Option<String>,
    /// The tools that its text links to. Format 1 calls them `tools`.
    #[serde(default, alias = "tools", skip_serializing_if = "Vec::is_empty")]
    pub(super) links: Vec<String>,
}

impl Words {
    pub(super) fn channel_in_words(&self) -> String {
        match (&self.channel, self.json_rpc_code, &self.within) {
            (Channel::ToolError, _, None) => "`isError`".to_owned(),
            (Channel::ToolError, _, Some(outer)) => format!("a line of `{outer}`"),
            (Channel::ProtocolError, Some(Whole(code)), _) => format!("JSON-RPC {code}"),
            (Channel::ProtocolError, None, _) => "JSON-RPC".to_owned(),
            (Channel::Other(other), ..) => other.clone(),
        }
    }
}

/// One failure, and all the tools that give it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SharedFailure {
    #[serde(flatten)]
    pub(super) words: Words,
    pub(super) given_by: Vec<Group>,
}

/// The tools to which a failure is fitted in the same way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Group {
    pub(super) tools: BTreeSet<String>,
    #[serde(flatten)]
    pub(super) fitting: Fitting,
}

impl SharedFailure {
    pub(super) fn tools(&self) -> BTreeSet<&String> {
        let groups = self.given_by.iter();
        groups.flat_map(|group| &group.tools).collect()
    }

    /// The failure as this tool gives it, if it does. Two variants may differ only in their
    /// `param`, so there can be several.
    pub(super) fn of_tool(&self, tool: &str) -> impl Iterator<Item = FailureRecord> {
        self.given_by
            .iter()
            .filter(move |group| group.tools.contains(tool))
            .map(|group| FailureRecord {
                words: self.words.clone(),
                fitting: group.fitting.clone(),
            })
    }
}

/// Adds one tool's failure to a list, which stays in order of code. The closing step loses the
/// tool's name, so that tools can share it.
fn insert(list: &mut Vec<SharedFailure>, tool: &str, failure: FailureRecord) {
    let FailureRecord { words, mut fitting } = failure;
    if let Some(step) = &mut fitting.closing_step {
        *step = step.replace(&ticked(tool), ANY_TOOL);
    }
    let at = match list.binary_search_by(|known| known.words.cmp(&words)) {
        Ok(at) => at,
        Err(at) => {
            let given_by = Vec::new();
            list.insert(at, SharedFailure { words, given_by });
            at
        }
    };
    let groups = &mut list[at].given_by;
    if let Some(group) = groups.iter_mut().find(|group| group.fitting == fitting) {
        group.tools.insert(tool.to_owned());
    } else {
        let tools = BTreeSet::from([tool.to_owned()]);
        groups.push(Group { tools, fitting });
    }
}

/// A number that is read with or without a decimal point, which some JSON tools give every number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(super) struct Whole<T = u64>(pub(super) T);

impl Whole {
    pub(super) fn milliseconds(duration: Duration) -> Self {
        Self(u64::try_from(duration.as_millis()).unwrap_or(u64::MAX))
    }
}

impl<'de, T: TryFrom<i128>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let whole = Number::of(&Deserialize::deserialize(deserializer)?).exact_integer();
        match whole.map(T::try_from) {
            Some(Ok(fitting)) => Ok(Self(fitting)),
            _ => Err(Error::custom("expected a whole number")),
        }
    }
}
