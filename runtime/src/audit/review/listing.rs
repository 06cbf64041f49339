//! A tool's entry in `tools/list`: what the model is not told, and what some clients refuse.

use std::collections::HashSet;

use serde_json::Value;

use super::places::{at, place_of};
use super::{leaks, portability};
use crate::audit::Finding;
use crate::audit::rule::Rule;
use crate::schema::View;
use crate::schema::view::keywords::{is_composition, is_definitions};

const NAME_CHARS: usize = 64;
const DESCRIPTION_CHARS: usize = 1024;
const SCHEMA_BYTES: usize = 4000;
const LONGEST_CHAIN: usize = 100;

pub(in crate::audit) fn listing(
    tool: &str,
    description: &str,
    input: &Value,
    output: Option<&Value>,
) -> Vec<Finding> {
    let schema = View::of(input);
    let mut facts = SchemaFacts::default();
    facts.collect(schema, schema, "");
    let mut faults = Vec::new();

    let is_allowed = |c: &char| c.is_ascii_alphanumeric() || "_-".contains(*c);
    if let Some(c) = tool.chars().find(|c| !is_allowed(c)) {
        faults.push((Rule::ToolName, format!("its name has {c:?} in it")));
    }
    let chars = tool.chars().count();
    if !(1..=NAME_CHARS).contains(&chars) {
        faults.push((Rule::ToolName, format!("its name has {chars} characters")));
    }

    if let Some(c) = tool
        .chars()
        .next()
        .filter(|c| c.is_ascii_digit() || *c == '-')
    {
        faults.push((Rule::NameStart, format!("its name starts with {c:?}")));
    }

    if description.trim().is_empty() {
        faults.push((Rule::UndocumentedTool, "it has no description".to_owned()));
    }
    let chars = description.chars().count();
    if chars > DESCRIPTION_CHARS {
        let how = format!("its description has {chars} characters");
        faults.push((Rule::LongDescription, how));
    }
    let descriptions = [description, &facts.descriptions].join("\n");
    if let Some((rule, words)) = leaks::secrets_in_description(&descriptions) {
        faults.push((rule, format!("a description {words}")));
    }

    if !schema.is_type("object") {
        let how = "its input schema is not that of an object";
        faults.push((Rule::InvalidSchema, how.to_owned()));
    }
    let bytes = input.to_string().len();
    if bytes > SCHEMA_BYTES {
        let how = format!("its input schema has {bytes} bytes");
        faults.push((Rule::LargeSchema, how));
    }
    if has_cycle(schema, schema, &mut Vec::new(), &mut HashSet::new()) {
        let how = "its input schema refers to itself";
        faults.push((Rule::Recursion, how.to_owned()));
    }

    let names = undocumented(schema, description);
    faults.extend(at(
        Rule::UndocumentedArgument,
        "there is no description of",
        &names,
    ));
    let dead = &facts.dead_references;
    faults.extend(at(
        Rule::InvalidSchema,
        "its input schema has nothing at",
        dead,
    ));
    faults.extend(at(Rule::Tuple, "there is a tuple at", &facts.tuples));
    faults.extend(at(
        Rule::UntypedValue,
        "there is no type for",
        &facts.untyped,
    ));

    faults.extend(portability::input_schema(schema));
    if let Some(output) = output {
        faults.extend(portability::output_schema(View::of(output)));
    }
    Finding::of_faults(tool, "", faults)
}

/// The arguments with no description: not their own, not on a branch or an item, not where any of
/// those refers to, and not in the tool's.
fn undocumented(root: View<'_>, tool_description: &str) -> Vec<String> {
    let has_text = |schema: View<'_>| {
        schema
            .description()
            .is_some_and(|text| !text.trim().is_empty())
    };
    let is_described =
        |schema: View<'_>| has_text(schema) || schema.target(root).is_some_and(has_text);
    let mut names = Vec::new();
    for (name, property) in root.properties() {
        let has_described_branch = property.children().iter().any(|child| {
            (is_composition(child.keyword) || child.keyword == "items")
                && is_described(child.schema)
        });
        let is_in_text = has_entry(tool_description, name) || is_explained(tool_description, name);
        if !is_described(property) && !has_described_branch && !is_in_text {
            names.push(name.to_owned());
        }
    }
    names
}

/// Whether a docstring has a line for the argument, such as `- city (str): where` or
/// `:param city: where`.
fn has_entry(description: &str, name: &str) -> bool {
    description.lines().any(|line| {
        let line = line.trim_start_matches([' ', '\t', '-', '*', '•', ':', '@']);
        let line = line
            .strip_prefix("param ")
            .unwrap_or(line)
            .trim_start_matches('`');
        line.strip_prefix(name).is_some_and(|rest| {
            rest.trim_start_matches(['`', '*', ' '])
                .starts_with([':', '(', '-', '–', '—'])
        })
    })
}

/// Whether a sentence speaks of the argument as one: "delete it by name", "rule: exact or auto" or
/// "at most max_rows". A plain word such as "seats" may be there by chance.
fn is_explained(description: &str, name: &str) -> bool {
    let about_input = description.split("Returns").next().unwrap_or_default();
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    about_input.match_indices(name).any(|(at, _)| {
        let (before, after) = (&about_input[..at], &about_input[at + name.len()..]);
        let is_code = name.contains('_') || (before.ends_with('`') && after.starts_with('`'));
        !before.ends_with(is_in_word)
            && !after.starts_with(is_in_word)
            && (is_code || before.ends_with(" by ") || after.starts_with([':', '=']))
    })
}

/// Whether the schema says anything about what type of value it takes.
fn is_typed(schema: View<'_>) -> bool {
    schema.is_false()
        || schema.keywords().any(|(keyword, _)| {
            is_composition(keyword)
                || matches!(keyword.as_str(), "type" | "enum" | "const" | "$ref")
        })
}

/// What one walk over a schema finds. A place is a path such as `rows[].age`.
#[derive(Default)]
struct SchemaFacts {
    tuples: Vec<String>,
    untyped: Vec<String>,
    /// Each `$ref` that points to nothing.
    dead_references: Vec<String>,
    /// Every description, each on its own lines.
    descriptions: String,
}

impl SchemaFacts {
    fn collect(&mut self, document: View<'_>, schema: View<'_>, path: &str) {
        self.descriptions += schema.description().unwrap_or_default();
        self.descriptions.push('\n');
        if schema.has("prefixItems") || schema.list("items").is_some() {
            self.tuples.push(path.to_owned());
            return;
        }
        if schema.is_type("array") && !schema.has("items") {
            self.untyped.push(format!("{path}[]"));
        }
        if let Some(reference) = schema.text("$ref")
            && schema.target(document).is_none()
        {
            self.dead_references.push(reference.to_owned());
        }
        for child in schema.children() {
            let Some(path) = place_of(child.keyword, child.name, path) else {
                continue;
            };
            if matches!(child.keyword, "properties" | "items") && !is_typed(child.schema) {
                self.untyped.push(path.clone());
            }
            self.collect(document, child.schema, &path);
        }
    }
}

/// Adds the schemas that this one, or any inside it, refers to directly.
fn collect_targets<'a>(document: View<'a>, schema: View<'a>, found: &mut Vec<View<'a>>) {
    found.extend(schema.target(document));
    for child in schema.children() {
        if !is_definitions(child.keyword) {
            collect_targets(document, child.schema, found);
        }
    }
}

/// A depth-first search along references, in which a schema is known by its address. `chain` holds
/// the schemas that led here, so meeting one of them again is a cycle.
fn has_cycle<'a>(
    document: View<'a>,
    schema: View<'a>,
    chain: &mut Vec<*const Value>,
    seen: &mut HashSet<*const Value>,
) -> bool {
    let address = std::ptr::from_ref(schema.json());
    if !seen.insert(address) || chain.len() > LONGEST_CHAIN {
        return chain.contains(&address);
    }
    let mut targets = Vec::new();
    collect_targets(document, schema, &mut targets);
    chain.push(address);
    let found = targets
        .into_iter()
        .any(|target| has_cycle(document, target, chain, seen));
    chain.pop();
    found
}
