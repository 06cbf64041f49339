//! An image goes with the type that its first bytes show. A provider refuses one with the wrong
//! type, or of a type that it does not take, and then every later turn of that conversation too.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Map, Value, json};

use super::content::{Block, Content, Embedded};

/// Those that every provider takes.
const TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// `index` is the block's place in its result.
pub(super) fn label_by_first_bytes(content: &mut Content, index: usize) {
    match &mut content.0 {
        Block::Image { data, mime_type } => match type_of(data) {
            Some(shown) => shown.clone_into(mime_type),
            None => {
                let resource = attachment(std::mem::take(data), mime_type, index);
                content.0 = Block::Resource { resource };
            }
        },
        Block::Resource {
            resource: Embedded::Blob {
                mime_type, blob, ..
            },
        } => relabel_blob(mime_type, blob),
        Block::Foreign(Value::Object(block)) => label_foreign(block, index),
        _ => {}
    }
}

/// The same, for a block whose annotations and other keys must stay.
fn label_foreign(block: &mut Map<String, Value>, index: usize) {
    if block.get("type").is_some_and(|sort| sort == "image")
        && let Some(Value::String(data)) = block.get_mut("data")
    {
        if let Some(shown) = type_of(data) {
            block.insert("mimeType".to_owned(), shown.into());
            return;
        }
        let data = std::mem::take(data);
        block.remove("data");
        let label = block.remove("mimeType").unwrap_or_default();
        let resource = attachment(data, label.as_str().unwrap_or_default(), index);
        block.insert("type".to_owned(), "resource".into());
        block.insert("resource".to_owned(), json!(resource));
    } else if let Some(Value::Object(resource)) = block.get_mut("resource")
        && let (Some(Value::String(label)), Some(Value::String(blob))) =
            (resource.get("mimeType"), resource.get("blob"))
    {
        let mut label = label.clone();
        relabel_blob(&mut label, blob);
        resource.insert("mimeType".to_owned(), label.into());
    }
}

/// Clients show the model a resource that has one of the [`TYPES`] as an image.
fn relabel_blob(label: &mut String, blob: &str) {
    if is_taken_for_an_image(label)
        && let Some(shown) = type_of(blob)
    {
        shown.clone_into(label);
    }
}

fn is_taken_for_an_image(label: &str) -> bool {
    TYPES.iter().any(|known| known.eq_ignore_ascii_case(label))
}

fn attachment(blob: String, label: &str, index: usize) -> Embedded {
    // The bytes have shown that such a label is wrong.
    let mime_type = if label.is_empty() || is_taken_for_an_image(label) {
        "application/octet-stream"
    } else {
        label
    };
    Embedded::Blob {
        uri: format!("attachment:image-{}", index + 1),
        mime_type: mime_type.to_owned(),
        blob,
    }
}

fn type_of(base64: &str) -> Option<&'static str> {
    // Twelve bytes show each type, and take sixteen characters.
    let start = &base64.as_bytes()[..base64.len().min(16) / 4 * 4];
    let [png, jpeg, gif, webp] = TYPES;
    match STANDARD.decode(start).ok()?.as_slice() {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1A, b'\n', ..] => Some(png),
        [0xFF, 0xD8, 0xFF, ..] => Some(jpeg),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some(gif),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P'] => Some(webp),
        _ => None,
    }
}
