//! What only the list of tools as a whole shows.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::echoes::words_of_schema;
use crate::audit::Finding;
use crate::audit::rule::Rule;
use crate::schema::View;
use crate::text::words::count;

const MOST_TOOLS: usize = 128;
const MOST_BYTES: usize = 100_000;
const BEFORE_A_TOOL: &[&str] = &["use", "using", "with", "via", "from", "by", "see", "run"];
/// A name that starts with one of these, or as a listed tool's does, is more likely a tool's than a
/// value's.
const VERBS: &[&str] = &[
    "get", "list", "search", "find", "read", "fetch", "create", "add", "update", "delete",
];

/// A tool as it is listed.
pub(in crate::audit) struct Entry<'a> {
    pub(in crate::audit) name: &'a str,
    pub(in crate::audit) description: &'a str,
    pub(in crate::audit) input: &'a Value,
    pub(in crate::audit) output: Option<&'a Value>,
}

pub(in crate::audit) fn whole_list(tools: &[Entry<'_>]) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut bytes = 0;
    let mut known = HashSet::new();
    for tool in tools {
        bytes += tool.name.len() + tool.description.len() + tool.input.to_string().len();
        known.insert(tool.name);
        for schema in tool.output.into_iter().chain([tool.input]) {
            known.extend(words_of_schema(View::of(schema)));
        }
    }
    if tools.len() > MOST_TOOLS || bytes > MOST_BYTES {
        let message = format!(
            "the list has {}, in {bytes} bytes",
            count(tools.len(), "tool")
        );
        findings.push(Finding::new(Rule::LargeList, None, message));
    }
    for tool in tools {
        let mut texts = vec![tool.description];
        collect_descriptions(View::of(tool.input), &mut texts);
        let names = texts.iter().flat_map(|text| names_of_tools(text, tools));
        for name in BTreeSet::from_iter(names) {
            // A gateway may have put its own name before each tool's.
            if !known.contains(name) && !tools.iter().any(|it| it.name.ends_with(name)) {
                let message = format!("a description names `{name}`, which is not listed");
                findings.push(Finding::new(Rule::UnlistedTool, Some(tool.name), message));
            }
        }
    }
    findings
}

fn collect_descriptions<'a>(schema: View<'a>, texts: &mut Vec<&'a str>) {
    texts.extend(schema.description());
    for child in schema.children() {
        collect_descriptions(child.schema, texts);
    }
}

/// The words that read as the names of tools: "call `find`", "the find_rows tool", "use list_rows".
fn names_of_tools<'a>(text: &'a str, tools: &[Entry<'_>]) -> Vec<&'a str> {
    let words = Vec::from_iter(text.split_whitespace().filter(|word| *word != "the"));
    let mut names = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let name = word.trim_matches(|c: char| !c.is_alphanumeric());
        let is_code = name.contains('_') || word.starts_with('`');
        let is_name = name.starts_with(|c: char| c.is_ascii_lowercase())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        if !is_code || !is_name {
            continue;
        }
        let before = words[..at].last().unwrap_or(&"").to_lowercase();
        let before = before.trim_start_matches('(');
        let after = words.get(at + 1).unwrap_or(&"");
        let starts_as_tool = name.split_once(['_', '-']).is_some_and(|(verb, _)| {
            let starts_so = |tool: &Entry<'_>| tool.name.split(['_', '-']).next() == Some(verb);
            VERBS.contains(&verb) || tools.iter().any(starts_so)
        });
        if matches!(before, "call" | "calling")
            || after.trim_end_matches(['.', ',', ')']) == "tool"
            || (starts_as_tool && BEFORE_A_TOOL.contains(&before))
        {
            names.push(name);
        }
    }
    names
}
