//! A reply as JSON-RPC.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Outgoing, Reply};
use crate::output::FirstBlock;

/// Where in its `_meta` a result names the server that sent it.
pub(crate) const SERVER_INFO_KEY: &str = "io.modelcontextprotocol/serverInfo";

/// The revision that a response is written for.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "stdio"), allow(dead_code))]
pub(crate) enum Revision<'a> {
    Older,
    /// A result has a `resultType`, and names the server.
    Latest {
        server_info: &'a Value,
    },
}

fn write(out: &mut Vec<u8>, before: &str, value: &impl Serialize) -> serde_json::Result<()> {
    out.extend_from_slice(before.as_bytes());
    serde_json::to_writer(out, value)
}

/// Writes a result's `_meta`, which is not empty, and adds the server's name if that is due.
fn write_meta(
    out: &mut Vec<u8>,
    meta: &impl Serialize,
    revision: Revision,
) -> serde_json::Result<()> {
    write(out, r#","_meta":"#, meta)?;
    if let Revision::Latest { server_info } = revision {
        out.pop();
        write_server_info(out, b",", server_info)?;
    }
    Ok(())
}

/// Writes the last member of a `_meta`, and closes that.
fn write_server_info(out: &mut Vec<u8>, before: &[u8], info: &Value) -> serde_json::Result<()> {
    for piece in [before, b"\"", SERVER_INFO_KEY.as_bytes()] {
        out.extend_from_slice(piece);
    }
    write(out, "\":", info)?;
    out.push(b'}');
    Ok(())
}

impl Outgoing {
    /// Appends what [`Reply::to_response`] gives, and builds no tree for a success or a failure.
    #[cfg_attr(not(any(feature = "stdio", feature = "http")), allow(dead_code))]
    pub(crate) fn write_response(
        &self,
        out: &mut Vec<u8>,
        id: &impl Serialize,
        revision: Revision,
    ) -> serde_json::Result<()> {
        write(out, r#"{"jsonrpc":"2.0","id":"#, id)?;
        let opening = match revision {
            Revision::Latest { .. } => r#","result":{"resultType":"complete","content":"#,
            Revision::Older => r#","result":{"content":"#,
        };
        match &self.reply {
            Reply::Success(success) => {
                write(out, opening, &success.content)?;
                if let Some(structured) = &success.structured {
                    out.extend_from_slice(br#","structuredContent":"#);
                    let first = success.content.first().and_then(|block| block.as_text());
                    match (self.first_block, first) {
                        (FirstBlock::StructuredAsText, Some(text)) => {
                            out.extend_from_slice(text.as_bytes())
                        }
                        _ => write(out, "", structured)?,
                    }
                }
                if success.meta.contains_key(SERVER_INFO_KEY) {
                    write(out, r#","_meta":"#, &success.meta)?;
                } else if !success.meta.is_empty() {
                    write_meta(out, &success.meta, revision)?;
                } else if let Revision::Latest { server_info } = revision {
                    write_server_info(out, br#","_meta":{"#, server_info)?;
                }
                out.extend_from_slice(br#","isError":false}"#);
            }
            Reply::Failure(report) => {
                out.extend_from_slice(opening.as_bytes());
                write(out, r#"[{"type":"text","text":"#, &report.text())?;
                out.extend_from_slice(br#"}],"isError":true"#);
                write_meta(out, &report.meta(), revision)?;
                out.push(b'}');
            }
            other => {
                let (key, mut value) = other.to_member();
                if let ("result", Revision::Latest { server_info }) = (key, revision) {
                    value["_meta"][SERVER_INFO_KEY] = server_info.clone();
                }
                write(out, ",", &key)?;
                write(out, ":", &value)?;
            }
        }
        out.push(b'}');
        Ok(())
    }
}

impl Reply {
    /// The JSON-RPC response to the request with this id, for a transport of your own.
    /// [`from_response`](Self::from_response) reads it back.
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
    /// let toolset = toolfix::Toolset::builder().build()?;
    /// let response = toolset.call("fly", json!({})).await.to_response(7);
    /// let error = json!({ "code": -32602, "message": "Unknown tool: fly" });
    /// assert_eq!(response, json!({ "jsonrpc": "2.0", "id": 7, "error": error }));
    /// # Ok(()) }
    /// ```
    pub fn to_response(&self, id: impl Into<Value>) -> Value {
        let mut response = json!({ "jsonrpc": "2.0", "id": id.into() });
        let (key, value) = self.to_member();
        response[key] = value;
        response
    }

    /// The response's `result` or its `error`, with that key.
    pub(crate) fn to_member(&self) -> (&'static str, Value) {
        let result = match self {
            Self::Success(success) => {
                let mut result = complete(json!(success.content));
                if let Some(structured) = &success.structured {
                    result["structuredContent"] = structured.clone();
                }
                if !success.meta.is_empty() {
                    result["_meta"] = json!(success.meta);
                }
                result
            }
            Self::Failure(report) => {
                let mut result = complete(json!([{ "type": "text", "text": report.text() }]));
                result["isError"] = true.into();
                result["_meta"] = json!(report.meta());
                result
            }
            Self::InputRequired(input) => {
                let mut result =
                    json!({ "resultType": "input_required", "inputRequests": input.requests });
                if let Some(state) = &input.state {
                    result["requestState"] = state.as_str().into();
                }
                result
            }
            Self::Task(task) => task.to_result(),
            Self::ProtocolError(error) => return ("error", error.to_json()),
        };
        ("result", result)
    }
}

fn complete(content: Value) -> Value {
    json!({ "resultType": "complete", "content": content, "isError": false })
}
