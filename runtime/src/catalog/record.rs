//! What a catalogue holds. These types are format 2 of the file: a field may be added, with a
//! default, and no more.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::failures::{self, ANY_TOOL, FailureRecord, SharedFailure};
use super::whole::Whole;
use crate::schema::Unadvertised;
use crate::text::words::ticked;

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
        failures::insert(&mut self.failures, tool, failure);
    }

    pub(super) fn add_library_failure(&mut self, tool: &str, mut failure: FailureRecord) {
        failure.words.message = failure.words.message.replace(&ticked(tool), ANY_TOOL);
        failures::insert(&mut self.toolfix.failures, tool, failure);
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
