//! A tool that returns rmcp's own result types, as a half-ported one does.
//!
//! They are `Serialize` and `JsonSchema`, so they would pass for data, and an error result would
//! go out as a success with `isError` buried in its JSON. These `classify` methods send them as
//! what they are. `returns.rs` explains how one is chosen.

use rmcp::model::{CallToolResult, ContentBlock};

use super::returns::{Blocks, Classified, Opened, Sending, ToolResult, TypeOf};
use crate::failure::builtin::GivenBy;
use crate::output::{Body, Outcome};
use crate::reply::relayed_result;
use crate::{Content, Output, Success};

#[derive(Debug)]
pub struct RmcpResult(CallToolResult);

impl<Returned, Success, Error> Opened<Returned, Success, CallToolResult, Error> {
    pub fn classify(self) -> Classified<Returned, Success, CallToolResult, RmcpResult, Error> {
        self.sent_as(RmcpResult)
    }
}

impl<Returned, Success, Error> Opened<Returned, Success, ContentBlock, Error> {
    pub fn classify(self) -> Classified<Returned, Success, ContentBlock, Blocks, Error> {
        self.sent_as(|block| Blocks(content(&[block])))
    }
}

impl<Returned, Success, Error> Opened<Returned, Success, Vec<ContentBlock>, Error> {
    pub fn classify(self) -> Classified<Returned, Success, Vec<ContentBlock>, Blocks, Error> {
        self.sent_as(|blocks| Blocks(content(&blocks)))
    }
}

impl TypeOf<CallToolResult> {
    #[deprecated(
        note = "an error in a `CallToolResult` has no fix, so the model gets a general one: return \
                `Result<T, E>`, with `#[derive(ToolFailure)]` on `E`"
    )]
    pub const fn return_from_a_tool(self) {}
}

#[diagnostic::do_not_recommend]
impl ToolResult for RmcpResult {
    const SENDING: Sending<Self> = Sending {
        to_body: |output, _| send(output),
        schema: None,
        list_failures: |list| list.include_builtins(GivenBy::Relays),
    };
}

/// Both sides follow the protocol's schema, so JSON is the bridge, and annotations are kept.
fn content(blocks: &[ContentBlock]) -> Vec<Content> {
    blocks
        .iter()
        .map(|block| Content::read(&serde_json::json!(block)))
        .collect()
}

fn send(output: Output<RmcpResult>) -> Outcome {
    output.try_map(|RmcpResult(result)| {
        let meta = result.meta.map(|meta| meta.0).unwrap_or_default();
        let whole = Success::new(content(&result.content), result.structured_content, meta);
        if result.is_error == Some(true) {
            return Err(relayed_result(words_of(&whole), &whole.meta.into()).into());
        }
        Ok(Body::Whole(Box::new(whole)))
    })
}

fn words_of(error: &Success) -> String {
    let text = error.text();
    match error.structured() {
        Some(structured) if text.trim().is_empty() => structured.to_string(),
        _ => text,
    }
}
