//! The records of failures. One that several tools give is kept once.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::whole::Whole;
use crate::text::words::ticked;

/// Stands for the name of the tool that fails, in the library's words.
pub(super) const ANY_TOOL: &str = "`TOOL`";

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
pub(super) fn insert(list: &mut Vec<SharedFailure>, tool: &str, failure: FailureRecord) {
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
