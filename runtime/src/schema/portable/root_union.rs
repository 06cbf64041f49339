//! A union at the root of a schema, which clients refuse, as one object.
//!
//! The object has the properties of every branch, and requires those that every branch requires.
//! Its description says which go together. For a flattened enum whose tag is `by`:
//!
//! ```text
//! Send one of these sets of arguments:
//! - `by` set to "id" and `id`
//! - `by` set to "name" and `name`
//! ```

use serde_json::{Value, json};

use super::any_of;
use crate::schema::view::append_description;
use crate::schema::{Keywords, View, distinct};
use crate::text::words::{series, ticked};

pub(super) fn flatten(root: &mut Keywords) {
    let Some(branches) = root.remove("anyOf") else {
        return;
    };
    let union = json!({ "anyOf": branches });
    let mut branches = Vec::new();
    collect_leaves(View::of(&union), &mut branches);

    let mut properties = Keywords::new();
    let mut required = Vec::new();
    // The properties that tell one branch from another.
    let mut varying = Vec::new();
    let names = branches
        .iter()
        .flat_map(|branch| branch.properties())
        .map(|(name, _)| name);
    for name in distinct(names) {
        let declared: Vec<_> = branches
            .iter()
            .filter_map(|branch| branch.property(name))
            .collect();
        let schemas = distinct(declared.iter().map(|schema| schema.json().clone()));
        let requiring = branches
            .iter()
            .filter(|branch| branch.requires(name))
            .count();
        let all_require = requiring == branches.len();
        let is_same_in_all = schemas.len() == 1
            && declared.len() == branches.len()
            && (all_require || requiring == 0);
        if all_require {
            required.push(name);
        }
        if !is_same_in_all {
            varying.push(name);
        }
        let schema = joined_tags(&schemas).unwrap_or_else(|| any_of(schemas));
        properties.insert(name.to_owned(), schema);
    }
    root.insert("properties".into(), properties.into());
    if !required.is_empty() {
        root.insert("required".into(), json!(required));
    }
    if branches
        .iter()
        .all(|branch| branch.subschema("additionalProperties").is_false())
    {
        root.insert("additionalProperties".into(), false.into());
    }

    let mut description = "Send one of these sets of arguments:".to_owned();
    for branch in branches {
        description += &format!("\n- {}", in_words(branch, &varying));
    }
    append_description(root, &description);
}

/// Adds the branches of a union, at any depth, that are not unions themselves.
fn collect_leaves<'a>(schema: View<'a>, found: &mut Vec<View<'a>>) {
    let Some(branches) = schema.branches() else {
        found.push(schema);
        return;
    };
    for branch in branches {
        collect_leaves(View::of(branch), found);
    }
}

/// One `enum` for two or more that are all of strings, as the schemas of a tag are.
fn joined_tags(schemas: &[Value]) -> Option<Value> {
    if schemas.len() < 2 {
        return None;
    }
    let mut tags = Vec::new();
    for schema in schemas.iter().map(View::of) {
        if !schema.is_type("string") {
            return None;
        }
        tags.extend(schema.list("enum")?);
    }
    Some(json!({ "type": "string", "enum": distinct(tags) }))
}

fn in_words(branch: View<'_>, varying: &[&str]) -> String {
    let mut arguments = Vec::new();
    for name in varying {
        let Some(schema) = branch.property(name) else {
            continue;
        };
        arguments.push(match schema.list("enum") {
            Some([tag]) => format!("`{name}` set to {tag}"),
            _ if branch.requires(name) => ticked(name),
            _ => format!("optionally `{name}`"),
        });
    }
    let mut words = if arguments.is_empty() {
        "none of these".to_owned()
    } else {
        series(arguments, "and")
    };
    if let Some(doc) = branch.description() {
        words += &format!(": {}", doc.replace('\n', " "));
    }
    words
}
