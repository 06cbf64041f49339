//! What makes a client drop a tool, or misread a call, though our checker takes its schema.

use std::collections::BTreeMap;

use serde_json::Value;

use super::places::{at, place_of};
use crate::audit::finding::Fault;
use crate::audit::rule::Rule;
use crate::grammar::is_portable_argument_name;
use crate::schema::View;
use crate::schema::pattern::javascript::{refuses, respell};
use crate::schema::portable::ARGUMENT_FORMATS;
use crate::schema::view::keywords::is_composition;
use crate::text::quoted;
use crate::tool::compile::mirrored;

const SHORTHANDS: &str = "dDwWsS";
const REFUSED_KEYWORDS: &[(&str, &str)] = &[
    (
        "uniqueItems",
        "`uniqueItems`, which Gemini and OpenAI's strict mode refuse,",
    ),
    (
        "patternProperties",
        "`patternProperties`, which Gemini refuses,",
    ),
    ("propertyNames", "`propertyNames`, which Gemini refuses,"),
];

pub(super) fn input_schema(root: View<'_>) -> Vec<Fault> {
    let mut faults = invalid_patterns(root, "input");

    let mut problems = Vec::new();
    mirrored(root.json(), &mut problems);
    for problem in problems {
        faults.push((Rule::InvalidHeader, problem));
    }

    let names = root.properties().map(|(name, _)| name.to_owned());
    let refused: Vec<_> = names
        .filter(|name| !is_portable_argument_name(name))
        .collect();
    faults.extend(at(
        Rule::ArgumentName,
        "some providers refuse the name",
        &refused,
    ));

    for (keyword, _) in root.keywords().filter(|(it, _)| is_composition(it)) {
        let how = format!("its input schema has `{keyword}` at its root, which Anthropic refuses");
        faults.push((Rule::RefusedKeyword, how));
    }

    let mut places_by_shape: BTreeMap<(Rule, &str), Vec<String>> = BTreeMap::new();
    walk(root, "", &mut |schema, place| {
        for shape in awkward_shapes(root, schema) {
            let places = places_by_shape.entry(shape).or_default();
            if !places.iter().any(|known| known == place) {
                places.push(place.to_owned());
            }
        }
    });
    for ((rule, shape), places) in places_by_shape {
        faults.extend(at(rule, &format!("there is {shape} at"), &places));
    }
    faults
}

/// A client compiles an output schema to check results, and shows it to no model. So fewer rules
/// apply.
pub(super) fn output_schema(root: View<'_>) -> Vec<Fault> {
    let mut faults = invalid_patterns(root, "output");
    if !root.is_type("object") {
        let how = "its output schema is not that of an object";
        faults.push((Rule::OutputNotObject, how.to_owned()));
    }
    faults
}

fn invalid_patterns(root: View<'_>, direction: &str) -> Vec<Fault> {
    let mut faults = Vec::new();
    walk(root, "", &mut |schema, place| {
        let mut patterns = Vec::from_iter(schema.text("pattern"));
        let by_pattern = schema.subschema("patternProperties");
        patterns.extend(by_pattern.keywords().map(|(key, _)| key.as_str()));
        for why in patterns.into_iter().filter_map(javascript_refusal) {
            let how = format!(
                "in its {direction} schema, JavaScript refuses the pattern at `{place}`: {why}"
            );
            faults.push((Rule::InvalidPattern, how));
        }
    });
    faults
}

/// What to do, if JavaScript cannot compile the pattern with the flag `u`, as validators do.
fn javascript_refusal(pattern: &str) -> Option<String> {
    if !refuses(pattern) {
        return None;
    }
    let respelt = respell(pattern);
    if refuses(&respelt) {
        Some("it has syntax that only other engines know".to_owned())
    } else {
        Some(format!("it would take {}", quoted(&respelt)))
    }
}

/// Visits every schema in a document, with its place.
fn walk(schema: View<'_>, place: &str, visit: &mut impl FnMut(View<'_>, &str)) {
    visit(schema, place);
    for child in schema.children() {
        let inner = place_of(child.keyword, child.name, place);
        walk(child.schema, inner.as_deref().unwrap_or(place), visit);
    }
}

/// Each rule that this one schema breaks, with words for what it has.
fn awkward_shapes(root: View<'_>, schema: View<'_>) -> Vec<(Rule, &'static str)> {
    let mut shapes = Vec::new();
    for (keyword, words) in REFUSED_KEYWORDS {
        if schema.has(keyword) {
            shapes.push((Rule::RefusedKeyword, *words));
        }
    }
    if let Some(format) = schema.text("format")
        && schema.has_type("string")
        && !ARGUMENT_FORMATS.contains(&format)
    {
        shapes.push((
            Rule::RefusedKeyword,
            "a `format` that OpenAI's strict mode refuses",
        ));
    }
    if schema.has("exclusiveMinimum") || schema.has("exclusiveMaximum") {
        shapes.push((Rule::ExclusiveBound, "an exclusive bound"));
    }
    if schema
        .members()
        .unwrap_or_default()
        .iter()
        .any(Value::is_number)
    {
        shapes.push((Rule::NumericEnum, "an enum of numbers"));
    }
    if let Some(pattern) = schema.text("pattern") {
        if !pattern.starts_with('^') || !pattern.ends_with('$') {
            shapes.push((Rule::UnanchoredPattern, "a pattern without `^` and `$`"));
        }
        if has_shorthand_class(pattern) {
            shapes.push((Rule::ShorthandClass, "a pattern with a shorthand class"));
        }
    }
    if is_string_or_list(root, schema) {
        shapes.push((Rule::StringOrList, "a value that is a string or a list"));
    }
    shapes
}

fn has_shorthand_class(pattern: &str) -> bool {
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        if c == '\\'
            && chars
                .next()
                .is_some_and(|escaped| SHORTHANDS.contains(escaped))
        {
            return true;
        }
    }
    false
}

/// An enum's members do not count as the string, since no list in JSON text can pass for one.
fn is_string_or_list(root: View<'_>, schema: View<'_>) -> bool {
    let mut forms = vec![schema];
    for branch in schema.branches().unwrap_or_default() {
        let branch = View::of(branch);
        forms.push(branch.target(root).unwrap_or(branch));
    }
    forms.iter().any(|form| form.has_type("array"))
        && forms
            .iter()
            .any(|form| form.has_type("string") && form.members().is_none())
}
