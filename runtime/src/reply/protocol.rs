//! JSON-RPC errors: those that we send, and those that we read.

use std::fmt;

use serde_json::{Value, json};

use crate::text::{escape_to_one_line, truncate};

pub(crate) const TASKS_EXTENSION: &str = "io.modelcontextprotocol/tasks";

const INVALID_PARAMS: i64 = -32602;
const INTERNAL_ERROR: i64 = -32603;
const HEADER_MISMATCH: i64 = -32020;
const MISSING_CAPABILITY: i64 = -32021;
/// What revisions before 2026-07-28 used for something not found. It is read, and never sent.
const LEGACY_NOT_FOUND: i64 = -32002;
const NAME_CHARS: usize = 128;
const MESSAGE_CHARS: usize = 1000;

/// What follows these may quote any argument, so it shows nothing.
const ABOUT_ARGUMENTS: [&str; 3] = ["invalid arguments", "input validation", "deserialize param"];
const NOT_ABOUT_ARGUMENTS: [&str; 14] = [
    "unknown tool",
    "no such tool",
    "no tool named",
    "invalid tool name",
    "unsupported tool",
    "unrecognized tool",
    "requeststate",
    "the task is unknown",
    "protocol version",
    // These are said of a tool's result, once the tool has run.
    "output validation",
    "output schema",
    "structured content",
    "tools/call result",
    "task creation result",
];

/// `unknown tool_choice` does not have the phrase `unknown tool`.
fn has_phrase(message: &str, phrase: &str) -> bool {
    let mut after_each = message.split(phrase).skip(1);
    after_each.any(|after| !after.starts_with('_'))
}

/// As in `tool not found` or `tool 'x' does not exist`, but not `error in tool x: city not found`.
fn says_tool_is_absent(message: &str) -> bool {
    const VERDICTS: [&str; 5] = [
        "not found",
        "not registered",
        "does not exist",
        "not available",
        "disabled",
    ];
    let Some((_, after)) = message.split_once("tool ").or(message.split_once("tool: ")) else {
        return false;
    };
    let clause = after.split_once(": ").map_or(after, |(clause, _)| clause);
    VERDICTS.iter().any(|verdict| clause.contains(verdict))
}

/// A name of the caller's choosing, bounded and on one line.
pub(crate) fn shown_name(name: &str) -> String {
    escape_to_one_line(&truncate(name, NAME_CHARS)).into_owned()
}

/// A JSON-RPC error.
#[derive(Clone, Debug, PartialEq)]
pub struct ProtocolError {
    code: i64,
    message: String,
    data: Option<Value>,
}

impl ProtocolError {
    fn new(code: i64, message: impl Into<String>, data: Option<Value>) -> Self {
        Self {
            code,
            message: message.into(),
            data,
        }
    }

    pub(crate) fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(INVALID_PARAMS, message, None)
    }

    pub(crate) fn unknown_tool(name: &str, near_miss: Option<&str>) -> Self {
        let hint = near_miss
            .map(|near| format!(". Did you mean `{near}`?"))
            .unwrap_or_default();
        Self::invalid_params(format!("Unknown tool: {}{hint}", shown_name(name)))
    }

    pub(crate) fn header_mismatch(message: String) -> Self {
        Self::new(HEADER_MISMATCH, message, None)
    }

    pub(crate) fn internal(incident: &str) -> Self {
        Self::internal_saying("Internal error", incident)
    }

    pub(crate) fn internal_saying(message: &str, incident: &str) -> Self {
        let data = json!({ "incident": incident });
        Self::new(INTERNAL_ERROR, message, Some(data))
    }

    /// For a call whose function had begun, and may write.
    pub(crate) fn warn_of_effect(&mut self) {
        if self.code == INTERNAL_ERROR {
            self.message += ". The call may have taken effect: check before you repeat it";
        }
    }

    pub(crate) fn needs_elicitation() -> Self {
        let message =
            "This tool must ask the user a question, and the client has not declared `elicitation`";
        let data = json!({ "requiredCapabilities": { "elicitation": { "form": {} } } });
        Self::new(MISSING_CAPABILITY, message, Some(data))
    }

    pub(crate) fn needs_tasks() -> Self {
        let message = format!("This needs a client that declares `{TASKS_EXTENSION}`");
        let data = json!({ "requiredCapabilities": { "extensions": { TASKS_EXTENSION: {} } } });
        Self::new(MISSING_CAPABILITY, message, Some(data))
    }

    /// Whether HTTP sends it with the status 400.
    #[cfg(feature = "http")]
    pub(crate) fn is_a_bad_request(&self) -> bool {
        matches!(self.code, HEADER_MISMATCH | MISSING_CAPABILITY)
    }

    pub(super) fn to_json(&self) -> Value {
        let mut error = json!({ "code": self.code, "message": self.message });
        if let Some(data) = &self.data {
            error["data"] = data.clone();
        }
        error
    }

    pub(super) fn read(error: &Value) -> Option<Self> {
        Some(Self {
            code: error["code"].as_i64()?,
            message: error["message"].as_str()?.to_owned(),
            data: error.get("data").cloned(),
        })
    }

    /// The code, such as `-32602`.
    pub fn code(&self) -> i64 {
        self.code
    }

    /// The message, as the server sent it.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The error's `data`.
    pub fn data(&self) -> Option<&Value> {
        self.data.as_ref()
    }

    /// For a toolfix server's fault, the id under which its log has the cause.
    pub fn incident(&self) -> Option<&str> {
        self.data.as_ref()?["incident"].as_str()
    }

    /// Whether the request named something unknown or was malformed: `-32602`, or `-32002` from an
    /// older server.
    pub fn is_invalid_params(&self) -> bool {
        matches!(self.code, INVALID_PARAMS | LEGACY_NOT_FOUND)
    }

    /// Whether this is a `-32602` about the call's arguments. Servers use that code for other
    /// things too, and only the words tell them apart.
    pub(super) fn refuses_arguments(&self) -> bool {
        let message = self.message.to_lowercase();
        let places = ABOUT_ARGUMENTS
            .iter()
            .filter_map(|words| message.find(words));
        let opening = &message[..places.min().unwrap_or(message.len())];
        self.code == INVALID_PARAMS
            && !NOT_ABOUT_ARGUMENTS
                .iter()
                .any(|phrase| has_phrase(opening, phrase))
            && !says_tool_is_absent(opening)
    }

    /// One line of limited length, for a client that chooses to show protocol errors to the model.
    pub fn for_model(&self) -> String {
        format!("The server did not complete the call: {self}")
    }
}

impl fmt::Display for ProtocolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} (JSON-RPC {})",
            escape_to_one_line(&truncate(&self.message, MESSAGE_CHARS)),
            self.code
        )
    }
}

impl std::error::Error for ProtocolError {}
