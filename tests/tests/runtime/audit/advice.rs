//! What makes clients drop tools, and how advice differs from an error.

use serde_json::{Value, json};
use toolfix_tests::script::listed;
use toolfix_tests::{assert_has, dynamic, panic_message, taking, toolset};

use crate::programs::{audit, broken_rules};

/// For each listed tool, the rules that it breaks, each as `error ID` or `advice ID`.
fn found_in(tools: &[Value]) -> Vec<Vec<String>> {
    let report = audit(&["--format=json"], &json!({ "tools": tools })).json();
    let of_tool = |tool: &Value| {
        let mut found = Vec::new();
        for (list, severity) in [("findings", "error"), ("advice", "advice")] {
            for finding in report[list].as_array().unwrap() {
                if finding["tool"] == tool["name"] {
                    found.push(format!("{severity} {}", finding["rule"].as_str().unwrap()));
                }
            }
        }
        found
    };
    tools.iter().map(of_tool).collect()
}

fn found_in_arguments(arguments: impl IntoIterator<Item = Value>) -> Vec<Vec<String>> {
    let mut tools = Vec::new();
    for (index, argument) in arguments.into_iter().enumerate() {
        let mut tool = listed(&format!("tool{index}"));
        tool["inputSchema"] = taking(argument);
        tools.push(tool);
    }
    found_in(&tools)
}

#[test]
fn an_arguments_name_that_a_provider_refuses_is_advice() {
    let long = "n".repeat(65);
    for (name, count) in [("$filter", 1), ("ids[]", 1), (&long, 1), ("page.size-2", 0)] {
        let audit = toolset([dynamic(
            "a",
            json!({ "properties": { name: { "type": "string" } } }),
        )])
        .audit();
        let audit = audit.allow("undocumented-argument").deny("argument-name");
        assert_eq!(audit.findings().len(), count, "{name}");
    }
}

#[test]
fn advice_fails_a_test_only_if_it_is_denied() {
    let argument = || taking(json!({ "type": "integer", "enum": [1, 2] }));
    let audit = toolset([dynamic("a", argument()), dynamic("b", argument())]).audit();
    audit.assert_clean();
    assert_eq!(audit.findings(), []);
    assert_has(&audit.to_string(), "0 findings, 2 pieces of advice.");
    assert_has(
        &audit.to_string(),
        "numeric-enum\n  - `a`, `b`: there is an enum of numbers at `",
    );

    let denied = audit.clone().deny("numeric-enum:b");
    assert_eq!(denied.findings().len(), 1);
    assert_eq!(denied.findings()[0].tool(), Some("b"));
    assert_has(
        &panic_message(|| denied.assert_clean()),
        "1 finding, 1 piece of advice",
    );

    audit
        .clone()
        .deny("numeric-enum")
        .allow("numeric-enum")
        .assert_clean();
    audit
        .clone()
        .allow("numeric-enum")
        .deny("numeric-enum")
        .assert_clean();
    assert_has(
        &panic_message(|| audit.deny("numeric-enums")),
        "did you mean `numeric-enum`?",
    );
}

#[test]
fn advice_fails_the_command_only_if_it_is_denied() {
    let mut tool = listed("book");
    tool["inputSchema"] = taking(json!({ "enum": [1, 2] }));
    let script = json!({ "tools": [tool] });
    assert!(broken_rules(&[], &script).is_empty());
    assert_eq!(
        broken_rules(&["--deny=numeric-enum"], &script),
        ["numeric-enum"]
    );
    assert!(
        broken_rules(
            &["--deny=numeric-enum", "--allow=numeric-enum:book"],
            &script
        )
        .is_empty()
    );
    assert_has(
        &audit(&["--format=markdown"], &script).stdout,
        "## Advice\n\n### `numeric-enum`",
    );
}

#[test]
fn shapes_that_clients_refuse() {
    let text = json!({ "type": "string" });
    let list = json!({ "type": "array", "items": text });
    let cases: [(Value, &[&str]); 16] = [
        (
            json!({ "type": "number", "exclusiveMinimum": 0 }),
            &["advice exclusive-bound"],
        ),
        (
            json!({ "type": "array", "items": { "type": "number", "exclusiveMaximum": 1 } }),
            &["advice exclusive-bound"],
        ),
        (json!({ "type": "number", "minimum": 0 }), &[]),
        (json!({ "enum": [1, 2] }), &["advice numeric-enum"]),
        (json!({ "enum": ["1", "2"] }), &[]),
        (
            json!({ "type": "string", "pattern": "^[a-z]+" }),
            &["advice unanchored-pattern"],
        ),
        (
            json!({ "type": "string", "pattern": r"^\d+$" }),
            &["advice shorthand-class"],
        ),
        (json!({ "type": "string", "pattern": r"^[0-9]\\d$" }), &[]),
        (json!({ "anyOf": [text, list] }), &["advice string-or-list"]),
        (
            json!({ "type": ["string", "array"], "items": text }),
            &["advice string-or-list"],
        ),
        (
            json!({ "anyOf": [{ "type": "string", "enum": ["all"] }, list] }),
            &[],
        ),
        (json!({ "anyOf": [{ "type": "null" }, list] }), &[]),
        (
            json!({ "type": "string", "x-mcp-header": "Two words" }),
            &["error invalid-header"],
        ),
        (
            json!({ "type": "number", "x-mcp-header": "Rate" }),
            &["error invalid-header"],
        ),
        (
            json!({ "type": "array", "items": { "type": "string", "x-mcp-header": "Tag" } }),
            &["error invalid-header"],
        ),
        (json!({ "type": "string", "x-mcp-header": "Region" }), &[]),
    ];
    let found = found_in_arguments(cases.iter().map(|(argument, _)| argument.clone()));
    for ((argument, expected), found) in cases.iter().zip(found) {
        assert_eq!(found, *expected, "{argument}");
    }
}

#[test]
fn patterns_that_javascript_refuses() {
    let refused = [
        r"a\-b",
        r"a\_b",
        r"a\@b",
        r"a\:b",
        r"[\w-.]",
        r"[+-\d]",
        "a{",
        "a}",
        "a{,2}",
        r"\p{Greek}",
        r"\pL",
        "(?i)a",
        "(?P<n>a)",
        "[[:alpha:]]",
        "[a",
    ];
    let taken = [
        r"[a\-b]",
        r"[\w.-]",
        r"[-\w]",
        "a{2}b{1,}c{1,3}",
        r"\{\}",
        "[{}]",
        r"\p{L}\p{Script=Greek}",
        r"\u{1F600}",
        r"(?<n>a)\k<n>(?!b)",
        r"\/é",
    ];
    for (patterns, is_refused) in [(&refused[..], true), (&taken[..], false)] {
        let arguments = patterns
            .iter()
            .map(|pattern| json!({ "type": "string", "pattern": pattern }));
        for (pattern, found) in patterns.iter().zip(found_in_arguments(arguments)) {
            assert_eq!(
                found.contains(&"error invalid-pattern".to_owned()),
                is_refused,
                "{pattern}"
            );
        }
    }
}

#[test]
fn an_output_schema_is_held_only_to_what_a_client_compiles() {
    let giving = |name: &str, pattern: &str| {
        let mut tool = listed(name);
        tool["outputSchema"] = taking(json!({ "type": "string", "pattern": pattern }));
        tool
    };
    assert_eq!(
        found_in(&[giving("a", r"\_"), giving("b", r"\d")]),
        [vec!["error invalid-pattern"], vec![]]
    );
}

#[test]
fn an_output_schema_must_be_that_of_an_object() {
    let mut tool = listed("book");
    tool["outputSchema"] = json!({ "type": "array" });
    assert_eq!(found_in(&[tool]), [["error output-not-object"]]);
}

#[test]
fn names_and_keywords_that_providers_refuse() {
    let found = found_in_arguments([
        json!({ "type": "array", "items": { "type": "string" }, "uniqueItems": true }),
        json!({ "type": "object", "patternProperties": { "^a$": { "type": "string" } } }),
        json!({ "type": "object", "propertyNames": { "type": "string" } }),
        json!({ "type": "string", "format": "uri" }),
    ]);
    assert_eq!(found, [["advice refused-keyword"]; 4]);
    let taken = found_in_arguments([
        json!({ "type": "string", "format": "date" }),
        json!({ "type": "integer", "format": "int32" }),
    ]);
    assert_eq!(taken, [[""; 0]; 2]);

    let mut union = listed("book");
    union["inputSchema"]["oneOf"] = json!([{ "required": ["seats"] }]);
    assert_eq!(
        found_in(&[union, listed("3d_view"), listed("_view_3d")]),
        [
            vec!["advice refused-keyword"],
            vec!["advice name-start"],
            vec![]
        ]
    );
}

#[test]
fn a_description_that_names_an_absent_tool() {
    let count = |description: &str| {
        let schema = json!({ "properties": { "list_mode": { "enum": ["get_all"], "description": "How." } } });
        let tools = [
            dynamic("book", schema).description(description),
            dynamic("air_list_fares", json!({})),
        ];
        toolset(tools)
            .audit()
            .deny("unlisted-tool")
            .findings()
            .len()
    };
    for text in [
        "Call `search` first.",
        "Takes an id from list_flights.",
        "See the seat_map tool.",
        "Prefer it (use `air_prices` for prices).",
    ] {
        assert_eq!(count(text), 1, "{text}");
    }
    for text in [
        "Call `air_list_fares` first, or use list_fares.",
        "Use `list_mode` with get_all.",
        "Use snake_case names, with `utf8`. Call this tool once.",
    ] {
        assert_eq!(count(text), 0, "{text}");
    }
    let mut tool = listed("book");
    tool["inputSchema"]["properties"]["seats"]["description"] = "From `get_seats`.".into();
    assert_eq!(found_in(&[tool]), [["advice unlisted-tool"]]);
}

#[test]
fn a_very_large_list() {
    let is_large = |tools: usize, description_bytes: usize| {
        let tool =
            |n| dynamic(&format!("tool{n}"), json!({})).description("d".repeat(description_bytes));
        let audit = toolset((0..tools).map(tool)).audit();
        audit.assert_clean();
        !audit.deny("large-list").findings().is_empty()
    };
    assert!(!is_large(128, 10));
    assert!(is_large(129, 10));
    assert!(is_large(100, 1000));
}
