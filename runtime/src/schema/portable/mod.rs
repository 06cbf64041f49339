//! The form of an exact schema that every client accepts. It allows all that the exact one does,
//! but for `null` in an optional input, which a caller says by leaving the input out, and for
//! the durations that only ISO 8601 has.

mod moved;
mod root_union;
mod strings;

use serde_json::{Value, json};

pub(crate) use self::moved::restore_keywords;
use self::strings::rewrite_strings;
pub(crate) use self::strings::{ARGUMENT_FORMATS, drop_unadvertised_formats};
use super::derived::Direction;
use super::view::keywords::{UNIONS, is_annotation};
use super::view::{append_description, each_subschema_mut, merge, single_keyword};
use super::{ALIASES, EXPECTED, Keywords, ORDER, SECRET, View, Width, distinct, labels};

pub(crate) fn portable(exact: &Value, direction: Direction) -> Value {
    let mut schema = exact.clone();
    labels::remove(&mut schema);
    rewrite(&mut schema, direction);
    // A root union is told in the order of its keys, which must not depend on serde_json's
    // features.
    schema.sort_all_objects();
    if let Some(root) = schema.as_object_mut() {
        root_union::flatten(root);
        root.insert("type".into(), "object".into());
        root.entry("properties").or_insert(json!({}));
    }
    drop_unused_definitions(&mut schema);
    rewrite_strings(&mut schema, direction);
    if direction == Direction::Input {
        moved::move_keywords(&mut schema);
        schema.sort_all_objects();
    }
    schema
}

fn rewrite(schema: &mut Value, direction: Direction) {
    if *schema == true {
        *schema = json!({});
    }
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    if keywords.remove(SECRET).is_some() {
        keywords.remove("default");
    }
    keywords.retain(|keyword, value| match keyword.as_str() {
        "$schema" | ALIASES | EXPECTED | ORDER => false,
        // Formats such as `uint8` are schemars' own, and some clients refuse them.
        "format" => value
            .as_str()
            .is_some_and(|format| format != "double" && Width::named(format).is_none()),
        "default" => !value.is_null(),
        "additionalProperties" => *value != true,
        "required" => *value != json!([]),
        _ => true,
    });
    if let Some(constant) = keywords.remove("const") {
        keywords.insert("enum".into(), json!([constant]));
    }
    if let Some(branches) = keywords.remove("oneOf") {
        merge(keywords, single_keyword("anyOf", branches));
    }
    if direction == Direction::Input {
        drop_null_from_optional_properties(keywords);
    }
    split_type_list(keywords);
    if keywords.get("type").is_some_and(|name| name == "array") {
        give_items(keywords);
    }
    each_subschema_mut(schema, |_, inner| rewrite(inner, direction));
    if let Some(keywords) = schema.as_object_mut() {
        flatten_nested_unions(keywords);
    }
}

fn drop_null_from_optional_properties(schema: &mut Keywords) {
    let required = match schema.get("required") {
        Some(Value::Array(names)) => names.clone(),
        _ => Vec::new(),
    };
    let Some(Value::Object(properties)) = schema.get_mut("properties") else {
        return;
    };
    for (name, property) in properties {
        if !required.iter().any(|required| required == name)
            && let Value::Object(property) = property
        {
            drop_null(property);
        }
    }
}

/// Turns the schema of an `Option<T>` into that of `T`.
fn drop_null(schema: &mut Keywords) {
    drop_choice(schema, "type", |name| name == "null");
    drop_choice(schema, "enum", Value::is_null);
    for keyword in UNIONS {
        // A null branch with more to say, such as a documented unit variant, stays.
        drop_choice(schema, keyword, |branch| {
            View::of(branch).is_null() && View::of(branch).has_one_keyword()
        });
    }
    if let Some(Value::Array(branches)) = schema.get("anyOf")
        && let [Value::Object(only)] = branches.as_slice()
    {
        let mut only = only.clone();
        schema.remove("anyOf");
        if let Some(Value::String(about_type)) = only.remove("description") {
            append_description(schema, &about_type);
        }
        merge(schema, only);
        drop_null(schema);
    }
}

/// Removes a choice from the keyword's list, unless it is the only one.
fn drop_choice(schema: &mut Keywords, keyword: &str, is_unwanted: fn(&Value) -> bool) {
    if let Some(Value::Array(choices)) = schema.get_mut(keyword)
        && choices.len() > 1
    {
        choices.retain(|choice| !is_unwanted(choice));
    }
}

/// Turns a list of types into a union: `{"type": ["string", "null"], "minLength": 1}` becomes
/// `{"anyOf": [{"type": "string", "minLength": 1}, {"type": "null"}]}`.
fn split_type_list(schema: &mut Keywords) {
    let Some(Value::Array(types)) = schema.get("type").cloned() else {
        return;
    };
    if let [only] = types.as_slice() {
        schema.insert("type".into(), only.clone());
        return;
    }
    let mut rules = Keywords::new();
    for (keyword, value) in std::mem::take(schema) {
        if is_annotation(&keyword) || keyword == "deprecated" || keyword == "$defs" {
            schema.insert(keyword, value);
        } else {
            rules.insert(keyword, value);
        }
    }
    if let Some(Value::Array(members)) = rules.get_mut("enum") {
        members.retain(|member| !member.is_null());
    }
    let mut branches = Vec::new();
    for name in types {
        let mut branch = if name == "null" {
            Keywords::new()
        } else {
            rules.clone()
        };
        branch.insert("type".into(), name);
        branches.push(Value::Object(branch));
    }
    schema.insert("anyOf".into(), branches.into());
}

/// Gives a list an `items`. Draft-07 ignores `prefixItems`, so a tuple's must allow each of its
/// members.
fn give_items(schema: &mut Keywords) {
    let mut allowed = match schema.get("prefixItems") {
        Some(Value::Array(prefix)) => distinct(prefix.iter().cloned()),
        _ => Vec::new(),
    };
    if let Some(rest) = schema.remove("items")
        && rest != false
        && !allowed.contains(&rest)
    {
        allowed.push(rest);
    }
    schema.insert("items".into(), any_of(allowed));
}

fn any_of(mut schemas: Vec<Value>) -> Value {
    if schemas.len() > 1 {
        json!({ "anyOf": schemas })
    } else {
        schemas.pop().unwrap_or(json!({}))
    }
}

/// `anyOf: [anyOf: [a, b], c]` becomes `anyOf: [a, b, c]`.
fn flatten_nested_unions(schema: &mut Keywords) {
    let Some(Value::Array(outer)) = schema.get_mut("anyOf") else {
        return;
    };
    for branch in std::mem::take(outer) {
        let view = View::of(&branch);
        match view.branches() {
            Some(inner) if view.has_one_keyword() => outer.extend_from_slice(inner),
            _ => outer.push(branch),
        }
    }
}

fn drop_unused_definitions(document: &mut Value) {
    let root = View::of(document);
    let mut used = Vec::new();
    collect_targets(root, root, &mut used);
    let mut kept = Keywords::new();
    for child in root.children() {
        if child.keyword == "$defs"
            && let Some(name) = child.name
            && used.iter().any(|target| target.is_same_place(child.schema))
        {
            kept.insert(name.to_owned(), child.schema.json().clone());
        }
    }
    if let Some(root) = document.as_object_mut() {
        root.remove("$defs");
        if !kept.is_empty() {
            root.insert("$defs".into(), kept.into());
        }
    }
}

/// Adds each schema that references lead to from this one, directly or through others.
fn collect_targets<'a>(document: View<'a>, schema: View<'a>, found: &mut Vec<View<'a>>) {
    if let Some(target) = schema.target(document)
        && !found.iter().any(|known| known.is_same_place(target))
    {
        found.push(target);
        collect_targets(document, target, found);
    }
    for child in schema.children() {
        if child.keyword != "$defs" {
            collect_targets(document, child.schema, found);
        }
    }
}
