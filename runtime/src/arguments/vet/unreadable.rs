//! The shapes that serde cannot read as their schema says, most of them uses of `flatten`.
//!
//! These are read from the schema as schemars gave it. There a flattened enum is still a union
//! beside the fields of its struct, and `unevaluatedProperties` is about the keys that neither
//! declares.

use crate::schema::view::keywords::is_composition;
use crate::schema::{TYPE_NAME, VARIANT_NAME, View};

pub(super) fn find_refusals(schema: View<'_>, outer_name: &str, refusals: &mut Vec<String>) {
    let name = schema.text(TYPE_NAME).unwrap_or(outer_name);
    if let Some(refusal) = refusal_of_struct(schema) {
        refusals.push(format!("in `{name}`, {refusal}"));
    }
    if let Some(variant) = schema.text(VARIANT_NAME)
        && matches!(schema.text("format"), Some("int128" | "uint128"))
    {
        refusals.push(format!(
            "in `{name}`, serde cannot read the 128-bit integer of the untagged `{variant}`, and \
             gives its values to another variant: use a 64-bit one"
        ));
    }
    for child in schema.children() {
        find_refusals(child.schema, name, refusals);
    }
}

fn refusal_of_struct(schema: View<'_>) -> Option<String> {
    let mut variants = Vec::new();
    add_flattened_variants(schema, &mut variants);
    if let Some(key) = shared_key(schema, &variants).or_else(|| key_of_two_enums(schema)) {
        return Some(format!(
            "`{key}` is the name of two fields, which `flatten` puts in one object: rename one of \
             them"
        ));
    }
    let other_keys = View::of(schema.get("unevaluatedProperties")?);
    // An externally tagged enum takes its key out of the object. The others leave theirs in it.
    let is_externally_tagged = |variant: &View| !variant.has(VARIANT_NAME) && !has_tag(*variant);
    if other_keys.is_false() && !variants.iter().all(is_externally_tagged) {
        return Some(
            "`deny_unknown_fields` makes serde refuse the keys of the flattened enum: remove it, \
             since unknown keys are refused without it"
                .to_owned(),
        );
    }
    if !other_keys.is_false() && variants.iter().any(is_externally_tagged) {
        return Some(
            "a key that passes as one of the flattened map may name a variant of the flattened \
             enum, and escape its rules: give the map a field of its own"
                .to_owned(),
        );
    }
    // serde shows a flattened map the tag too.
    let takes_no_text = other_keys.has("type") && !other_keys.has_type("string");
    if takes_no_text && variants.iter().any(|variant| has_tag(*variant)) {
        return Some(
            "the flattened map is also given the flattened enum's tag, and refuses it: give the \
             map a field of its own"
                .to_owned(),
        );
    }
    None
}

/// Adds the derived variants in the schema's unions, at any depth. A variant that is written by
/// hand has neither a name nor a type, and is left out.
fn add_flattened_variants<'a>(schema: View<'a>, variants: &mut Vec<View<'a>>) {
    for child in schema.children() {
        if !is_composition(child.keyword) {
            continue;
        }
        let is_tagged = child.keyword == "oneOf" && child.schema.is_type("object");
        if is_tagged || child.schema.has(VARIANT_NAME) {
            variants.push(child.schema);
        } else {
            add_flattened_variants(child.schema, variants);
        }
    }
}

fn has_tag(variant: View<'_>) -> bool {
    variant.properties().any(|(_, schema)| schema.has("const"))
}

/// schemars merges a flattened struct's fields into its holder's, so there a shared key shows only
/// if both require it.
fn shared_key<'a>(schema: View<'a>, variants: &[View<'a>]) -> Option<&'a str> {
    schema.properties().map(|(key, _)| key).find(|key| {
        let times_required = schema.required().filter(|name| name == key).count();
        times_required > 1 || variants.iter().any(|it| it.property(key).is_some())
    })
}

/// Each flattened enum reads such a key, so a recursive one would double the work at each level.
fn key_of_two_enums(schema: View<'_>) -> Option<&str> {
    let mut seen = Vec::new();
    // schemars puts two unions of one sort under `allOf`.
    for union in schema.subschemas("allOf") {
        let mut variants = Vec::new();
        add_flattened_variants(union, &mut variants);
        let properties = variants.iter().flat_map(|variant| variant.properties());
        let keys: Vec<&str> = properties.map(|(key, _)| key).collect();
        if let Some(key) = keys.iter().find(|key| seen.contains(*key)) {
            return Some(key);
        }
        seen.extend(keys);
    }
    None
}
