//! The ways to break one value.

use serde_json::{Value, json};

use super::{Class, clues};
use crate::grammar::compile_pattern;
use crate::schema::format::Format;
use crate::schema::sample::LONGEST;
use crate::schema::{Number, View};

pub(super) const UNKNOWN_KEY: &str = "zq_probe";
/// A string that no repair can read as a number, a boolean, a list, a date or an enum's member.
const NONSENSE: &str = "zq? zq";

/// A wrong value.
pub(super) struct Break {
    pub(super) class: Class,
    pub(super) value: Value,
    /// An answer that has any of these states the rule.
    pub(super) clues: Vec<String>,
}

/// The ways to break a valid value whose schema has these alternatives.
pub(super) fn of(alternatives: &[Value], valid: &Value) -> Vec<Break> {
    let alternatives: Vec<_> = alternatives
        .iter()
        .map(View::of)
        .filter(|schema| !schema.is_null())
        .collect();
    let mut breaks = Vec::new();
    breaks.extend(wrong_type(&alternatives));
    breaks.extend(bad_member(&alternatives));
    // With several alternatives, a good answer may state the rule of another than the one we broke.
    if let [schema] = alternatives[..] {
        breaks.extend(past_bounds(schema));
        breaks.extend(past_lengths(schema, valid));
        breaks.extend(bad_format(schema));
    }
    // An enum's members state every rule about it, such as its type and its bounds.
    let members = alternatives
        .iter()
        .filter_map(|schema| schema.members())
        .flatten();
    let members = clues::members(members);
    for one in &mut breaks {
        one.clues.extend_from_slice(&members);
    }
    breaks
}

fn wrong_type(alternatives: &[View<'_>]) -> Option<Break> {
    let allowed: Vec<_> = alternatives
        .iter()
        .flat_map(|schema| schema.types())
        .collect();
    if allowed.is_empty() {
        return None;
    }
    let candidates = [
        ("string", json!(NONSENSE)),
        ("array", json!([true])),
        ("object", json!({ UNKNOWN_KEY: true })),
    ];
    let (_, value) = candidates
        .into_iter()
        .find(|(name, _)| !allowed.contains(name))?;
    Some(Break {
        class: Class::WrongType,
        value,
        clues: clues::types(&allowed),
    })
}

fn bad_member(alternatives: &[View<'_>]) -> Option<Break> {
    let mut members = Vec::new();
    for schema in alternatives {
        members.extend(schema.members()?);
    }
    let value = match members.iter().filter_map(|member| member.as_i64()).max() {
        Some(largest) => largest.checked_add(1)?.into(),
        None if members.iter().any(|member| member.is_string()) => NONSENSE.into(),
        None => return None,
    };
    Some(Break {
        class: Class::BadMember,
        value,
        clues: Vec::new(),
    })
}

/// Each number is only just outside, since a server that does not validate will act on it.
fn past_bounds(schema: View<'_>) -> Vec<Break> {
    let mut breaks = Vec::new();
    // An exclusive bound is itself outside.
    for (keyword, step) in [
        ("maximum", 1),
        ("exclusiveMaximum", 0),
        ("minimum", -1),
        ("exclusiveMinimum", 0),
    ] {
        let Some(bound) = schema.number(keyword) else {
            continue;
        };
        let value = match (bound.exact_integer(), bound) {
            (Some(integer), _) | (None, Number::Integer(integer)) => {
                Number::Integer(integer + step)
            }
            (None, Number::Float(float)) => Number::Float(float + step as f64),
        };
        let mut clues = clues::bound(bound, schema);
        // An answer may give the nearest integer inside an exclusive bound.
        if step == 0
            && let Some(bound) = bound.exact_integer()
        {
            clues.push((bound - 1).to_string());
            clues.push((bound + 1).to_string());
        }
        if value.is_safe_integer() || !value.is_whole() {
            breaks.push(Break {
                class: Class::OutOfRange,
                value: value.to_value(),
                clues,
            });
        }
    }
    breaks
}

/// The valid string or list, made one too long or one too short.
fn past_lengths(schema: View<'_>, valid: &Value) -> Vec<Break> {
    let mut breaks = Vec::new();
    // With a pattern or a format, the answer may rightly state that instead.
    if schema.has("pattern") || schema.has("format") {
        return breaks;
    }
    let limits = match valid {
        Value::String(_) => [("maxLength", 1), ("minLength", -1)],
        Value::Array(_) => [("maxItems", 1), ("minItems", -1)],
        _ => return breaks,
    };
    for (keyword, step) in limits {
        if let Some(bound) = schema.count(keyword)
            && let Some(length) = bound.checked_add_signed(step)
            && length <= LONGEST
            && let Some(value) = resized(valid, length)
        {
            breaks.push(Break {
                class: Class::OutOfRange,
                value,
                clues: clues::length(bound),
            });
        }
    }
    breaks
}

/// A string is padded with `x`, and a list repeats its items, so an empty list cannot grow.
fn resized(valid: &Value, length: usize) -> Option<Value> {
    match valid {
        Value::String(text) => Some(Value::String(
            text.chars()
                .chain(std::iter::repeat('x'))
                .take(length)
                .collect(),
        )),
        Value::Array(items) if length == 0 || !items.is_empty() => {
            Some(items.iter().cycle().take(length).cloned().collect())
        }
        _ => None,
    }
}

fn bad_format(schema: View<'_>) -> Option<Break> {
    let format = schema
        .format()
        .filter(|name| Format::named(name).is_some_and(|format| !format.matches(NONSENSE)));
    let pattern = schema.text("pattern");
    let text = if format.is_some() {
        NONSENSE
    } else {
        let regex = compile_pattern(pattern?).ok()?;
        [NONSENSE, "0", "Z"]
            .into_iter()
            .find(|text| !regex.is_match(text))?
    };
    Some(Break {
        class: Class::BadFormat,
        value: text.into(),
        clues: clues::format(format, pattern),
    })
}
