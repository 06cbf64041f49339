//! What makes a client drop a tool, or misread a call, though our checker takes its schema.

use std::collections::BTreeMap;

use serde_json::Value;

use super::patterns::{has_shorthand_class, is_anchored, javascript_refusal};
use super::places::{listed, place_of};
use crate::audit::Finding;
use crate::audit::rule::Rule;
use crate::schema::View;
use crate::tool::compile::mirrored;

pub(super) fn input_schema(tool: &str, root: View<'_>) -> Vec<Finding> {
    let mut findings = invalid_patterns(tool, root, "input");

    let mut problems = Vec::new();
    mirrored(root.json(), &mut problems);
    for problem in problems {
        findings.push(Finding::new(Rule::InvalidHeader, Some(tool), problem));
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
        let places = listed(&places).unwrap_or_default();
        findings.push(Finding::new(
            rule,
            Some(tool),
            format_args!("there is {shape} at {places}"),
        ));
    }
    findings
}

/// A client compiles an output schema to check results, and shows it to no model. So fewer rules apply.
pub(in crate::audit) fn output_schema(tool: &str, schema: Option<&Value>) -> Vec<Finding> {
    let Some(schema) = schema else {
        return Vec::new();
    };
    let root = View::of(schema);
    let mut findings = invalid_patterns(tool, root, "output");
    if !root.is_type("object") {
        findings.push(Finding::new(
            Rule::OutputNotObject,
            Some(tool),
            "its output schema is not that of an object",
        ));
    }
    findings
}

fn invalid_patterns(tool: &str, root: View<'_>, direction: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    walk(root, "", &mut |schema, place| {
        let mut patterns = Vec::from_iter(schema.text("pattern"));
        patterns.extend(
            schema
                .subschema("patternProperties")
                .keywords()
                .map(|(key, _)| key.as_str()),
        );
        for why in patterns.into_iter().filter_map(javascript_refusal) {
            let message = format!(
                "in its {direction} schema, JavaScript refuses the pattern at `{place}`: {why}"
            );
            findings.push(Finding::new(Rule::InvalidPattern, Some(tool), message));
        }
    });
    findings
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
        if !is_anchored(pattern) {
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
