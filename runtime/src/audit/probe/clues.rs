//! The words by which an answer would state the rule that a probe broke. Any one of a list is
//! enough.
//!
//! Each validator has its own words for the same rule. A wrong type is "expected string" in zod,
//! "is not of type 'string'" in jsonschema, `want "string"` in Go, and "expected a sequence" in
//! serde.

use serde_json::Value;

use crate::schema::{Number, View};

const MISSING: &[&str] = &[
    "missing",
    "required",
    "requires",
    "require",
    "must",
    "needs",
    "need",
    "expected",
    "mandatory",
    "empty",
    "provide",
    "provided",
    "specify",
    "specified",
];
const UNKNOWN_KEY: &[&str] = &[
    "unknown",
    "unexpected",
    "unrecognized",
    "unrecognised",
    "unsupported",
    "additional",
    "extra",
    "not",
    "allowed",
];
const ANY_RULE: &[&str] = &[
    "must",
    "should",
    "expected",
    "expects",
    "expecting",
    "want",
    "of type",
];
/// For any class: the argument does not go with the others, so its value is beside the point.
pub(super) const UNWANTED: &[&str] = &["leave it out", "remove it", "omit it"];

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| (*word).to_owned()).collect()
}

pub(super) fn missing() -> Vec<String> {
    owned(MISSING)
}

pub(super) fn unknown_key() -> Vec<String> {
    owned(UNKNOWN_KEY)
}

pub(super) fn types(names: &[&str]) -> Vec<String> {
    let mut clues = owned(&[names, ANY_RULE].concat());
    for name in names {
        clues.extend(owned(match *name {
            "string" => &["str", "text", "strings", "absolute"],
            "integer" => &["int", "int32", "int64", "float64", "number", "numeric"],
            "number" => &[
                "float", "float32", "float64", "double", "decimal", "numeric",
            ],
            "boolean" => &["bool", "true or false"],
            "array" => &["list", "slice", "sequence"],
            "object" => &["map", "dict", "dictionary", "struct"],
            _ => &[],
        }));
    }
    clues
}

pub(super) fn members<'a>(members: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let spell = |member: &Value| match member {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    members.into_iter().map(spell).collect()
}

pub(super) fn bound(bound: Number, schema: View<'_>) -> Vec<String> {
    let mut clues = spellings(bound);
    clues.extend(owned(&["negative", "positive", "unsigned"]));
    // serde gives the Rust type for its bounds: "expected u8", for the format `uint8`.
    match schema.text("format").unwrap_or_default().split_once("int") {
        Some(("u", "")) => clues.push("usize".to_owned()),
        Some(("u", bits)) => clues.push(format!("u{bits}")),
        Some(("", bits)) if !bits.is_empty() => clues.push(format!("i{bits}")),
        _ => {}
    }
    clues
}

pub(super) fn length(bound: usize) -> Vec<String> {
    let mut clues = spellings(Number::Integer(bound as i128));
    clues.push("empty".to_owned());
    if bound == 1 {
        clues.extend(owned(&["required", "blank", "nonempty"]));
    }
    clues
}

pub(super) fn format(name: Option<&str>, pattern: Option<&str>) -> Vec<String> {
    let mut clues = owned(&[ANY_RULE, &["pattern", "format", "match", "yyyy"]].concat());
    clues.extend(name.map(str::to_owned));
    clues.extend(pattern.map(str::to_owned));
    clues.extend(owned(match name {
        // Go shows a layout as a date in 2006.
        Some("date" | "time" | "date-time") => {
            &["datetime", "iso", "iso8601", "rfc3339", "rfc 3339", "2006"]
        }
        Some("uri") => &["url"],
        Some("uuid") => &["guid"],
        Some("ipv4" | "ipv6") => &["ip"],
        _ => &[],
    }));
    clues
}

/// 1000 may be written "1,000", and 1 "one".
fn spellings(number: Number) -> Vec<String> {
    let mut spellings = vec![number.to_string()];
    match number.exact_integer() {
        Some(0) => spellings.extend(owned(&["0", "zero"])),
        Some(1) => spellings.extend(owned(&["1", "one"])),
        Some(integer) => {
            spellings.push(integer.to_string());
            spellings.push(in_thousands(integer.unsigned_abs()));
        }
        None => {}
    }
    spellings
}

fn in_thousands(number: u128) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", in_thousands(number / 1000), number % 1000)
    }
}
