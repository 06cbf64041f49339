//! The words of other people's validators, which the rules must neither blame for nothing nor let
//! off.

use serde_json::{Value, json};
use toolfix_tests::assert_has;
use toolfix_tests::script::{GOOD_TEXT, answering, listed, read_only, result};

use crate::programs::{audit, broken_rules};

/// Each case is a class of probe, the text that answers it, and the checks that it passes, as in
/// the report's table.
#[track_caller]
fn assert_checks(name: &str, argument: Value, cases: &[(&str, &str, &str)]) {
    let mut script = json!({ "tools": [], "answers": {} });
    for (index, (_, text, _)) in cases.iter().enumerate() {
        let tool_name = format!("tool{index}");
        let mut tool = read_only(&tool_name);
        tool["inputSchema"] = json!({
            "type": "object", "properties": { name: argument }, "required": [name], "additionalProperties": false,
        });
        script["tools"].as_array_mut().unwrap().push(tool);
        script["answers"][tool_name] = result(text, true);
    }
    let report = audit(&["--trust-hints", "--format=json"], &script).json();
    for (index, (class, text, expected)) in cases.iter().enumerate() {
        let calls = report["tools"][index]["calls"].as_array().unwrap();
        let call = calls.iter().find(|call| call["class"] == *class).unwrap();
        let mut checks = String::new();
        for (key, letter) in [
            ("namesArgument", 'A'),
            ("statesRule", 'R'),
            ("givesNextStep", 'S'),
        ] {
            checks.push(if call[key] == true { letter } else { '-' });
        }
        assert_eq!(checks, *expected, "{text}");
    }
}

#[test]
fn a_text_that_says_what_is_expected_gives_a_step() {
    assert_checks(
        "query",
        json!({ "type": "string", "minLength": 1 }),
        &[
            (
                "missing",
                "Invalid input: expected string, received undefined at query",
                "ARS",
            ),
            ("missing", "missing field `query`", "ARS"),
            (
                "missing",
                r#"validating root: required: missing properties: ["query"]"#,
                "ARS",
            ),
            ("missing", "No query provided", "ARS"),
            (
                "wrong_type",
                "Expected string, received array at query",
                "ARS",
            ),
            ("wrong_type", "[True] is not of type 'string'", "-RS"),
            (
                "wrong_type",
                "invalid type: sequence, expected a string",
                "-RS",
            ),
            ("wrong_type", "Invalid input at query", "A--"),
            (
                "out_of_range",
                "Too small: expected string to have >=1 characters at query",
                "ARS",
            ),
            ("out_of_range", "query is required", "ARS"),
            ("unknown_key", r#"Unrecognized key: "zq_probe""#, "ARS"),
            (
                "unknown_key",
                "zq_probe\n  Extra inputs are not permitted",
                "ARS",
            ),
            (
                "unknown_key",
                "data must NOT have additional properties",
                "-RS",
            ),
        ],
    );
}

#[test]
fn a_rule_may_be_stated_in_the_words_of_any_language() {
    assert_checks(
        "user_ids",
        json!({ "type": "integer", "format": "uint16", "maximum": 65535 }),
        &[
            (
                "wrong_type",
                "json: cannot unmarshal string into Go struct field Args.UserIDs of type int",
                "ARS",
            ),
            ("wrong_type", r#"argument "user_ids" is not an int"#, "ARS"),
            (
                "out_of_range",
                "user_ids: invalid value: integer `65536`, expected u16",
                "ARS",
            ),
            ("out_of_range", "A user id is at most 65,535", "ARS"),
            ("out_of_range", "user_ids is too large", "A--"),
        ],
    );
    assert_checks(
        "since",
        json!({ "type": "string", "format": "date-time" }),
        &[
            ("bad_format", "Invalid ISO datetime at since", "ARS"),
            (
                "bad_format",
                r#"since: parsing time "zq" as "2006-01-02T15:04:05Z07:00""#,
                "ARS",
            ),
            ("bad_format", "Invalid at since", "A--"),
        ],
    );
    assert_checks(
        "side",
        json!({ "type": "string", "enum": ["left", "right"] }),
        &[
            (
                "wrong_type",
                "[True] is not one of ['left', 'right']",
                "-RS",
            ),
            (
                "bad_member",
                "data/side must be equal to one of the allowed values",
                "A-S",
            ),
        ],
    );
}

#[test]
fn errors_as_json_are_not_schema_text() {
    let rules = |text: String| broken_rules(&["--tool=book"], &answering(result(&text, true)));
    assert!(
        rules(format!(
            r#"[{{"code":"too_big","type":"number","message":"{GOOD_TEXT}"}}]"#
        ))
        .is_empty()
    );
    assert!(rules(format!("[{{'type': 'missing', 'msg': '{GOOD_TEXT}'}}]")).is_empty());
    assert_eq!(
        rules(format!("{GOOD_TEXT}: {{'type': 'integer'}}")),
        ["leaks-internals"]
    );
}

#[test]
fn a_name_that_is_repeated_sends_nobody_anywhere() {
    let rules = |name: &str| {
        let mut script = answering(result(
            &format!("{name} must be a string, as on the website"),
            true,
        ));
        let argument = json!({ "type": "string", "description": "Where." });
        script["tools"][0]["inputSchema"] =
            json!({ "type": "object", "properties": { name: argument } });
        broken_rules(&["--tool=book"], &script)
    };
    assert!(rules("website").is_empty());
    assert_eq!(rules("airline"), ["needs-a-person"]);
}

#[test]
fn a_refusal_without_is_error_is_called_that() {
    let run = audit(
        &["--tool=book"],
        &answering(result(&format!("Error: {GOOD_TEXT}"), false)),
    );
    assert_has(
        &run.stdout,
        "the text reports a failure, but the result has no `isError`",
    );
    assert_has(&run.stdout, "failure-as-success");
    assert!(!run.stdout.contains("accepts-invalid"), "{}", run.stdout);
}

#[test]
fn a_description_may_hold_a_docstring_and_samples() {
    let rules = |description: &str| {
        let mut tool = listed("book");
        tool["description"] = description.into();
        tool["inputSchema"]["properties"]["seats"] = json!({ "type": "integer" });
        broken_rules(&[], &json!({ "tools": [tool] }))
    };
    assert_eq!(rules("Book seats."), ["undocumented-argument"]);
    assert_eq!(rules("Book. Returns `seats`."), ["undocumented-argument"]);
    assert!(rules("Book as many as `seats` says.").is_empty());
    assert!(rules("Book a flight. seats: 1 to 9.").is_empty());
    assert!(rules("Book.\n\nArgs:\n    seats (int): How many.").is_empty());
    assert!(rules("Book, e.g. at http://10.0.0.7/.\n:param seats: How many.").is_empty());
}
