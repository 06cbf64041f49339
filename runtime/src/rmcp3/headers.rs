//! `Mcp-Param-*` headers against the body. rmcp would check them before authorising, and so reveal a hidden tool.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::{HeaderMap, HeaderValue};
use rmcp::ErrorData;
use rmcp::model::ErrorCode;
use serde_json::Value;

use crate::schema::{Checker, Id, Number};
use crate::toolset::Entry;

pub(super) fn agree(entry: &Entry, headers: &HeaderMap, arguments: &Value) -> Result<(), ErrorData> {
    let checker = &entry.binding.signature.checker;
    for mirrored in &entry.mirrored {
        let name = format!("Mcp-Param-{}", mirrored.header);
        let sent: Vec<_> = headers.get_all(&name).iter().collect();
        let flaw = match (sent.as_slice(), find(checker, checker.root, arguments, &mirrored.path)) {
            ([], None) => continue,
            ([], Some(_)) => "is missing",
            ([header], Some(value)) if decoded(header).is_some_and(|header| is_same(&header, &value)) => continue,
            ([_], _) => "does not match the body",
            _ => "is given more than once",
        };
        let message = format!("Header mismatch: {name} {flaw}; it mirrors `{}`", mirrored.path.join("."));
        return Err(ErrorData::new(ErrorCode::HEADER_MISMATCH, message, None));
    }
    Ok(())
}

/// The value that the tool would get. An alias or quoted JSON must not be a way round the header.
fn find(checker: &Checker, node: Id, value: &Value, path: &[String]) -> Option<Value> {
    let Some((name, rest)) = path.split_first() else {
        return (value.is_string() || value.is_number() || value.is_boolean()).then(|| value.clone());
    };
    let unquoted = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    let property =
        checker.with_branches(&[node]).into_iter().find_map(|id| checker[id].object.as_ref()?.property(name))?;
    let inner =
        std::iter::once(name).chain(&property.aliases).find_map(|key| unquoted.as_ref().unwrap_or(value).get(key))?;
    find(checker, property.node, inner, rest)
}

fn decoded(header: &HeaderValue) -> Option<String> {
    let text = header.to_str().ok()?;
    match text.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok(),
        None => Some(text.to_owned()),
    }
}

fn is_same(header: &str, value: &Value) -> bool {
    match value {
        Value::String(text) => header == text,
        Value::Number(number) => {
            header.parse().is_ok_and(|header| Number::of(&header).compare(Number::of(number)).is_eq())
        }
        _ => header.parse().ok() == value.as_bool(),
    }
}
