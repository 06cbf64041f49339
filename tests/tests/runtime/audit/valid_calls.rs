//! `--run`: which valid calls are sent, and what their answers show.

use serde_json::{Value, json};
use toolfix_tests::assert_has;
use toolfix_tests::script::{GOOD_TEXT, answering, error, listed, read_only, result};

use crate::programs::{Journal, Run, SERVERS, audit, broken_rules, command};

const EXAMPLE: &str = r#"--example=book={"seats":2}"#;

#[track_caller]
fn assert_rules(answer: Value, rules: &[&str]) {
    let script =
        json!({ "tools": [listed("book"), listed("list_flights")], "answers": { "book": answer } });
    assert_eq!(
        broken_rules(&["--run", EXAMPLE], &script),
        rules,
        "{answer}"
    );
}

/// The calls that kept the schema.
fn valid_calls_sent(options: &[&str]) -> Vec<String> {
    let mut script = json!({ "tools": [listed("book"), read_only("look")] });
    let journal = Journal::of(&mut script);
    audit(options, &script);
    let mut sent = journal.entries("sent");
    sent.retain(|line| (1..=9).any(|seats| line.ends_with(&format!(":{seats}}}"))));
    sent
}

#[test]
fn a_tool_that_may_write_gets_no_made_up_valid_call() {
    assert!(valid_calls_sent(&["--trust-hints", "--tool=book", EXAMPLE]).is_empty());
    assert!(valid_calls_sent(&["--run", "--tool=book", "--tool=look"]).is_empty());
    assert_eq!(
        valid_calls_sent(&["--run", "--trust-hints", "--tool=book"]),
        [r#"look {"seats":1}"#]
    );
}

#[test]
fn each_example_is_sent_once() {
    let options = [
        "--run",
        "--trust-hints",
        EXAMPLE,
        r#"--example=book={"seats":3}"#,
        r#"--example=look={"seats":4}"#,
    ];
    assert_eq!(
        valid_calls_sent(&options),
        [
            r#"book {"seats":2}"#,
            r#"book {"seats":3}"#,
            r#"look {"seats":4}"#
        ]
    );
}

#[test]
fn an_example_alone_allows_no_other_call() {
    let mut script = answering(result("Booked.", false));
    let journal = Journal::of(&mut script);
    assert!(broken_rules(&["--run", EXAMPLE], &script).is_empty());
    assert_eq!(journal.entries("sent"), [r#"book {"seats":2}"#]);
}

#[test]
fn a_failure_sent_as_a_protocol_error() {
    assert_rules(
        error(-32603, "Flight not found. Pick another."),
        &["wrong-channel"],
    );
    assert_rules(
        error(-32602, "Sold out"),
        &["wrong-channel", "no-next-step"],
    );
    assert_rules(error(-32603, "Internal error"), &[]);
}

#[test]
fn a_failure_sent_as_a_success() {
    for text in [
        "Error: sold out. Pick another flight.",
        "Database error: no such table. Pick another flight.",
        "ValueError: sold out. Pick another flight.",
        "[ERROR] Sold out. Pick another flight.",
        "Request failed with status code 500. Pick another flight.",
        "❌ Failed to book. Pick another flight.",
        r#"{"success":false,"message":"Pick another flight."}"#,
        r#"{"error":"Sold out. Pick another flight."}"#,
    ] {
        assert_rules(result(text, false), &["failure-as-success"]);
    }
    assert_rules(
        result("Flight 7 not found", false),
        &["failure-as-success", "no-next-step"],
    );
    for text in [
        "No flights found.",
        "Error rate: 2%",
        "Standard error: 0.3",
        "Tests failed: none",
        "Authentication required: no",
        "on_error: continue",
        "2 of 9 keys not found in de.json",
        "Deleted 3 files; 1 not found",
        "Results:\n1. File not found",
        r#"{"error":null,"seats":2}"#,
        r#"{"id":7,"status":"error"}"#,
        "Saved to /var/tickets/7.pdf",
    ] {
        assert_rules(result(text, false), &[]);
    }
}

#[test]
fn a_failure_with_no_next_step() {
    assert_rules(result("Sold out.", true), &["no-next-step"]);
    assert_rules(result("Search failed", true), &["no-next-step"]);
    assert_rules(
        result("ENOENT: no such file, open 'x'", true),
        &["no-next-step"],
    );
    assert_rules(result("Booking is not allowed", true), &["no-next-step"]);
    assert_rules(
        result("Sold out. Please try again later.", true),
        &["vague-fix"],
    );
    for text in [
        "Sold out. Book fewer seats.",
        "An error occurred: sold out. Check the date.",
        "Sold out. Available flights: 7, 8",
        "The path is not absolute",
        "Unexpected end of expression (char 3)",
        "Outside the allowed months: May, June",
        "Sold out; list_flights has others",
    ] {
        assert_rules(result(text, true), &[]);
    }
}

#[test]
fn a_failure_that_leaks() {
    for text in [
        "Is a directory: '/usr/share/zoneinfo/Europe'. Pick another.",
        "No file /work/venv/lib/site-packages/fares/x. Pick another.",
        "10.0.0.7:5432 is down. Pick another.",
    ] {
        assert_rules(result(text, true), &["leaks-internals"]);
    }
}

#[test]
fn a_path_is_no_leak_to_one_who_sent_it_or_works_on_files() {
    let script = answering(result("Nothing is at /srv/plans/a. Pick another.", true));
    for arguments in [
        r#"{"seats":2,"plan":"/srv/plans/a"}"#,
        r#"{"seats":2,"path":"a"}"#,
    ] {
        let example = format!("--example=book={arguments}");
        assert!(broken_rules(&["--run", &example], &script).is_empty());
    }
}

#[test]
fn the_report_quotes_failures_and_no_results() {
    for format in ["--format=text", "--format=json", "--format=markdown"] {
        let report = |answer| audit(&["--run", EXAMPLE, format], &answering(answer)).stdout;
        assert_has(&report(result("Sold out.", true)), "Sold out.");
        assert!(!report(result("Your ticket is T-17.", false)).contains("T-17"));
    }
}

#[test]
fn the_report_says_what_it_could_not_see() {
    let script = answering(result(GOOD_TEXT, true));
    assert_has(
        &audit(&["--tool=book"], &script).stdout,
        "failures inside the tools were not seen",
    );
    assert_has(
        &audit(&["--tool=book", "--run"], &script).stdout,
        "No valid call was sent to `book`.",
    );
    assert!(
        !audit(&["--run", EXAMPLE], &script)
            .stdout
            .contains("No valid call")
    );
}

#[test]
fn a_toolfix_server_is_clean_when_its_tools_run() {
    let run = Run::of(&mut command(&[
        "--run",
        "--trust-hints",
        "--format=json",
        "--",
        SERVERS,
        "flights",
    ]));
    assert!(run.rules().is_empty(), "{run:#?}");
    assert_eq!(run.json()["validCalls"][0]["tool"], "search_flights");
}

#[test]
fn a_tab_or_a_colour_code_does_not_hide_a_leak() {
    for leak in [
        "\tat handlers/book.js:3:9",
        "password:\thunter2",
        "no route to \u{1B}[31m10.0.3.7\u{1B}[0m",
    ] {
        let text = format!("Pick another flight.\n{leak}");
        assert_rules(result(&text, true), &["leaks-internals"]);
    }
}

#[test]
fn a_verdict_is_a_failure_unless_the_tool_was_asked_for_one() {
    let is_failure = |tool: &str, text: &str| {
        let script = json!({ "tools": [listed(tool)], "answers": { tool: result(text, false) } });
        let example = format!(r#"--example={tool}={{"seats":2}}"#);
        broken_rules(&["--run", &example], &script).contains(&"failure-as-success".to_owned())
    };
    for text in [
        "Image file not found",
        "Image file not found: pictures/a.png",
        "Image file not found at a.png. Check the path.",
        r#"{"valid": false, "errors": ["No such seat"], "seats": 2, "row": 1}"#,
    ] {
        assert!(is_failure("book", text), "{text}");
        assert!(!is_failure("check_seat", text), "{text}");
    }
    assert!(is_failure(
        "check_seat",
        r#"{"valid": false, "error": "File not found"}"#
    ));
    assert!(!is_failure("luhn", r#"{"valid": false, "number": "1234"}"#));
}

#[test]
fn a_leak_is_quoted() {
    for (text, quote) in [
        (
            "Error: 'NoneType' object has no attribute 'seats'",
            r#"a raw exception: "'NoneType' object has no attribute""#,
        ),
        (
            "rows.map is not a function",
            r#"a raw exception: "rows.map is not a function""#,
        ),
        (
            "10.0.0.7:5432 is down",
            r#"a private host: "10.0.0.7:5432""#,
        ),
        (
            "See /var/log/air.log",
            r#"a path on the server: "/var/log/air.log""#,
        ),
        (
            "Refused password=opensesame12",
            r#"a credential: "password=ope…""#,
        ),
    ] {
        let script = answering(result(&format!("{text}. Pick another."), true));
        assert_has(
            &audit(&["--run", EXAMPLE], &script).stdout,
            &format!("the text shows {quote}"),
        );
    }
}

#[test]
fn a_password_that_was_sent_is_no_leak() {
    let script = answering(result("Use another than {'password': 'x'}", true));
    let example = r#"--example=book={"seats":2,"password":"x"}"#;
    assert!(broken_rules(&["--run", example], &script).is_empty());
}

#[test]
fn a_list_of_schemes_is_no_leak() {
    for text in [
        "Use https://, git://, or ssh://…",
        "Use git://, or ssh://user@host/path.",
        "sine is not a function. Use sin.",
        "Cannot read property listing 7. Use another.",
        "That is an undefined method. Use get.",
    ] {
        assert_rules(result(text, true), &[]);
    }
    assert_rules(
        result("Use ssh://user@host:pw@build7/a", true),
        &["leaks-internals"],
    );
}

#[test]
fn a_stack_frame_is_quoted_without_its_password() {
    let frame = "Sold out.\n    at connect (redis://ada:hunter2@example.com/app.js:10:5)";
    let run = audit(
        &["--run", EXAMPLE, "--format=json"],
        &answering(result(frame, true)),
    );
    assert!(run.rules().iter().any(|rule| rule == "leaks-internals"));
    let findings = run.json()["findings"].clone();
    let messages = findings.as_array().unwrap().iter().map(|it| &it["message"]);
    assert!(
        messages
            .map(|it| it.as_str().unwrap())
            .all(|it| !it.contains("hunter2")),
        "{findings}"
    );
}

#[test]
fn half_a_surrogate_pair_is_no_hang() {
    let mut script = answering(result("Sold out HALF", true));
    script["rewrite"] = json!(["HALF", r"\ud83d"]);
    let run = audit(&["--run", EXAMPLE, "--format=json"], &script);
    assert_eq!(run.rules(), ["no-next-step"]);
    assert_eq!(run.json()["validCalls"][0]["text"], "Sold out \u{FFFD}");
}

#[test]
fn a_raw_exception_is_a_leak_on_either_channel() {
    assert_rules(
        result("'NoneType' object has no attribute 'id'", false),
        &["leaks-internals", "failure-as-success", "no-next-step"],
    );
    for text in [
        "KeyError: 'row'",
        "f() missing 1 required positional argument: 'row'",
    ] {
        assert_rules(
            result(&format!("{text}. Pick another."), true),
            &["leaks-internals"],
        );
    }
}

#[test]
fn a_click_that_failed_is_no_step() {
    for text in ["Failed to click the button", "Could not click on it"] {
        assert_rules(result(&format!("{text}. Pick another."), true), &[]);
    }
}
