//! The three formats, and the exit code.

use serde_json::json;
use toolfix_tests::assert_has;
use toolfix_tests::script::result;

use super::{FAILURE, ScriptedModel, calls, file, says, server};
use crate::programs::Run;

/// One case, which is right with the whole text and a miss with the bare one.
fn report(format: &str) -> Run {
    let steps = vec![calls(&[("book", r#"{"seats":2}"#)]), says("It is full.")];
    let right = json!([{ "call": { "tool": "book", "arguments": { "seats": 2 } } }]);
    let options = ["--bare", "--format", format];
    let run = ScriptedModel::with(steps).eval(file(1, right), &options, &server());
    assert_eq!(run.code, Some(0), "{run:#?}");
    run
}

#[test]
fn text_has_a_transcript_of_each_miss_and_the_totals() {
    let expected = r#"gave up (bare): c0
  user   | Book four seats.
  call   | book {"seats":4}
  server | Only 2 seats are left.
  says   | It is full.
  right  | book with {"seats":2}

The next step of scripted, in 1 case:
text          right     same call  another call       gave up    not judged
whole             1             0             0             0             0
bare              0             0             0             1             0
"#;
    assert_eq!(report("text").stdout, expected);
}

#[test]
fn markdown_has_the_same() {
    let page = report("markdown").stdout;
    assert_has(&page, "| bare | 0 | 0 | 0 | 1 | 0 |\n");
    assert_has(&page, "## gave up (bare): c0\n\n```text\nuser   | Book");
}

#[test]
fn json_has_every_trial() {
    let report = report("json").json();
    let totals =
        json!({ "right": 0, "same_call": 0, "another_call": 0, "gave_up": 1, "not_judged": 0 });
    assert_eq!(report["totals"]["bare"], totals);
    let trial = json!({
        "case": "c0", "form": "whole", "verdict": "right", "user": "Book four seats.",
        "call": { "tool": "book", "arguments": { "seats": 4 } }, "answer": FAILURE,
        "step": { "words": "", "calls": [{ "tool": "book", "arguments": r#"{"seats":2}"# }] },
    });
    assert_eq!(report["trials"][0], trial);
}

#[test]
fn the_exit_code_goes_by_the_threshold() {
    let code = |options: &[&str]| {
        let model = ScriptedModel::with(vec![calls(&[("book", "{}")]), says("It is full.")]);
        let cases = file(3, json!(["tell_user"]));
        model.eval(cases, options, &server()).code
    };
    assert_eq!(code(&[]), Some(1));
    assert_eq!(code(&["--threshold=67"]), Some(1));
    assert_eq!(code(&["--threshold=66"]), Some(0));
}

#[test]
fn neither_the_server_nor_the_model_can_forge_a_line_or_drive_the_terminal() {
    let evil = "x\u{1B}]0;title\u{7}\u{9B}2J\u{202E}\rforged\u{2028}forged\nforged\n```\nforged";
    let mut step = calls(&[(evil, evil)]);
    step["content"] = evil.into();
    let model = ScriptedModel::with(vec![step]);
    let mut script = server();
    script["answers"]["book"] = result(evil, true);
    for format in ["text", "json", "markdown"] {
        let cases = file(1, json!(["tell_user"]));
        let output = model.eval(cases, &["--format", format], &script).stdout;
        assert_has(&output, "]0;title");
        let controls = ['\u{1B}', '\u{7}', '\u{9B}', '\u{202E}', '\r', '\u{2028}'];
        assert!(!output.contains(controls), "{output:?}");
        assert!(!output.contains("\nforged"), "{output}");
        let fences = output.lines().filter(|line| *line == "```");
        assert_eq!(fences.count(), 0, "{output}");
    }
}
