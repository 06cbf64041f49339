//! Our types as rmcp's.

use rmcp::ErrorData;
use rmcp::model::{
    CallToolResponse, CallToolResult, ContentBlock, ErrorCode, InputRequiredResult, MetaObject,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::output::Block;
use crate::toolset::fault_outside_a_tool;
use crate::{Content, ProtocolError, Reply};

/// Both sides follow the protocol's schema, so their JSON is the bridge.
pub(crate) fn convert<T: DeserializeOwned>(ours: &impl Serialize) -> serde_json::Result<T> {
    serde_json::to_value(ours).and_then(serde_json::from_value)
}

pub(crate) fn error(error: ProtocolError) -> ErrorData {
    let code = i32::try_from(error.code()).expect("the library's own codes are small");
    ErrorData::new(
        ErrorCode(code),
        error.message().to_owned(),
        error.data().cloned(),
    )
}

fn no_form(error: &serde_json::Error) -> String {
    format!("the protocol has no form for this result: {error}")
}

pub(super) fn unsendable(why: serde_json::Error) -> ErrorData {
    error(fault_outside_a_tool("unsendable", &no_form(&why)))
}

/// Tries the parts of a reply that rmcp may have no type for.
pub(super) fn check(reply: &Reply) -> Result<(), String> {
    match reply {
        Reply::Success(success) => {
            for content in &success.content {
                if let Block::Foreign(block) = &content.0 {
                    convert::<ContentBlock>(block).map_err(|error| no_form(&error))?;
                }
            }
        }
        Reply::InputRequired(input) => {
            convert::<rmcp::model::InputRequests>(&input.requests)
                .map_err(|error| no_form(&error))?;
        }
        _ => {}
    }
    Ok(())
}

fn block(content: Content) -> serde_json::Result<ContentBlock> {
    match content.0 {
        Block::Text { text } => Ok(ContentBlock::text(text)),
        Block::Image { data, mime_type } => Ok(ContentBlock::image(data, mime_type)),
        Block::Audio { data, mime_type } => Ok(ContentBlock::audio(data, mime_type)),
        other => convert(&other),
    }
}

pub(crate) fn response(reply: Reply) -> Result<CallToolResponse, ErrorData> {
    Ok(match reply {
        Reply::Success(success) => {
            let blocks: Result<_, _> = success.content.into_iter().map(block).collect();
            let mut result = CallToolResult::success(blocks.map_err(unsendable)?);
            result.structured_content = success.structured;
            if !success.meta.is_empty() {
                result.meta = Some(MetaObject(success.meta));
            }
            result.into()
        }
        Reply::Failure(report) => {
            let mut result = CallToolResult::error(vec![ContentBlock::text(report.text())]);
            if let Value::Object(meta) = json!(report.meta()) {
                result.meta = Some(MetaObject(meta));
            }
            result.into()
        }
        Reply::InputRequired(input) => {
            let requests = convert(&input.requests).map_err(unsendable)?;
            InputRequiredResult::new(Some(requests), input.state).into()
        }
        Reply::Task(task) => {
            CallToolResponse::Task(convert(&task.to_result()).map_err(unsendable)?)
        }
        Reply::ProtocolError(protocol_error) => return Err(error(protocol_error)),
    })
}
