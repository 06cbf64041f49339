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

/// These come before words that may quote any argument.
const ABOUT_ARGUMENTS: [&str; 3] = ["invalid arguments", "input validation", "deserialize param"];
const NOT_ABOUT_ARGUMENTS: [&str; 9] = [
    "unknown tool",
    "no such tool",
    "invalid tool name",
    "requeststate",
    "the task is unknown",
    "protocol version",
    // The TypeScript SDK says these of a tool's result, once the tool has run.
    "output validation",
    "output schema",
    "structured content",
];

/// As in `tool not found`, `tool 'x' does not exist` or `tool x is disabled`.
fn says_tool_is_absent(message: &str) -> bool {
    const VERDICTS: [&str; 4] = ["not found", "does not exist", "not available", "disabled"];
    let words: Vec<&str> = message.split_whitespace().collect();
    let Some(tool) = words
        .iter()
        .position(|word| matches!(*word, "tool" | "tool:"))
    else {
        return false;
    };
    let after = words[tool + 1..words.len().min(tool + 5)].join(" ");
    VERDICTS.iter().any(|verdict| after.contains(verdict))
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
        let has = |phrase: &&str| message.contains(phrase);
        self.code == INVALID_PARAMS
            && (ABOUT_ARGUMENTS.iter().any(has)
                || !(NOT_ABOUT_ARGUMENTS.iter().any(has) || says_tool_is_absent(&message)))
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
