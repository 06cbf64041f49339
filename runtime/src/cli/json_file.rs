//! JSON files that people write.

use std::fs;
use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::{Map, Value};

/// Reads an object, in UTF-8 or as a byte order mark says. Editors allow comments and trailing
/// commas, and so do we.
pub(super) fn read_object(path: &Path) -> Result<Map<String, Value>, String> {
    let shown = path.display();
    let bytes = fs::read(path).map_err(|error| format!("cannot read `{shown}`: {error}"))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(format!("`{shown}` is not in UTF-8; save it as that"));
    }
    // These three would let a slip pass for another value.
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    };
    match jsonc_parser::parse_to_serde_value(&text, &options) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(format!("`{shown}` does not hold a JSON object")),
        Err(error) => Err(format!("`{shown}` is not valid JSON: {error}")),
    }
}
