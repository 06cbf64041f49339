//! Unicode's tag characters, the one thing in a result that is changed for good. Outside a flag
//! they have no use but to spell text that a model reads and a person cannot see.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::text::{TagShown, show_tags};

pub(super) const TAGS_NOTE: &str = "This result had invisible Unicode tag characters, which can \
                                    hide text. They have been made visible.";

/// Says whether the text had any.
pub(super) fn show_in_text(text: &mut String, shown: TagShown) -> bool {
    let Cow::Owned(visible) = show_tags(text, shown) else {
        return false;
    };
    *text = visible;
    true
}

pub(super) fn show_in_value(value: &mut Value, shown: TagShown) {
    each_string(value, &mut |text| {
        show_in_text(text, shown);
    });
}

/// Visits keys as well as values.
pub(super) fn each_string(value: &mut Value, visit: &mut impl FnMut(&mut String)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => {
            for item in items {
                each_string(item, visit);
            }
        }
        Value::Object(fields) => each_string_of_object(fields, visit),
        _ => {}
    }
}

pub(super) fn each_string_of_object(
    fields: &mut Map<String, Value>,
    visit: &mut impl FnMut(&mut String),
) {
    let mut renames = Vec::new();
    for (key, field) in fields.iter_mut() {
        each_string(field, visit);
        let mut new_key = key.clone();
        visit(&mut new_key);
        if new_key != *key {
            renames.push((key.clone(), new_key));
        }
    }
    // A new key may be spelt like another, and neither value may be lost.
    let mut number = 1;
    for (old_key, new_key) in renames {
        let mut free_key = new_key.clone();
        while fields.contains_key(&free_key) {
            number += 1;
            free_key = format!("{new_key} ({number})");
        }
        let field = fields.remove(&old_key).unwrap_or_default();
        fields.insert(free_key, field);
    }
}
