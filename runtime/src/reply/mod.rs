//! The answer to a call, whether ours or another server's.

mod confirm;
mod protocol;
mod relay;
mod task;
mod write;

use std::fmt;

use serde_json::{Map, Value};

pub use self::confirm::{Trust, needs_confirmation};
pub use self::protocol::ProtocolError;
pub(crate) use self::protocol::{TASKS_EXTENSION, shown_name};
#[cfg(feature = "rmcp3")]
pub(crate) use self::relay::relayed_result;
pub(crate) use self::task::{Method, TaskFacts};
pub use self::task::{Task, TaskStatus};
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::write::{Revision, SERVER_INFO_KEY};
use crate::failure::{Provenance, Report};
use crate::output::{Content, FirstBlock, Success};
use crate::redact::Redactor;
use crate::text::{escape_controls, json_text};

/// The key of `_meta` under which `wait_for_result` says that the work goes on.
pub(crate) const TICKET_KEY: &str = "toolfix/ticket";

/// Whether this has the form of a ticket, which is also that of a task's id.
pub(crate) fn is_ticket(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The answer to a call, from [`Toolset::call`](crate::Toolset::call) or from
/// [any server's response](Self::from_response).
///
/// It needs no transport, so it works with any client library, and with `default-features = false`.
/// [The wire format](crate::manual::wire_format) says what a toolfix server sends.
///
/// For a success, `text()` and `content()` undo any [quoting](crate::manual::results#exact-data).
/// In a failure, `for_model()` shows control and hidden characters as escapes.
///
/// ```
/// use serde_json::json;
/// use toolfix::Reply;
/// use toolfix::prelude::*;
///
/// /// Book seats on tonight's flight.
/// #[mcp_tool]
/// fn book(#[arg(range = 1..=9)] seats: u8) {}
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![book]).build()?;
/// assert!(matches!(toolset.call("book", json!({ "seats": 2 })).await, Reply::Success(_)));
/// assert!(matches!(toolset.call("book", json!({ "seats": 40 })).await, Reply::Failure(_)));
/// assert!(matches!(toolset.call("fly", json!({})).await, Reply::ProtocolError(_)));
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reply {
    /// The tool did its work.
    Success(Success),
    /// A result with `isError: true`, for the model to act on.
    Failure(Report),
    /// The server needs answers before the call can go on.
    InputRequired(InputRequired),
    /// A JSON-RPC error: the request was malformed, or the server is at fault.
    ProtocolError(ProtocolError),
    /// The work goes on, and the client asks after it with `tasks/get`.
    Task(Task),
}

/// A reply of our own, with what is known of it and is not sent.
#[derive(Clone)]
pub(crate) struct Outgoing {
    pub(crate) reply: Reply,
    /// Of a success, for the transport.
    pub(crate) first_block: FirstBlock,
    /// Of a failure, for the drill.
    pub(crate) provenance: Provenance,
}

impl From<Reply> for Outgoing {
    fn from(reply: Reply) -> Self {
        Self {
            reply,
            first_block: FirstBlock::Unknown,
            provenance: Provenance::default(),
        }
    }
}

/// A result of the type `input_required`. The client answers its [`requests`](Self::requests), and
/// repeats the call with the answers and its [`state`](Self::state).
#[derive(Clone, Debug, PartialEq)]
pub struct InputRequired {
    pub(crate) requests: Map<String, Value>,
    pub(crate) state: Option<String>,
}

impl InputRequired {
    fn read(result: &Value) -> Result<Self, InvalidResponse> {
        let requests = match &result["inputRequests"] {
            Value::Null => Map::new(),
            Value::Object(requests) => requests.clone(),
            _ => return invalid("its `inputRequests` is not an object"),
        };
        let state = match &result["requestState"] {
            Value::Null if requests.is_empty() => {
                return invalid("it requires input, but has no requests and no state");
            }
            Value::Null => None,
            Value::String(state) => Some(state.clone()),
            _ => return invalid("its `requestState` is not a string"),
        };
        Ok(Self { requests, state })
    }

    /// The `inputRequests`, by the key that each answer goes under.
    pub fn requests(&self) -> &Map<String, Value> {
        &self.requests
    }

    /// The `requestState`, to send back unchanged.
    pub fn state(&self) -> Option<&str> {
        self.state.as_deref()
    }
}

/// The error of [`Reply::from_response`], for a message that is no answer to `tools/call` or
/// `tasks/get`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidResponse(String);

impl fmt::Display for InvalidResponse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid response to tools/call: {}", self.0)
    }
}

impl std::error::Error for InvalidResponse {}

fn invalid<T>(why: impl Into<String>) -> Result<T, InvalidResponse> {
    Err(InvalidResponse(why.into()))
}

impl Reply {
    /// Classifies any server's JSON-RPC response to `tools/call` or `tasks/get`. An absent
    /// `resultType` means complete.
    ///
    /// ```
    /// use serde_json::json;
    /// use toolfix::Reply;
    ///
    /// let content = json!([{ "type": "text", "text": "No such city.\nFix: send a city's name." }]);
    /// let response = json!({ "jsonrpc": "2.0", "id": 1, "result": { "content": content, "isError": true } });
    /// let Reply::Failure(report) = Reply::from_response(&response)? else { panic!("it failed") };
    /// assert_eq!(report.fix(), Some("send a city's name."));
    /// # Ok::<(), toolfix::InvalidResponse>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the message is not a response, or its `resultType` is unknown.
    pub fn from_response(response: &Value) -> Result<Self, InvalidResponse> {
        let part = |key| response.get(key).filter(|part| !part.is_null());
        match (part("result"), part("error")) {
            (Some(result), None) if result.is_object() => Self::from_result(result),
            (None, Some(error)) => match ProtocolError::read(error) {
                Some(error) => Ok(Self::ProtocolError(error)),
                None => invalid("its error lacks a code or a message"),
            },
            _ => invalid("it needs either a `result` object or an `error`"),
        }
    }

    fn from_result(result: &Value) -> Result<Self, InvalidResponse> {
        match &result["resultType"] {
            Value::Null => {}
            Value::String(name) if name == "complete" => {}
            Value::String(name) if name == "input_required" => {
                return InputRequired::read(result).map(Self::InputRequired);
            }
            Value::String(name) if name == "task" => {
                return Task::read(result, Method::Call).map(Self::Task);
            }
            other => {
                return invalid(format!(
                    "its `resultType` is {}, which is unknown",
                    Redactor::empty().inline(
                        &other.to_string(),
                        crate::redact::Redaction::SecretsOnly,
                        80
                    )
                ));
            }
        }
        if result["taskId"].is_string()
            && result["content"].is_null()
            && result["structuredContent"].is_null()
        {
            return Task::read(result, Method::GetTask).map(Self::Task);
        }
        Self::from_complete(result)
    }

    fn from_complete(result: &Value) -> Result<Self, InvalidResponse> {
        let structured = result
            .get("structuredContent")
            .filter(|value| !value.is_null())
            .cloned();
        let content = match &result["content"] {
            Value::Array(blocks) => blocks.iter().map(Content::read).collect(),
            Value::Null if structured.is_some() => Vec::new(),
            _ => return invalid("its `content` is not a list"),
        };
        let meta = result["_meta"].as_object().cloned().unwrap_or_default();
        let success = Success::new(content, structured, meta);
        match result["isError"] {
            Value::Bool(true) => Ok(Self::Failure(Report::read(
                readable(&success),
                &result["_meta"],
            ))),
            Value::Bool(false) | Value::Null => Ok(Self::Success(success)),
            _ => invalid("its `isError` is not a boolean"),
        }
    }

    /// What to send to the tool `wait_for_result`, if this says that work has not finished yet.
    pub fn ticket(&self) -> Option<&str> {
        match self {
            Self::Success(success) => success.meta().get(TICKET_KEY)?.as_str(),
            Self::Failure(report) => report.ticket(),
            _ => None,
        }
    }

    /// The text to hand to the model. That of a success is
    /// [exact, or else in quotes](crate::manual::results#exact-data), whichever server sent it.
    ///
    /// It includes the text of embedded resources. A failure always has some. A protocol error has
    /// none unless you ask, with [`ProtocolError::for_model`].
    ///
    /// A success with no text block gives its structured content as JSON. Read images and audio
    /// from its `content()`. A question gives `None`, and a task the text of its `reply()` once it
    /// has a result.
    pub fn for_model(&self) -> Option<String> {
        match self {
            Self::Success(success) => Some(readable(&success.as_a_model_reads_it())),
            Self::Failure(report) if report.text().trim().is_empty() => {
                Some("The call failed, and the server did not say why.".to_owned())
            }
            Self::Failure(report) => Some(escape_controls(report.text()).into_owned()),
            Self::Task(task) => task.reply()?.for_model(),
            Self::InputRequired(_) | Self::ProtocolError(_) => None,
        }
    }
}

/// The text blocks and text resources, in order. The JSON of a server that sends no text block
/// comes before them.
fn readable(result: &Success) -> String {
    let mut parts = Vec::new();
    let json;
    if let Some(structured) = result.structured()
        && result.text().is_empty()
    {
        json = json_text(structured);
        parts.push(json.as_str());
    }
    for block in &result.content {
        match block.as_text().or(block.resource_text()) {
            None | Some("") => {}
            Some(text) => parts.push(text),
        }
    }
    parts.join("\n")
}
