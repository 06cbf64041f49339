//! Calls that cannot be judged: they are no fault of the server's, and no proof that it is clean.

use serde_json::{Value, json};
use toolfix_tests::assert_has;
use toolfix_tests::script::{GOOD_TEXT, answering, error, listed, read_only, result};

use crate::programs::{Journal, audit, broken_rules};

#[track_caller]
fn assert_unjudged(options: &[&str], script: &Value, why: &str) {
    let run = audit(options, script);
    assert_eq!(run.code, Some(2), "{run:#?}");
    assert_has(&run.stderr, &format!("no call could be judged: {why}"));
    assert_has(&run.stdout, " 0 findings");
}

#[test]
fn with_no_tool_to_call() {
    let unhinted = answering(result(GOOD_TEXT, true));
    assert_unjudged(&["--trust-hints"], &unhinted, "no tool was chosen");
    assert_unjudged(&["--run"], &unhinted, "no tool was chosen");
    assert_unjudged(
        &["--trust-hints"],
        &json!({ "tools": [] }),
        "the server lists no tools",
    );
    assert_eq!(audit(&[], &json!({ "tools": [] })).code, Some(0));
}

#[test]
fn with_a_server_that_wants_credentials() {
    for answer in [
        result("Authentication required", true),
        result("Error: no API key is set", false),
        error(-32001, "Unauthorized"),
    ] {
        let script = json!({ "tools": [read_only("a"), read_only("b")], "answers": { "tools/call": answer } });
        assert_unjudged(&["--trust-hints"], &script, "the server wants credentials");
    }
}

#[test]
fn a_tool_about_credentials_is_still_judged() {
    let answers = json!({ "login": result(&format!("login: {GOOD_TEXT}"), true) });
    let script = json!({ "tools": [listed("login")], "answers": answers });
    assert!(broken_rules(&["--tool=login"], &script).is_empty());
}

#[test]
fn one_tool_that_can_be_judged_is_enough() {
    let answers =
        json!({ "a": result("Authentication required", true), "b": result(GOOD_TEXT, true) });
    let run = audit(
        &["--trust-hints"],
        &json!({ "tools": [read_only("a"), read_only("b")], "answers": answers }),
    );
    assert_eq!(run.code, Some(0), "{run:#?}");
    assert_has(
        &run.stdout,
        "`a` wants credentials, so no call was judged: Authentication required",
    );
}

#[test]
fn a_tool_with_no_arguments_has_nothing_to_fail() {
    let mut tool = read_only("now");
    tool["inputSchema"] = json!({ "type": "object" });
    assert!(broken_rules(&["--trust-hints"], &json!({ "tools": [tool] })).is_empty());
}

#[test]
fn a_tool_that_is_read_only_and_destructive_is_not_trusted() {
    let mut tool = read_only("wipe");
    tool["annotations"]["destructiveHint"] = true.into();
    let mut script = json!({ "tools": [tool] });
    let journal = Journal::of(&mut script);
    let run = audit(&["--trust-hints", "--run"], &script);
    assert_eq!(run.code, Some(2));
    assert_has(
        &run.stdout,
        "`wipe` says that it is both read-only and destructive",
    );
    assert_eq!(journal.entries("call"), [""; 0]);
}

#[test]
fn a_tool_that_demands_a_task_is_not_blamed() {
    for answer in [
        error(-32601, "This tool requires a task"),
        result(
            "MCP error -32601: Tool slow requires task augmentation",
            true,
        ),
        error(-32021, "Missing required client capability"),
    ] {
        let answers = json!({ "slow": answer, "book": result(GOOD_TEXT, true) });
        let script = json!({ "tools": [listed("slow"), listed("book")], "answers": answers });
        let run = audit(&["--tool=slow", "--tool=book"], &script);
        assert_eq!(run.code, Some(0), "{run:#?}");
        assert_has(&run.stdout, "`slow` demanded a task");
    }
}

#[test]
fn a_failure_of_the_work_is_not_taken_for_a_bad_refusal() {
    let mut script = answering(result(GOOD_TEXT, true));
    script["by_arguments"] = json!({ r#"{"seats":10}"#: result("The flight has left.", true) });
    let run = audit(&["--tool=book"], &script);
    assert_eq!(run.code, Some(0), "{run:#?}");
    assert_has(&run.stdout, "isError ARS   isError ARS   isError ?");
    assert_has(
        &run.stdout,
        "`book` failed for another reason on out of range `seats`, so it may not check",
    );
}
