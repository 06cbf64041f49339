//! What the earlier revisions of the protocol lack.
//!
//! | Revision | Added |
//! |---|---|
//! | 2025-03-26 | Audio |
//! | 2025-06-18 | Links to resources, structured content, and forms |
//! | 2025-11-25 | In a form: lists, titles under `oneOf`, and a default for every field |
//!
//! A client refuses a whole result over one block of a type that it does not know. It ignores a key
//! that it does not know, so those stay.

use rmcp::model::{
    AudioContent, CallToolResponse, CallToolResult, ContentBlock, EmbeddedResource,
    ProtocolVersion, Resource, ResourceContents, TextContent,
};
use serde_json::Value;

use crate::context::elicitation::FormSupport;
use crate::output::NOTE_KEY;
use crate::text::{drives_the_display, json_literal, json_text};

pub(crate) const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";

/// rmcp's own method copies and parses the text, which the usual revision can be spared.
pub(crate) fn of_request(context: &super::Context) -> Option<ProtocolVersion> {
    const USUAL: ProtocolVersion = ProtocolVersion::V_2026_07_28;
    match context.meta.get(VERSION_KEY) {
        Some(Value::String(named)) if named == USUAL.as_str() => Some(USUAL),
        _ => context.protocol_version(),
    }
}

pub(super) fn form_support(revision: &ProtocolVersion) -> FormSupport {
    if *revision < ProtocolVersion::V_2025_06_18 {
        FormSupport::None
    } else if *revision < ProtocolVersion::V_2025_11_25 {
        FormSupport::Basic
    } else {
        FormSupport::Full
    }
}

/// Whether the revision has every kind of block.
pub(super) fn lacks_nothing(revision: &ProtocolVersion) -> bool {
    *revision >= ProtocolVersion::V_2025_06_18
}

/// Puts what an earlier revision lacks into blocks that it has.
pub(super) fn fit(response: &mut CallToolResponse, revision: &ProtocolVersion) {
    let CallToolResponse::Complete(result) = response else {
        return;
    };
    // Each block keeps its place, since `_meta` lists the quoted ones by that.
    let mut attachments = Vec::new();
    for (index, block) in std::mem::take(&mut result.content).into_iter().enumerate() {
        match block {
            ContentBlock::ResourceLink(link) => result.content.push(link_as_text(link)),
            ContentBlock::Audio(audio) if *revision < ProtocolVersion::V_2025_03_26 => {
                let [line, attachment] = audio_as_attachment(audio, index);
                result.content.push(line);
                attachments.push(attachment);
            }
            block => result.content.push(block),
        }
    }
    result.content.extend(attachments);
    add_structured_as_text(result);
}

fn link_as_text(link: Resource) -> ContentBlock {
    let (uri, name) = (in_a_line(link.uri), in_a_line(link.name));
    let mut text = format!("Link to a resource: {uri}\nName: {name}");
    if let Some(title) = link.title {
        text += &format!("\nTitle: {}", in_a_line(title));
    }
    if let Some(description) = link.description {
        text += &format!("\nDescription: {}", in_a_line(description));
    }
    if let Some(mime_type) = link.mime_type {
        text += &format!("\nType: {}", in_a_line(mime_type));
    }
    if let Some(size) = link.size {
        text += &format!("\nSize: {size} bytes");
    }
    let mut block = TextContent::new(text);
    block.annotations = link.annotations;
    block.meta = link.meta;
    ContentBlock::Text(block)
}

/// A block's field, to be shown in text of ours.
fn in_a_line(field: String) -> String {
    if drives_the_display(&field) {
        json_literal(&field)
    } else {
        field
    }
}

/// A line for the model, and the bytes for the client. As text, they would only fill the model's
/// context.
fn audio_as_attachment(audio: AudioContent, index: usize) -> [ContentBlock; 2] {
    let uri = format!("attachment:audio-{}", index + 1);
    let mime_type = in_a_line(audio.mime_type.clone());
    let mut line = TextContent::new(format!("Audio ({mime_type}), attached as {uri}"));
    line.annotations = audio.annotations.clone();
    let mut attachment = EmbeddedResource::new(ResourceContents::BlobResourceContents {
        uri,
        mime_type: Some(audio.mime_type),
        blob: audio.data,
        meta: None,
    });
    attachment.annotations = audio.annotations;
    attachment.meta = audio.meta;
    [ContentBlock::Text(line), ContentBlock::Resource(attachment)]
}

/// Our own results have their JSON as text already. One that was put together with rmcp's types may
/// not.
fn add_structured_as_text(result: &mut CallToolResult) {
    let Some(structured) = &result.structured_content else {
        return;
    };
    if !result
        .content
        .iter()
        .any(|block| repeats(block, structured))
    {
        result
            .content
            .push(ContentBlock::text(json_text(structured)));
    }
}

/// Whether the block is JSON text with the keys of the structured content. The notes have blocks of
/// their own.
fn repeats(block: &ContentBlock, structured: &Value) -> bool {
    let ContentBlock::Text(block) = block else {
        return false;
    };
    let Ok(Value::Object(fields)) = serde_json::from_str(&block.text) else {
        return false;
    };
    let mut keys = structured
        .as_object()
        .into_iter()
        .flat_map(|all| all.keys());
    keys.all(|key| key == NOTE_KEY || fields.contains_key(key))
}
