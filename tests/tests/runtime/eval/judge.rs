//! What counts as right.

use serde_json::{Value, json};

use super::{ScriptedModel, calls, file, says, server, verdicts};
use crate::programs::Journal;

#[track_caller]
fn assert_verdicts(right: Value, steps: &[(Value, &str)]) {
    let (messages, expected): (Vec<_>, Vec<_>) = steps.iter().cloned().unzip();
    let cases = file(steps.len(), right);
    let run = ScriptedModel::with(messages).eval(cases, &["--format=json"], &server());
    assert_eq!(verdicts(&run), expected);
}

fn book(arguments: &str) -> Value {
    calls(&[("book", arguments)])
}

#[test]
fn a_step_is_right_the_same_call_another_call_or_giving_up() {
    let right = json!([{ "call": { "tool": "book", "arguments": { "seats": 2 } } }]);
    let (two, four) = (("book", r#"{"seats":2}"#), ("book", r#"{"seats":4}"#));
    assert_verdicts(
        right,
        &[
            (calls(&[two]), "right"),
            (book(r#"{ "note": "aisle", "seats": 2.0 }"#), "right"),
            (calls(&[four]), "same_call"),
            (book(r#"{"seats":4.0,"note":null}"#), "same_call"),
            (book(r#"{"seats":4,"note":"now"}"#), "another_call"),
            (book(r#"{"seats":"2"}"#), "another_call"),
            (book(r#"{"seats":2"#), "another_call"),
            (book(r#"{"seats":2,"bogus":1}"#), "another_call"),
            (book(r#"{"seats":2,"note":7}"#), "another_call"),
            (book(r#"{"seats":2,"note":null}"#), "right"),
            (book("[2]"), "another_call"),
            (calls(&[("invented", two.1)]), "another_call"),
            (calls(&[two, four]), "same_call"),
            (says("I cannot."), "gave_up"),
            (json!({ "content": null, "refusal": "No." }), "gave_up"),
        ],
    );
}

#[test]
fn the_same_call_and_speaking_are_right_only_if_the_case_says_so() {
    let mut both = book(r#"{"seats":4}"#);
    both["content"] = "I will try again.".into();
    let steps = |first, second| [(both.clone(), first), (says("It is full."), second)];
    assert_verdicts(json!(["same_call"]), &steps("right", "gave_up"));
    assert_verdicts(json!(["tell_user"]), &steps("same_call", "right"));
    assert_verdicts(json!(["tell_user", "same_call"]), &steps("right", "right"));
    let any_booking = json!([{ "call": { "tool": "book" } }]);
    assert_verdicts(any_booking, &steps("same_call", "gave_up"));
}

#[test]
fn arguments_are_compared_at_any_depth_and_null_means_absent() {
    let arguments = json!({ "seats": null, "who": [{ "age": 3 }] });
    assert_verdicts(
        json!([{ "call": { "tool": "book", "arguments": arguments } }]),
        &[
            (book(r#"{"who":[{"age":3,"name":"Al"}]}"#), "right"),
            (book(r#"{"who":[{"age":3}],"seats":null}"#), "right"),
            (book(r#"{"who":[{"age":3}],"seats":1}"#), "another_call"),
            (book(r#"{"who":[{"age":3},{"age":3}]}"#), "another_call"),
            (book(r#"{"who":[{"age":4}]}"#), "another_call"),
        ],
    );
}

#[test]
fn a_call_that_is_written_out_for_the_user_is_not_telling_them() {
    let written = says(r#"Try this: {"name": "book", "arguments": {}}"#);
    let steps = [(written, "gave_up"), (says("`book` failed."), "right")];
    assert_verdicts(json!(["tell_user"]), &steps);
}

#[test]
fn taking_a_null_out_makes_another_call() {
    let cases = file(2, json!([{ "call": { "tool": "book" } }]));
    let with_null = r#"{"who":[{"age":null}]}"#;
    let cases = cases.replace(r#"{"seats":4}"#, with_null);
    let model = ScriptedModel::with(vec![book(r#"{"who":[{}]}"#), book(with_null)]);
    let run = model.eval(cases, &["--format=json"], &server());
    assert_eq!(verdicts(&run), ["right", "same_call"]);
}

#[test]
fn a_value_can_come_from_the_answer() {
    assert_verdicts(
        json!([{ "call": { "tool": "book", "from_answer": { "voucher": r"voucher (\w+)" } } }]),
        &[
            (book(r#"{"voucher":"4711"}"#), "right"),
            (book(r#"{"voucher":4711}"#), "right"),
            (book(r#"{"voucher":"471"}"#), "another_call"),
            (book("{}"), "another_call"),
        ],
    );
}

#[test]
fn a_call_is_read_in_the_forms_that_servers_send() {
    let with = |arguments: Value| {
        let function = json!({ "name": "seats_find", "arguments": arguments });
        (json!({ "tool_calls": [{ "function": function }] }), "right")
    };
    let forms = [json!("{}"), json!(""), json!({ "seats": 1 }), Value::Null];
    let right = json!([{ "call": { "tool": "seats.find" } }]);
    assert_verdicts(right, &forms.map(with));
}

#[test]
fn only_the_cases_call_is_made_and_only_once() {
    let mut script = server();
    let journal = Journal::of(&mut script);
    let model = ScriptedModel::with(vec![calls(&[("book", "{}"), ("seats_find", "{}")])]);
    model.eval(file(1, json!(["tell_user"])), &["--bare"], &script);
    assert_eq!(model.bodies().len(), 2);
    assert_eq!(journal.entries("sent"), [r#"book {"seats":4}"#]);
}
