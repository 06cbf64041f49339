//! Calls that the audit makes up: answers about their filler, and a misspelt optional key.

use serde_json::{Value, json};
use toolfix_tests::assert_has;
use toolfix_tests::script::{GOOD_TEXT, answering, read_only, result};

use crate::programs::{Journal, audit, broken_rules};

const ASKS_FOR_EXAMPLE: &str = "Give a call that works with --example";

/// A server whose tools take a `path` and `seats`, and all give this answer.
fn with_paths(names: &[&str], answer: &Value) -> Value {
    let mut script = json!({ "tools": [], "answers": {} });
    for name in names {
        let mut tool = read_only(name);
        tool["inputSchema"]["properties"]["path"] =
            json!({ "type": "string", "description": "Where." });
        tool["inputSchema"]["required"] = json!(["path", "seats"]);
        script["tools"].as_array_mut().unwrap().push(tool);
        script["answers"][name] = answer.clone();
    }
    for broken in [r#"{"seats":1}"#, r#"{"path":[true],"seats":1}"#] {
        script["by_arguments"][broken] = result("path must be a string", true);
    }
    script
}

#[test]
fn an_answer_about_the_filler_is_not_judged() {
    for text in [
        "Path 'x' is not absolute",
        "Path 'x' is refused",
        "Invalid: /srv/x",
        "The path must be absolute",
    ] {
        let script = with_paths(&["book"], &result(text, true));
        let run = audit(&["--trust-hints", "--run"], &script);
        assert_eq!(run.code, Some(0), "{run:#?}");
        assert_has(&run.stdout, "isError ARS   isError ?");
        assert_has(&run.stdout, "`book`, a valid call: isError ?");
        assert_has(
            &run.stdout,
            "`book` answered about a value that the audit made up",
        );
        assert_has(&run.stdout, ASKS_FOR_EXAMPLE);
    }
}

#[test]
fn its_channel_is_still_judged() {
    let script = with_paths(&["book"], &result("Error: 'x' is not absolute", false));
    assert_eq!(
        broken_rules(&["--trust-hints"], &script),
        ["failure-as-success"]
    );
}

#[test]
fn an_example_has_no_filler_and_an_absent_thing_is_a_real_failure() {
    let script = with_paths(&["book"], &result("Path 'x' is refused", true));
    let example = r#"--example=book={"path":"x","seats":1}"#;
    assert_eq!(broken_rules(&["--run", example], &script), ["no-next-step"]);
    let script = with_paths(&["book"], &result("No such file: x", true));
    assert_eq!(
        broken_rules(&["--run", "--trust-hints"], &script),
        ["no-next-step"]
    );
}

#[test]
fn a_validator_that_repeats_the_call_is_judged() {
    let script = with_paths(&["book"], &result("{'path': 'x'} is invalid", true));
    assert_eq!(
        broken_rules(&["--trust-hints"], &script)[0],
        "argument-unnamed"
    );
}

#[test]
fn valid_calls_that_all_stop_at_one_check() {
    let mut script = with_paths(
        &["a", "b"],
        &result("No workbook is open. Use another.", true),
    );
    let report = |script: &Value| audit(&["--trust-hints", "--run"], script).stdout;
    assert_has(
        &report(&script),
        &format!("All the valid calls stopped at one first check. {ASKS_FOR_EXAMPLE}"),
    );
    for other in [
        result("Sold out. Use another.", true),
        result("Done.", false),
    ] {
        script["answers"]["b"] = other;
        assert!(!report(&script).contains("one first check"));
    }
    script["answers"]["a"] = result("{\n\"error\": \"Closed\"\n}", true);
    script["answers"]["b"] = result("{\n\"error\": \"Sold out\"\n}", true);
    assert!(!report(&script).contains("one first check"));
}

/// A server with an optional `limit`, which gives this answer if that is misspelt.
fn with_limit(answer: Value) -> Value {
    let mut script = answering(result(&format!("{GOOD_TEXT}, and so must limit"), true));
    script["tools"][0] = read_only("book");
    script["tools"][0]["inputSchema"]["properties"]["limit"] =
        json!({ "type": "integer", "description": "How many." });
    script["by_arguments"] = json!({ r#"{"limits":"zq? zq","seats":1}"#: answer });
    script
}

#[test]
fn a_misspelt_optional_key_that_is_dropped_is_advice() {
    let run = audit(
        &["--trust-hints"],
        &with_limit(result("Ticket T-17", false)),
    );
    assert_eq!(run.code, Some(0), "{run:#?}");
    assert_has(
        &run.stdout,
        "dropped-key\n  - `book`: `limits`, sent in place of `limit`, was dropped in silence",
    );
    assert!(!run.stdout.contains("T-17"));
    for answer in [
        result("There is no argument `limits`.", true),
        result("Done. The unknown key `limits` was ignored.", false),
    ] {
        assert!(
            broken_rules(
                &["--trust-hints", "--deny=dropped-key"],
                &with_limit(answer)
            )
            .is_empty()
        );
    }
}

#[test]
fn a_near_miss_runs_the_tool_so_only_one_that_reads_gets_it() {
    let is_sent = |options: &[&str], extra_keys: Value| {
        let mut script = with_limit(result("Done.", false));
        script["tools"][0]["inputSchema"]["additionalProperties"] = extra_keys;
        let journal = Journal::of(&mut script);
        audit(options, &script);
        journal
            .entries("sent")
            .iter()
            .any(|it| it.contains("limits"))
    };
    assert!(is_sent(&["--trust-hints"], json!(true)));
    assert!(!is_sent(&["--tool=book", "--run"], json!(true)));
    assert!(!is_sent(&["--trust-hints"], json!({ "type": "string" })));
}

#[test]
fn failed_work_is_judged_though_it_has_an_arguments_name() {
    for text in [
        "Path failed: the disk is locked",
        "Internal error on a path",
    ] {
        let script = with_paths(&["book"], &result(text, true));
        let run = audit(&["--trust-hints", "--run"], &script);
        assert_has(&run.stdout, "`book`, a valid call: isError\n");
        assert!(!run.stdout.contains(ASKS_FOR_EXAMPLE), "{text}");
    }
}
