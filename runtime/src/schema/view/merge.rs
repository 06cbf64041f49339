//! Joining two schemas into one.

use serde_json::{Value, json};

use super::keywords::is_annotation;
use super::single_keyword;
use crate::schema::{Keywords, ORDER};

/// What to do when both schemas have a keyword, or a property, with different values.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OnConflict {
    /// Keep both by means of `allOf`, so that the result is exact. Of two annotations, the first
    /// stays.
    DemandBoth,
    /// Take the second. The result is approximate, but each rule can be read from its top level.
    Overwrite,
}

/// Adds the keywords of `other`, so that the schema demands both.
///
/// `{"minimum": 1, "required": ["a"]}` and `{"minimum": 2, "required": ["b"]}` give
/// `{"minimum": 1, "required": ["a", "b"], "allOf": [{"minimum": 2}]}`.
pub(crate) fn merge(schema: &mut Keywords, other: Keywords) {
    merge_with(schema, other, OnConflict::DemandBoth);
}

pub(crate) fn merge_with(schema: &mut Keywords, mut other: Keywords, on_conflict: OnConflict) {
    // The order of `allOf` must not depend on whether serde_json keeps the order of keys.
    other.sort_keys();
    for (keyword, theirs) in other {
        let Some(ours) = schema.get_mut(&keyword) else {
            schema.insert(keyword, theirs);
            continue;
        };
        match (keyword.as_str(), ours, theirs) {
            (_, ours, theirs) if *ours == theirs => {}
            ("properties", Value::Object(ours), Value::Object(theirs)) => {
                merge_properties(ours, theirs, on_conflict);
            }
            ("required" | "allOf" | ORDER, Value::Array(ours), Value::Array(mut theirs)) => {
                theirs.retain(|item| !ours.contains(item));
                ours.extend(theirs);
            }
            (_, ours, theirs) if on_conflict == OnConflict::Overwrite => *ours = theirs,
            (keyword, _, _) if is_annotation(keyword) => {}
            // There is no list to add to. The compiler refuses such a schema.
            ("allOf", ours, _) if !ours.is_array() => {}
            // Our one type is among theirs, so ours is the narrower.
            ("type", ours, Value::Array(theirs)) if theirs.contains(ours) => {}
            (_, _, theirs) => merge(
                schema,
                single_keyword("allOf", json!([{ keyword: theirs }])),
            ),
        }
    }
}

fn merge_properties(properties: &mut Keywords, other: Keywords, on_conflict: OnConflict) {
    for (name, theirs) in other {
        let merged = match (properties.remove(&name), on_conflict) {
            (Some(ours), OnConflict::DemandBoth) if ours != theirs => {
                json!({ "allOf": [ours, theirs] })
            }
            // A boolean schema says less about the property than ours does.
            (Some(ours), OnConflict::Overwrite) if !theirs.is_object() => ours,
            _ => theirs,
        };
        properties.insert(name, merged);
    }
}

/// Adds a line to the description, or starts one.
pub(crate) fn append_description(schema: &mut Keywords, more: &str) {
    let text = match schema.get("description") {
        Some(Value::String(text)) => format!("{text}\n{more}"),
        _ => more.to_owned(),
    };
    schema.insert("description".into(), text.into());
}
