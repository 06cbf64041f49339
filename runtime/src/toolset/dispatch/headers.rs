//! `Mcp-Param-*` headers against the body. A proxy may route on such a header, so the tool must
//! not get another value than the proxy saw.
//!
//! rmcp could check these, but it would do so before authorising, and so reveal a hidden tool.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::ProtocolError;
use crate::json::Json;
use crate::schema::{Checker, Id, Number};
use crate::tool::Mirrored;
use crate::tool::invoke::Invocation;
use crate::toolset::BuiltTool;

pub(super) fn check(tool: &BuiltTool, call: &Invocation) -> Result<(), ProtocolError> {
    let checker = &tool.signature().checker;
    compare(
        &tool.mirrored,
        |name| call.context.mirrored_headers(name),
        |path| values_at(checker, checker.root, call.arguments.json(), path),
    )
}

/// The same for another handler's tool, which repairs nothing and has no aliases that we know of.
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) fn check_headers_of_another(
    schema: &serde_json::Value,
    arguments: &Json,
    headers: &http::HeaderMap,
) -> Result<(), ProtocolError> {
    let mirrored = crate::tool::compile::mirrored(schema, &mut Vec::new());
    compare(
        &mirrored,
        |name| Some(headers.get_all(name).iter().map(AsRef::as_ref).collect()),
        |path| {
            let value = path.iter().fold(arguments, |value, key| &value[key]);
            Vec::from_iter((!value.is_null()).then(|| value.clone()))
        },
    )
}

/// `headers_named` gives `None` if the client is not bound to send any.
fn compare<'h>(
    all: &[Mirrored],
    headers_named: impl Fn(&str) -> Option<Vec<&'h [u8]>>,
    values_at: impl Fn(&[String]) -> Vec<Json>,
) -> Result<(), ProtocolError> {
    for mirrored in all {
        let name = format!("Mcp-Param-{}", mirrored.header);
        let Some(headers) = headers_named(&name) else {
            return Ok(());
        };
        let values = values_at(&mirrored.path);
        let flaw = match headers.as_slice() {
            [] if values.is_empty() => continue,
            [] => "is missing",
            [header] if agrees(header, &values) => continue,
            [_] => "does not match the body",
            _ => "is given more than once",
        };
        let path = mirrored.path.join(".");
        let message = format!("Header mismatch: {name} {flaw}; it mirrors `{path}`");
        return Err(ProtocolError::header_mismatch(message));
    }
    Ok(())
}

/// Every value that the tool might get at this path. An alias or quoted JSON must not be a way
/// round the header.
fn values_at(checker: &Checker, node: Id, value: &Json, path: &[String]) -> Vec<Json> {
    let Some((name, rest)) = path.split_first() else {
        return match value {
            Json::String(_) | Json::Number(_) | Json::Bool(_) => vec![value.clone()],
            _ => Vec::new(),
        };
    };
    let Some(property) = checker.property(node, name) else {
        return Vec::new();
    };
    let unquoted = value
        .as_str()
        .and_then(|text| Json::parse(text.as_bytes()).ok());
    let object = unquoted.as_ref().map_or(value, |it| &it.json);
    let mut values = Vec::new();
    for key in std::iter::once(name).chain(&property.aliases) {
        if let Some(inner) = object.get(key) {
            values.extend(values_at(checker, property.node, inner, rest));
        }
    }
    values
}

fn agrees(header: &[u8], values: &[Json]) -> bool {
    let Some(header) = decode(header) else {
        return false;
    };
    !values.is_empty() && values.iter().all(|value| is_same(&header, value))
}

/// Text that is not ASCII is sent as `=?base64?…?=`.
fn decode(header: &[u8]) -> Option<String> {
    if !header.is_ascii() {
        return None;
    }
    let encoded = header
        .strip_prefix(b"=?base64?")
        .and_then(|rest| rest.strip_suffix(b"?="));
    let bytes = match encoded {
        Some(encoded) => STANDARD.decode(encoded).ok()?,
        None => header.to_vec(),
    };
    String::from_utf8(bytes).ok()
}

fn is_same(header: &str, value: &Json) -> bool {
    match value {
        Json::String(text) => header == text.as_str(),
        Json::Number(number) => header
            .parse()
            .is_ok_and(|header| Number::of(&header).compare(Number::of(number)).is_eq()),
        Json::Bool(value) => header.parse() == Ok(*value),
        _ => false,
    }
}
