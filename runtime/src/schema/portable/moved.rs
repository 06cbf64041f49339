//! Keywords of an argument for which some providers refuse a request. Each becomes a line of
//! the description, and the exact schema still enforces it.

use serde_json::{Value, json};

use super::strings::FORMAT_LINE;
use crate::schema::view::{append_description, each_subschema_mut};
use crate::schema::{Keywords, View};
use crate::text::near::only;

const UNIQUE_LINE: &str = "No two items may be equal.";
const KEYS_LINE: &str = "Each key matches the pattern ";
const OTHER_KEYS_LINE: &str = "Each other key matches the pattern ";

pub(super) fn move_keywords(schema: &mut Value) {
    if let Some(keywords) = schema.as_object_mut() {
        if keywords.remove("uniqueItems") == Some(Value::Bool(true)) {
            append_description(keywords, UNIQUE_LINE);
        }
        move_key_pattern(keywords);
    }
    each_subschema_mut(schema, |keyword, inner| {
        // A looser condition would hold for other values.
        if !matches!(keyword, "not" | "if" | "contains") {
            move_keywords(inner);
        }
    });
}

/// A map whose keys are numbers has one pattern, and takes no other key. With more than that, words
/// would not say which value goes with which key.
fn move_key_pattern(schema: &mut Keywords) {
    let Some(Value::Object(patterns)) = schema.get("patternProperties") else {
        return;
    };
    let is_closed = schema.get("additionalProperties") == Some(&Value::Bool(false));
    let Some((pattern, values)) = only(patterns.iter()).filter(|_| is_closed) else {
        return;
    };
    let declared = schema.get("properties").and_then(Value::as_object);
    let opening = if declared.is_some_and(|it| !it.is_empty()) {
        OTHER_KEYS_LINE
    } else {
        KEYS_LINE
    };
    let (line, values) = (format!("{opening}{pattern}"), values.clone());
    schema.remove("patternProperties");
    schema.insert("additionalProperties".into(), values);
    append_description(schema, &line);
}

/// Turns those lines, and that of a format, back into keywords. The catalogue compares schemas in
/// this form, since a rule that comes or goes is more than a change of words.
pub(crate) fn restore_keywords(schema: &mut Value) {
    while let Some(description) = View::of(schema).description().map(str::to_owned)
        && let Some(keywords) = schema.as_object_mut()
    {
        let (before, line) = description.rsplit_once('\n').unwrap_or(("", &description));
        let pattern = line
            .strip_prefix(KEYS_LINE)
            .or(line.strip_prefix(OTHER_KEYS_LINE));
        if line == UNIQUE_LINE {
            keywords.insert("uniqueItems".into(), true.into());
        } else if let Some(format) = line
            .strip_prefix(FORMAT_LINE)
            .filter(|it| it.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-')))
            && !keywords.contains_key("format")
        {
            keywords.insert("format".into(), format.into());
        } else if let Some(pattern) =
            pattern.filter(|_| !keywords.contains_key("patternProperties"))
        {
            let values = keywords.insert("additionalProperties".into(), false.into());
            keywords.insert("patternProperties".into(), json!({ pattern: values }));
        } else {
            break;
        }
        if before.is_empty() {
            keywords.remove("description");
        } else {
            keywords.insert("description".into(), before.into());
        }
    }
    each_subschema_mut(schema, |_, inner| restore_keywords(inner));
}
