//! Writing the common results straight from a [`Reply`].
//!
//! rmcp's types would make a tree of a failure's facts, only for it to be written and freed. So the
//! handler writes the members of such a result itself, and passes that text through rmcp as the
//! only block of a result with no `isError`. rmcp still decides the rest, and the transport puts
//! the two together:
//!
//! ```text
//! {"jsonrpc":"2.0","id":7,"result":{"resultType":"complete",  "content":[…],"isError":false  }}
//! ```
//!
//! Every other result of our own handler has an `isError`. Those of a mount's host may not, so this
//! is off for them.

use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, JsonRpcMessage, ServerJsonRpcMessage,
    ServerResult,
};
use serde::Serialize;

use crate::Reply;
use crate::output::{Block, FirstBlock};
use crate::reply::Outgoing;

fn write(line: &mut Vec<u8>, before: &str, value: &impl Serialize) -> serde_json::Result<()> {
    line.extend_from_slice(before.as_bytes());
    serde_json::to_writer(line, value)
}

/// `None` if the reply is neither a failure nor a success with one plain block of text.
pub(super) fn pack(outgoing: &Outgoing) -> Option<CallToolResponse> {
    const TEXT: &str = r#""content":[{"type":"text","text":"#;
    let mut members = Vec::with_capacity(1000);
    match &outgoing.reply {
        Reply::Success(success) if success.meta.is_empty() => {
            let [content] = success.content() else {
                return None;
            };
            let Block::Text { text } = &content.0 else {
                return None;
            };
            write(&mut members, TEXT, text).ok()?;
            members.extend_from_slice(b"}]");
            if let Some(structured) = success.structured() {
                members.extend_from_slice(br#","structuredContent":"#);
                match outgoing.first_block {
                    FirstBlock::StructuredAsText => members.extend_from_slice(text.as_bytes()),
                    FirstBlock::Unknown => serde_json::to_writer(&mut members, structured).ok()?,
                }
            }
            members.extend_from_slice(br#","isError":false"#);
        }
        Reply::Failure(report) => {
            write(&mut members, TEXT, &report.text()).ok()?;
            write(
                &mut members,
                r#"}],"isError":true,"_meta":"#,
                &report.meta(),
            )
            .ok()?;
        }
        _ => return None,
    }
    let mut result =
        CallToolResult::success(vec![ContentBlock::text(String::from_utf8(members).ok()?)]);
    result.is_error = None;
    Some(result.into())
}

/// Writes any message, whether or not it came from [`pack`].
pub(super) fn unpack(line: &mut Vec<u8>, message: &ServerJsonRpcMessage) -> serde_json::Result<()> {
    if let JsonRpcMessage::Response(response) = message
        && let ServerResult::CallToolResult(result) = &response.result
        && result.is_error.is_none()
        && let [ContentBlock::Text(members)] = result.content.as_slice()
    {
        write(line, r#"{"jsonrpc":"2.0","id":"#, &response.id)?;
        line.extend_from_slice(br#","result":{"#);
        if let Some(result_type) = &result.result_type {
            write(line, r#""resultType":"#, result_type)?;
            line.push(b',');
        }
        line.extend_from_slice(members.text.as_bytes());
        line.extend_from_slice(b"}}");
        return Ok(());
    }
    serde_json::to_writer(line, message)
}

#[cfg(test)]
mod tests {
    use rmcp::model::RequestId;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn what_is_written_is_what_rmcp_would_write() {
        let text = json!([{ "type": "text", "text": "a \"b\"\n\u{1b}é" }]);
        let facts = json!({ "toolfix/failure": { "code": "x", "problems": [{ "path": "a", "expected": "b" }] } });
        for result in [
            json!({ "content": text, "isError": false }),
            json!({ "content": text, "structuredContent": { "a": [1, "\n"] }, "isError": false }),
            json!({ "content": text, "isError": true, "_meta": facts }),
        ] {
            let reply = Reply::from_response(&json!({ "result": result })).unwrap();
            let Some(CallToolResponse::Complete(packed)) = pack(&reply.into()) else {
                panic!("{result} was not packed");
            };
            let own: CallToolResult = serde_json::from_value(result).unwrap();
            for result_type in [None, packed.result_type.clone()] {
                let message = |result: &CallToolResult| {
                    let mut result = result.clone();
                    result.result_type = result_type.clone();
                    let id = RequestId::String("\"7".into());
                    ServerJsonRpcMessage::response(ServerResult::CallToolResult(result), id)
                };
                let mut line = Vec::new();
                unpack(&mut line, &message(&packed)).unwrap();
                assert_eq!(
                    serde_json::from_slice::<Value>(&line).unwrap(),
                    json!(message(&own))
                );
            }
        }
    }
}
