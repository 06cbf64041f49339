//! Advertising the arguments that `null` clears.
//!
//! An optional input is advertised as its plain type, without `null`. Where `null` means something,
//! it is put back, and the description says what it means:
//!
//! ```text
//! {"type": "string", "description": "The day."}
//! {"anyOf": [{"type": "string"}, {"type": "null"}], "description": "The day.\nSend null to clear it, or …"}
//! ```

use serde_json::{Value, json};

use crate::schema::view::keywords::is_annotation;
use crate::schema::view::{append_description, each_subschema_mut};
use crate::schema::{HEADER, Keywords, NULL_CLEARS, NULL_CLEARS_ADVICE, View};

/// Rewrites each part of a portable schema that is marked with [`NULL_CLEARS`].
pub(super) fn advertise(schema: &mut Value) {
    each_subschema_mut(schema, |_, inner| advertise(inner));
    // A client drops a tool whose mirrored argument is in a union, so that one gets only the
    // sentence.
    let can_be_a_union = !has_header(View::of(schema));
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    if keywords.remove(NULL_CLEARS).is_none() {
        return;
    }
    append_description(keywords, NULL_CLEARS_ADVICE);
    if can_be_a_union {
        add_null(keywords);
    }
    schema.sort_all_objects();
}

fn has_header(schema: View<'_>) -> bool {
    schema.has(HEADER)
        || schema
            .children()
            .iter()
            .any(|child| has_header(child.schema))
}

fn add_null(schema: &mut Keywords) {
    let (annotations, mut rules): (Keywords, Keywords) = std::mem::take(schema)
        .into_iter()
        .partition(|(keyword, _)| is_annotation(keyword));
    let is_only_a_union = rules.len() == 1;
    let mut branches = match rules.get_mut("anyOf") {
        Some(Value::Array(branches)) if is_only_a_union && branches.len() > 1 => {
            std::mem::take(branches)
        }
        _ => vec![rules.into()],
    };
    branches.push(json!({ "type": "null" }));
    *schema = annotations;
    schema.insert("anyOf".into(), branches.into());
}
