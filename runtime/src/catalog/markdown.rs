//! The catalogue as a page for a server's users.

use std::collections::BTreeSet;

use serde_json::Value;

use super::record::{ANY_TOOL, Fitting, Records, SharedFailure, ToolRecord, Words};
use crate::schema::{Checker, Description, EXPECTED, View};
use crate::text::markdown::{fenced, inline, table};
use crate::text::words::ticked;

const INTRODUCTION: &str = "A failure on the `isError` channel is a result for the model to act on. In its text, \
                            a name in braces stands for a value. A JSON-RPC error is for the client. \
                            If a call keeps failing unchanged, \"call again\" gives way to \"tell the user\".\n";
const UNLISTED: &str = "This tool also makes failures at run time, which cannot be listed here.\n";
const HINTS: [(&str, &str); 4] = [
    ("readOnlyHint", "It only reads."),
    ("destructiveHint", "It may destroy data."),
    ("idempotentHint", "Repeating a call has no further effect."),
    ("openWorldHint", "It reaches outside the server."),
];

pub(super) fn page(records: &Records) -> String {
    let mut blocks = vec![
        "# Tools and their failures\n".to_owned(),
        INTRODUCTION.to_owned(),
    ];
    let all = records.failures.iter().chain(&records.toolfix.failures);
    let mut all: Vec<_> = all.collect();
    all.sort_by_key(|failure| &failure.words);
    let (shared, unshared): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.tools().len() > 1);
    for tool in &records.tools {
        blocks.extend(section(tool, &unshared));
    }
    if !shared.is_empty() {
        let heads = ["Failure", "Channel", "Kind", "Message", "Fix", "Tools"];
        let rows = shared.iter().map(|it| shared_row(it, records.tools.len()));
        blocks.push("## Failures that tools share\n".to_owned());
        blocks.push(table(heads, rows));
    }
    let errors = records.toolfix.errors.iter().map(|error| &error.words);
    let rows = errors.map(|error| [error.channel_in_words(), error.message.clone()]);
    blocks.push("## Errors of any call\n".to_owned());
    blocks.push(table(["Channel", "Message"], rows));
    blocks.join("\n")
}

/// The failure's `param` and its closing step may differ between its tools.
fn shared_row(failure: &SharedFailure, all_tools: usize) -> [String; 6] {
    let mut params = BTreeSet::new();
    let mut steps = BTreeSet::new();
    for group in &failure.given_by {
        params.insert(group.fitting.param.clone());
        steps.extend(group.fitting.closing_step.clone());
    }
    let mut fitting = Fitting::default();
    if params.len() == 1 {
        fitting.param = params.pop_first().flatten();
    }
    fitting.closing_step = if steps.len() > 1 {
        let steps = Vec::from_iter(steps).join(" / ");
        Some(format!("Depending on the tool: {steps}"))
    } else {
        steps.pop_first()
    };

    let names: Vec<_> = failure.tools().iter().map(ticked).collect();
    let tools = if names.len() == all_tools {
        "All".to_owned()
    } else {
        names.join(", ")
    };
    let [code, channel, kind, message, fix] = failure_row(&failure.words, &fitting);
    [code, channel, kind, message, fix, tools]
}

/// The input schema, with the words for the pattern of each argument and of its items.
fn with_expected(tool: &ToolRecord) -> Value {
    let mut schema = tool.input_schema.clone();
    for (path, rules) in tool
        .settings
        .iter()
        .flat_map(|settings| &settings.arguments)
    {
        let name = path.trim_end_matches("[]");
        let mut place = schema.get_mut("properties").and_then(|it| it.get_mut(name));
        for _ in path[name.len()..].matches("[]") {
            place = place.and_then(|list| list.get_mut("items"));
        }
        if let Some(Value::Object(keywords)) = place
            && rules.expected.iter().any(|words| !words.is_empty())
        {
            let mut expected = rules.expected.clone();
            expected.retain(|words| !words.is_empty());
            keywords.insert(EXPECTED.to_owned(), expected.join(", and ").into());
        }
    }
    schema
}

fn paragraphs(text: &str) -> String {
    text.lines().map(|line| inline(line) + "\n").collect()
}

fn section(tool: &ToolRecord, unshared: &[&SharedFailure]) -> Vec<String> {
    let mut heading = ticked(&tool.name);
    if let Some(title) = &tool.title {
        heading += &format!(": {title}");
    }
    let mut blocks = vec![
        format!("## {}\n", inline(&heading)),
        paragraphs(&tool.description),
    ];

    let hints = HINTS
        .iter()
        .filter(|(hint, _)| tool.annotations[hint] == true);
    let mut facts: Vec<_> = hints.map(|(_, words)| (*words).to_owned()).collect();
    facts.extend(
        tool.scope
            .iter()
            .map(|scope| format!("It needs the scope `{scope}`.")),
    );
    if !facts.is_empty() {
        blocks.push(paragraphs(&facts.join(" ")));
    }

    if let Some(table) = arguments(&with_expected(tool)) {
        blocks.push(table);
    }
    let mut own = Vec::new();
    for failure in unshared.iter().flat_map(|it| it.of_tool(&tool.name)) {
        let row = failure_row(&failure.words, &failure.fitting);
        own.push(row.map(|cell| cell.replace(ANY_TOOL, &ticked(&tool.name))));
    }
    if !own.is_empty() {
        blocks.push(table(["Failure", "Channel", "Kind", "Message", "Fix"], own));
    }
    if tool.has_unlisted_failures {
        blocks.push(UNLISTED.to_owned());
    }
    blocks.push(folded("Input schema", &tool.input_schema));
    if let Some(schema) = &tool.output_schema {
        blocks.push(folded("Output schema", schema));
    }
    blocks
}

/// The table of arguments, the required ones first. There is none for a schema that the compiler
/// refuses.
fn arguments(schema: &Value) -> Option<String> {
    let checker = Checker::new(schema).ok()?;
    let object = checker[checker.root].object.as_ref()?;
    let mut properties: Vec<_> = object.declared().collect();
    if properties.is_empty() {
        return None;
    }
    properties.sort_by_key(|property| (!property.required, &property.name));
    let rows = properties.iter().map(|property| {
        let written = View::of(schema).property(&property.name);
        let if_absent = match written.and_then(|schema| schema.get("default")) {
            _ if property.required => "required".to_owned(),
            Some(default) => format!("defaults to {default}"),
            None => "optional".to_owned(),
        };
        let description = written
            .and_then(View::description)
            .unwrap_or_default()
            .to_owned();
        [
            ticked(&property.name),
            if_absent,
            Description::of(&checker, &[property.node], None).words(),
            description,
        ]
    });
    Some(table(
        ["Argument", "Presence", "Value", "Description"],
        rows,
    ))
}

fn failure_row(failure: &Words, fitting: &Fitting) -> [String; 5] {
    let message = match &fitting.param {
        Some(param) => format!("`{param}`: {}", failure.message),
        None => failure.message.clone(),
    };
    let steps = failure.fix.iter().chain(&fitting.closing_step);
    let steps: Vec<_> = steps.map(String::as_str).collect();
    let kind = failure.kind.as_ref().map(ticked).unwrap_or_default();
    [
        ticked(&failure.code),
        failure.channel_in_words(),
        kind,
        message,
        steps.join(" "),
    ]
}

fn folded(summary: &str, schema: &Value) -> String {
    format!(
        "<details><summary>{summary}</summary>\n\n{}\n</details>\n",
        fenced("json", &format!("{schema:#}"))
    )
}
