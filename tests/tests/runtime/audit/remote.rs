//! The command on other servers: the rules about answers, and those that no toolset can break.

use serde_json::{Value, json};
use toolfix_tests::assert_has;
use toolfix_tests::script::{GOOD_TEXT, answering, error, listed, result};

use crate::programs::{Run, SERVERS, audit, broken_rules, command};

const NONE: [&str; 0] = [];

fn rules_of_answer(answer: Value) -> Vec<String> {
    broken_rules(&["--tool", "book"], &answering(answer))
}

fn rules_of_text(text: &str) -> Vec<String> {
    rules_of_answer(result(text, true))
}

#[test]
fn a_good_answer_needs_no_layout_of_ours() {
    assert_eq!(rules_of_text(GOOD_TEXT), NONE);
    assert_eq!(
        rules_of_text("Invalid input: Seats: expected an integer, 1-9. Send that."),
        NONE
    );
}

#[test]
fn the_channel_is_judged() {
    assert_eq!(
        rules_of_answer(result("Booked.", false)),
        ["accepts-invalid"]
    );
    assert_eq!(
        rules_of_answer(json!({ "error": { "code": -32602, "message": GOOD_TEXT } })),
        ["wrong-channel"]
    );
    assert_eq!(
        rules_of_answer(json!({ "result": { "content": "none" } })),
        ["no-answer"]
    );
}

#[test]
fn the_text_is_judged_by_its_substance() {
    assert_eq!(
        rules_of_text("The value must be an integer from 1 to 9"),
        ["argument-unnamed"]
    );
    assert_eq!(
        rules_of_text("Wrong seats.\nFix: correct them. Then call `book` again."),
        ["rule-unstated"]
    );
    assert_eq!(
        rules_of_text("Wrong seats."),
        ["rule-unstated", "no-next-step"]
    );
    assert!(rules_of_text("Failed. Please retry!").contains(&"vague-fix".to_owned()));
    assert_eq!(
        rules_of_text("Wrong seats, try again later"),
        ["rule-unstated", "vague-fix"]
    );
    assert_eq!(
        rules_of_text(&format!("{GOOD_TEXT}\n    at run (/x/app.js:3:9)")),
        ["leaks-internals"]
    );
    assert_eq!(
        rules_of_text(&format!("{GOOD_TEXT} See /x/node_modules/zod/index.js")),
        ["leaks-internals"]
    );
}

#[test]
fn a_tool_that_answers_unlike_the_rest_is_found() {
    let (prose, data) = (
        result(GOOD_TEXT, true),
        result(&json!({ "error": GOOD_TEXT }).to_string(), true),
    );
    let run = |third: &Value| {
        let answers = json!({ "a": prose, "b": prose, "c": third });
        let script =
            json!({ "tools": [listed("a"), listed("b"), listed("c")], "answers": answers });
        audit(
            &["--tool=a", "--tool=b", "--tool=c", "--format=json"],
            &script,
        )
    };
    assert_eq!(run(&prose).rules(), NONE);
    let odd = run(&data);
    assert_eq!(odd.rules(), ["odd-one-out"]);
    assert_eq!(odd.json()["findings"][0]["tool"], "c");
}

#[test]
fn a_tool_that_refuses_what_the_rest_accept_is_not_the_odd_one() {
    let done = result("Booked.", false);
    let answers = json!({ "a": done, "b": done, "c": error(-32602, GOOD_TEXT) });
    let script = json!({ "tools": [listed("a"), listed("b"), listed("c")], "answers": answers });
    assert_eq!(
        broken_rules(&["--tool=a", "--tool=b", "--tool=c"], &script),
        ["accepts-invalid", "wrong-channel"]
    );
}

#[test]
fn bad_requests_belong_on_the_protocol_channel() {
    let mut script = answering(result(GOOD_TEXT, true));
    assert_eq!(broken_rules(&["--tool=book"], &script), NONE);
    script["answers"]["tools/call"] = result("No such tool", true);
    assert_eq!(
        broken_rules(&["--tool=book"], &script),
        ["unknown-tool", "malformed-request"]
    );
}

#[test]
fn an_empty_cursor_does_not_end_the_list() {
    let names = |pages: Value| {
        let run = audit(&["--format=json"], &json!({ "pages": pages }));
        assert_eq!(run.rules(), NONE);
        let tools = run.json()["tools"].as_array().unwrap().clone();
        Value::from_iter(tools.iter().map(|tool| tool["name"].clone()))
    };
    let first = json!({ "tools": [listed("a")], "nextCursor": "" });
    assert_eq!(
        names(json!({ "start": first, "": { "tools": [listed("b")] } })),
        json!(["a", "b"])
    );
    // Servers that mean "no more" by it start again, refuse it, or go on sending it.
    assert_eq!(names(json!({ "start": first, "": first })), json!(["a"]));
    assert_eq!(names(json!({ "start": first })), json!(["a"]));
    assert_eq!(
        names(json!({ "start": first, "": { "tools": [], "nextCursor": "" } })),
        json!(["a"])
    );
}

#[test]
fn a_bad_example_has_its_problems_shown() {
    let mut script = answering(result(GOOD_TEXT, true));
    script["tools"][0]["inputSchema"]["properties"]["meal"] = json!({ "enum": ["fish", "none"] });
    let run = audit(
        &["--tool=book", r#"--example=book={"seats":40,"meal":7}"#],
        &script,
    );
    run.assert_stopped("`book` cannot be called: its example breaks its schema");
    assert_has(&run.stderr, "`seats` is 40; it must be");
    assert_has(&run.stderr, "`meal` is 7; it must be");
}

#[test]
fn the_list_is_reviewed_without_a_call() {
    let with = |key: &str, value: Value| {
        let mut tool = listed("book");
        tool[key] = value;
        broken_rules(&[], &json!({ "tools": [tool] }))
    };
    assert_eq!(with("title", "Book".into()), NONE);
    assert_eq!(with("description", Value::Null), ["undocumented-tool"]);
    assert_eq!(with("inputSchema", json!(7)), ["invalid-schema"]);
    assert_eq!(
        with(
            "inputSchema",
            json!({ "type": "object", "$ref": "#/$defs/Gone" })
        ),
        ["invalid-schema"]
    );
    assert_eq!(
        broken_rules(&[], &json!({ "tools": [listed("book"), listed("book")] })),
        ["tool-name"]
    );
}

#[test]
fn a_call_that_cannot_be_made_up_is_taken_from_an_example() {
    let mut script = answering(result(&format!("{GOOD_TEXT}, and code a string"), true));
    let schema = &mut script["tools"][0]["inputSchema"];
    schema["properties"]["code"] =
        json!({ "type": "string", "pattern": "^(?!0)\\d+$", "description": "A code." });
    schema["required"] = json!(["seats", "code"]);

    let run = audit(&["--tool", "book"], &script);
    assert_eq!(run.code, Some(2));
    assert_has(
        &run.stdout,
        "not-probed\n  - `book`: no valid value could be made up for `code`",
    );
    assert_has(&run.stdout, "--example NAME=JSON");

    let example = r#"--example=book={"seats":2,"code":"17"}"#;
    let run = audit(&["--tool=book", example, "--format=json"], &script);
    assert_eq!(run.rules(), NONE);
    assert_eq!(
        run.json()["tools"][0]["calls"][0]["sent"],
        r#"{"code":"17"}"#
    );
    audit(&["--tool=book", "--example=book={}", example], &script)
        .assert_stopped("its example breaks its schema");
    audit(&[example], &script).assert_stopped("add --tool book");
}

#[test]
fn a_rate_limit_is_no_fault_of_the_text() {
    let run = audit(
        &["--tool", "book"],
        &answering(result("Rate limit on seats exceeded", true)),
    );
    assert_eq!(run.code, Some(2));
    assert_has(&run.stdout, "0 findings");
    assert_has(&run.stdout, "`book` met a rate limit after 0 of 3 calls");

    let answers = json!({ "set_rate_limit": result("set_rate_limit failed", true) });
    let script = json!({ "tools": [listed("set_rate_limit")], "answers": answers });
    assert_eq!(
        broken_rules(&["--tool=set_rate_limit"], &script)[0],
        "argument-unnamed"
    );
}

#[test]
fn a_plain_rmcp_server_has_real_faults() {
    let run = Run::of(&mut command(&[
        "--tool=reserve",
        "--format=json",
        "--",
        SERVERS,
        "plain",
    ]));
    let report = run.json();
    let message = |rule: &str| {
        let finding = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|finding| finding["rule"] == rule);
        finding.unwrap_or_else(|| panic!("{report:#}"))["message"]
            .as_str()
            .unwrap()
    };
    assert_eq!(
        message("accepts-invalid"),
        "on out of range `guests`, the call was accepted"
    );
    assert_eq!(
        message("argument-unnamed"),
        "on wrong type `guests`, the text does not name the argument"
    );
    assert_eq!(run.code, Some(1));
}

#[test]
#[ignore = "needs TOOLFIX_PYTHON: an interpreter that has the `mcp` package"]
fn a_server_on_the_python_sdk_is_audited() {
    let python = std::env::var("TOOLFIX_PYTHON").expect("TOOLFIX_PYTHON");
    let server = concat!(env!("CARGO_MANIFEST_DIR"), "/outside/audit_server.py");
    let run = Run::of(&mut command(&[
        "--tool=forecast",
        "--format=json",
        "--timeout=120",
        "--",
        &python,
        server,
    ]));
    let report = run.json();
    let calls = report["tools"][0]["calls"].as_array().unwrap();
    for class in [
        "missing",
        "wrong_type",
        "out_of_range",
        "bad_member",
        "bad_format",
    ] {
        assert!(
            calls.iter().any(|call| call["class"] == class),
            "{class} in {report:#}"
        );
    }
    let is_sound = |call: &Value| call["channel"] == "tool_error" && call["namesArgument"] == true;
    assert!(calls.iter().all(is_sound), "{report:#}");
    assert_eq!(run.rules(), ["unknown-tool", "undocumented-argument"]);
}
