//! Labelling a derived schema with the Rust types that it came from.
//!
//! What is enforced has every type written out in place, which loses their names, and cannot tell
//! an untagged enum from an `anyOf` that someone wrote. schemars gives both away under other
//! settings. So the same type is derived again as a *twin*, and the two are walked side by side.

use serde_json::{Value, json};

use super::view::each_subschema_mut;
use super::view::keywords::is_label;
use super::{TYPE_NAME, VARIANT_NAME, View};

/// The keywords under which schemars writes one schema, a list of them, or a map of them.
const SINGLE: [&str; 3] = ["items", "additionalProperties", "unevaluatedProperties"];
const LISTS: [&str; 4] = ["prefixItems", "allOf", "anyOf", "oneOf"];
const MAPS: [&str; 2] = ["properties", "patternProperties"];

/// Labels `schema` with what its twin shows. `document` has the twin's definitions.
pub(super) fn copy(schema: &mut Value, mut twin: View<'_>, document: View<'_>) {
    if !schema.is_object() {
        return;
    }
    // A `#[serde(default = "…")]` that gave the twin another value gives each call its own. A
    // model would copy this one, so it becomes `null`, which is not advertised.
    if let (Some(default), Some(again)) = (schema.get_mut("default"), twin.get("default"))
        && default != again
    {
        *default = Value::Null;
    }
    // An `Option` of a reference is a union, while that of the type itself may not be.
    if let Some(some) = option_of(twin)
        && option_of(View::of(schema)).is_none()
    {
        twin = some;
    }
    if let Some(reference) = twin.text("$ref") {
        schema[TYPE_NAME] = reference.rsplit('/').next().into();
        if !View::of(schema).has("$ref")
            && let Some(target) = twin.target(document)
        {
            copy(schema, target, document);
        }
    }
    if option_of(twin).is_none() {
        name_variants(schema, twin);
    }
    name_contents(schema);

    for keyword in SINGLE {
        if let Some(inner) = schema.get_mut(keyword) {
            copy(inner, twin.subschema(keyword), document);
        }
    }
    for keyword in LISTS {
        if let Some(Value::Array(list)) = schema.get_mut(keyword) {
            for (inner, inner_twin) in list.iter_mut().zip(twin.subschemas(keyword)) {
                copy(inner, inner_twin, document);
            }
        }
    }
    for keyword in MAPS {
        if let Some(Value::Object(map)) = schema.get_mut(keyword) {
            for (key, inner) in map {
                copy(inner, twin.subschema(keyword).subschema(key), document);
            }
        }
    }
}

/// In a twin, each untagged variant has a title.
fn name_variants(schema: &mut Value, twin: View<'_>) {
    let Some(Value::Array(branches)) = schema.get_mut("anyOf") else {
        return;
    };
    for (branch, branch_twin) in branches.iter_mut().zip(twin.subschemas("anyOf")) {
        if *branch == true && branch_twin.has("title") {
            *branch = json!({});
        }
        if let (Some(keywords), Some(name)) = (branch.as_object_mut(), branch_twin.get("title")) {
            keywords.insert(VARIANT_NAME.into(), name.clone());
        }
    }
}

/// The content of a tagged variant may be a struct that looks like a plain map, since its only
/// fields are skipped and flattened. A name keeps it from being taken for one.
fn name_contents(schema: &mut Value) {
    let Some(Value::Array(variants)) = schema.get_mut("oneOf") else {
        return;
    };
    for variant in variants {
        // There is the content, and perhaps a tag beside it.
        if let Some(Value::Object(properties)) = variant.get_mut("properties")
            && properties.len() <= 2
        {
            for (key, content) in properties {
                if View::of(content).has("additionalProperties")
                    && !View::of(content).has(TYPE_NAME)
                {
                    content[TYPE_NAME] = key.as_str().into();
                }
            }
        }
    }
}

/// The schema of `T`, if this is the union that schemars writes for an `Option<T>`.
fn option_of(schema: View<'_>) -> Option<View<'_>> {
    match schema.list("anyOf")? {
        [some, none] if *none == json!({ "type": "null" }) => Some(View::of(some)),
        _ => None,
    }
}

pub(super) fn remove(schema: &mut Value) {
    if let Some(keywords) = schema.as_object_mut() {
        keywords.retain(|keyword, _| !is_label(keyword));
    }
    each_subschema_mut(schema, |_, inner| remove(inner));
}
