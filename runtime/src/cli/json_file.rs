//! JSON files that people write. They are in UTF-8, or as a byte order mark says. Editors allow
//! comments and trailing commas, and so do we.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{ParseOptions, ParseStringErrorKind, ast};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(super) const BACKSLASH_FIX: &str = r"write each backslash twice, as in C:\\tools, or use /";

pub(super) fn read_object(path: &Path) -> Result<Map<String, Value>, String> {
    let shown = path.display();
    let text = read_text(path)?;
    match jsonc_parser::parse_to_serde_value(&text, &options()) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(format!("`{shown}` does not hold a JSON object")),
        Err(error) => Err(format!(
            "`{shown}` is not valid JSON: {}",
            explained(&error, &text)
        )),
    }
}

/// Reads a file of our own format. A mistake, such as a key that comes twice, names its line.
pub(super) fn read_strictly<T: DeserializeOwned>(path: &Path) -> Result<T, String> {
    let text = read_text(path)?;
    let read = || {
        let value = jsonc_parser::parse_to_serde_value(&text, &options())?;
        let tree = jsonc_parser::parse_to_ast(&text, &Default::default(), &options())?;
        Ok::<_, ParseError>((value, tree.value))
    };
    let shown = path.display();
    let (value, tree) =
        read().map_err(|error| format!("in `{shown}`: {}", explained(&error, &text)))?;
    match tree.as_ref().and_then(repeated_key) {
        Some(key) => {
            let line = text[..key.start()].matches('\n').count() + 1;
            let key = key.as_str();
            Err(format!("in `{shown}`: `{key}` comes twice, on line {line}"))
        }
        None => Ok(value),
    }
}

/// A bad escape is most often a Windows path that was pasted: `C:\Users`, or `C:\users`.
fn explained(error: &ParseError, text: &str) -> String {
    use ParseStringErrorKind::{ExpectedFourHexDigits, InvalidEscape};

    let is_bad_escape = matches!(
        error.kind(),
        ParseErrorKind::String(InvalidEscape | ExpectedFourHexDigits)
    );
    // In `"D:\"` the backslash takes the closing quote, and the error comes later.
    let is_drive = |bytes: &[u8]| matches!(bytes, [b'"', b'A'..=b'Z', b':', b'\\', b'"']);
    if is_bad_escape || text.as_bytes().windows(5).any(is_drive) {
        format!("{error}; {BACKSLASH_FIX}")
    } else {
        error.to_string()
    }
}

fn repeated_key<'t>(value: &'t ast::Value<'t>) -> Option<&'t ast::ObjectPropName<'t>> {
    match value {
        ast::Value::Array(array) => array.elements.iter().find_map(repeated_key),
        ast::Value::Object(object) => {
            let mut seen = HashSet::new();
            let mut keys = object.properties.iter().map(|member| &member.name);
            let mut values = object.properties.iter().map(|member| &member.value);
            keys.find(|key| !seen.insert(key.as_str()))
                .or_else(|| values.find_map(repeated_key))
        }
        _ => None,
    }
}

fn read_text(path: &Path) -> Result<String, String> {
    let shown = path.display();
    let bytes = fs::read(path).map_err(|error| format!("cannot read `{shown}`: {error}"))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(format!("`{shown}` is not in UTF-8; save it as that"));
    }
    Ok(text.into_owned())
}

fn options() -> ParseOptions {
    // These three would let a slip pass for another value.
    ParseOptions {
        allow_missing_commas: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    }
}
