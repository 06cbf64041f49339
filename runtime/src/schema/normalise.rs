//! From what schemars derives to the exact schema: enums as plain lists, and structs closed to
//! unknown keys.
//!
//! `additionalProperties: false` sees only the `properties` beside it. So before a struct can be
//! closed, all its fields must be in one place, and `#[serde(flatten)]` scatters them. A struct
//! with a field `id` and a flattened enum comes as
//!
//! ```text
//! {"properties": {id}, "oneOf": [{"properties": {a}}, {"properties": {b}}]}
//! ```
//!
//! and leaves as
//!
//! ```text
//! {"oneOf": [{"properties": {id, a}, "additionalProperties": false},
//!            {"properties": {id, b}, "additionalProperties": false}]}
//! ```

use serde_json::{Value, json};

use super::view::keywords::{UNIONS, is_annotation, is_label, is_prose};
use super::view::{append_description, each_subschema_mut, into_keywords, merge, resolve};
use super::{ALIASES, Keywords, ORDER, SERDE_IGNORES_KEYS, View};

/// A type that flattens itself into itself would be inlined for ever.
const DEEPEST_INLINING: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Input,
    Output,
}

pub(super) struct Normaliser<'a> {
    /// Holds the definitions as schemars gave them: still open, so that fields can be merged in.
    pub(super) document: &'a Value,
    pub(super) direction: Direction,
}

impl Normaliser<'_> {
    /// `inlined` counts the references that were inlined on the way to this schema.
    pub(super) fn normalise(&self, schema: &mut Value, mut inlined: usize) {
        let Some(keywords) = schema.as_object_mut() else {
            return;
        };
        if is_object(keywords) {
            if inlined < DEEPEST_INLINING
                && let Some(target) = self.target(keywords)
            {
                keywords.remove("$ref");
                merge(keywords, into_keywords(target.clone()));
                inlined += 1;
            }
            inline_all_of(keywords);
        }
        // `url::Url` says `uri`, but holds all that browsers accept. A result must not fail over
        // that.
        if self.direction == Direction::Output
            && keywords.get("format").is_some_and(|format| format == "uri")
        {
            keywords.remove("format");
        }
        move_fields_into_branches(keywords);
        collapse_unit_variants(keywords);
        self.close_struct(keywords);
        each_subschema_mut(schema, |keyword, inner| match keyword {
            // These state conditions on a struct, and closing them would change the condition.
            "not" | "if" | "then" | "else" | "dependentSchemas" | "allOf" | "contains" => {}
            _ => self.normalise(inner, inlined),
        });
    }

    fn target(&self, schema: &Keywords) -> Option<&Value> {
        resolve(self.document, schema.get("$ref")?.as_str()?)
    }

    /// Makes an input struct refuse unknown keys, unless it says itself what to do with them.
    fn close_struct(&self, schema: &mut Keywords) {
        let may_have_more_fields = ["$ref", "if", "dependentSchemas"]
            .iter()
            .any(|keyword| schema.contains_key(*keyword));
        if !schema.contains_key("properties")
            || may_have_more_fields
            || schema.contains_key("additionalProperties")
        {
            return;
        }
        if let Some(rest) = schema.remove("unevaluatedProperties") {
            schema.insert("additionalProperties".into(), rest);
        } else if self.direction == Direction::Input {
            schema.insert("additionalProperties".into(), false.into());
            schema.insert(SERDE_IGNORES_KEYS.into(), true.into());
        }
    }
}

fn is_object(schema: &Keywords) -> bool {
    schema.contains_key("properties") || schema.get("type").is_some_and(|name| name == "object")
}

/// Merges in the `allOf` that `flatten` and tagged newtypes leave beside a struct's fields.
///
/// If two parts are unions, `merge` puts the second back into `allOf`. It is then copied into each
/// branch of the first, and inlined when that branch is normalised.
fn inline_all_of(schema: &mut Keywords) {
    if let Some(Value::Array(parts)) = schema.remove("allOf") {
        for part in parts {
            merge(schema, into_keywords(part));
        }
    }
}

/// Moves the fields beside a flattened enum into each of its branches.
fn move_fields_into_branches(schema: &mut Keywords) {
    if !is_object(schema) {
        return;
    }
    let Some(union) = UNIONS
        .into_iter()
        .find(|keyword| schema.get(*keyword).is_some_and(Value::is_array))
    else {
        return;
    };
    let Some(Value::Array(mut branches)) = schema.remove(union) else {
        return;
    };
    let mut shared = Keywords::new();
    for (keyword, value) in std::mem::take(schema) {
        if is_annotation(&keyword) || (keyword.starts_with("x-") && keyword != ORDER) {
            schema.insert(keyword, value);
        } else {
            shared.insert(keyword, value);
        }
    }
    // An `Option` of such a struct has "null" among its types, which becomes a branch of its own.
    let types = json!({ "type": shared.insert("type".into(), "object".into()) });
    for branch in &mut branches {
        let mut merged = shared.clone();
        // The `None` of a flattened `Option` is a struct too, and must be closed if it has no
        // fields.
        if *branch == json!({}) {
            merged.entry("properties").or_insert(json!({}));
        }
        merge(&mut merged, into_keywords(branch.take()));
        *branch = merged.into();
    }
    if View::of(&types).has_type("null") {
        branches.push(json!({ "type": "null" }));
    }
    schema.insert(union.into(), branches.into());
}

/// The names of the unit variants that this branch stands for, if it says nothing more.
fn unit_variants(branch: View<'_>) -> Option<&[Value]> {
    let says_no_more = branch.keywords().all(|(keyword, _)| {
        is_prose(keyword)
            || is_label(keyword)
            || matches!(
                keyword.as_str(),
                "type" | "enum" | "const" | "deprecated" | ALIASES
            )
    });
    if branch.is_type("string") && says_no_more {
        branch.members()
    } else {
        None
    }
}

/// schemars gives each documented variant a branch of its own. Clients want one `enum`, so the
/// variants' docs move into the description.
fn collapse_unit_variants(schema: &mut Keywords) {
    let Some(Value::Array(branches)) = schema.get("oneOf") else {
        return;
    };
    let mut members = Vec::new();
    let mut docs = Vec::new();
    for branch in branches.iter().map(View::of) {
        let Some(variants) = unit_variants(branch) else {
            return;
        };
        if let [variant] = variants
            && let Some(doc) = branch.description().or(branch.text("title"))
        {
            docs.push(format!("- {variant}: {}", doc.replace('\n', " ")));
        }
        members.extend_from_slice(variants);
    }
    schema.remove("oneOf");
    merge(
        schema,
        into_keywords(json!({ "type": "string", "enum": members })),
    );
    if !docs.is_empty() {
        append_description(schema, &docs.join("\n"));
    }
}
