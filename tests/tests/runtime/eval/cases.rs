//! The file of cases, as people type it.

use serde_json::{Value, json};
use toolfix_tests::assert_has;
use toolfix_tests::script::{error, listed, result};

use super::{ScriptedModel, case, file, says, server};

const TYPED: &str = r#"// For the booking server.
{
  "cases": [
    {
      "name": "full",
      "user": "Réserve four seats.",
      "call": { "tool": "book", "arguments": { "seats": 4 } },
      "right": ["tell_user"],
    },
  ],
}
"#;

#[test]
fn a_file_reads_the_same_however_it_is_saved() {
    let model = ScriptedModel::with(vec![says("It is full.")]);
    let marked = format!("\u{FEFF}{}", TYPED.replace('\n', "\r\n"));
    let utf_16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [TYPED.as_bytes(), marked.as_bytes(), &utf_16] {
        let run = model.eval(bytes, &[], &server());
        assert_eq!(run.code, Some(0), "{run:#?}");
    }
    let bodies = model.bodies();
    assert_eq!(bodies[0]["messages"][0]["content"], "Réserve four seats.");
    assert_eq!([&bodies[1], &bodies[2]], [&bodies[0]; 2]);
}

#[test]
fn a_mistake_names_its_place_and_costs_no_request() {
    let model = ScriptedModel::with(vec![says("It is full.")]);
    let right = |step: &str| format!(r#"{{"call": {{"tool": "book", {step}}}}}"#);
    let bad_pattern = right(r#""from_answer": {"voucher": "voucher"}"#);
    let absent_value = right(r#""from_answer": {"voucher": "ticket (.+)"}"#);
    let both = right(r#""arguments": {"voucher": 1}, "from_answer": {"voucher": "(4711)"}"#);
    let mistyped = right(r#""arguments": {"seets": 2}"#);
    let repeated = right(r#""arguments": {"seats": 4}"#);
    let misplaced = r#"{"call": {"tool": "book"}, "arguments": {}}"#;
    let (tell, first) = (r#""tell_user""#, "case 1, `full`");
    for (good, bad, cause, place) in [
        (r#""user""#, r#""usr""#, "unknown field `usr`", "line "),
        (r#""name": "full","#, "", "missing field `name`", "line 4"),
        (r#""full","#, r#""full""#, "comma", "line 5"),
        (r#""full""#, "7", "expected a string", "line 5"),
        (": 4", r#": 4, "seats": 2"#, "`seats` comes twice", "line 7"),
        (tell, r#""speak""#, "`same_call`, `tell_user`", "line 8"),
        (tell, &bad_pattern, "with one group", "line 8"),
        (tell, "", "`right` is empty", first),
        ("Réserve four seats.", " ", "`user` is empty", first),
        (r#""book""#, r#""boook""#, "did you mean `book`?", first),
        (tell, r#"{"call": {"tool": "x"}}"#, "no tool `x`", first),
        (tell, &absent_value, "answer | Only 2 seats", first),
        (tell, &mistyped, "`book` has no argument `seets`", first),
        (tell, &repeated, r#"write "same_call""#, first),
        (tell, misplaced, "unknown field `arguments`", "line 8"),
        (tell, &both, "`voucher` is in both", first),
    ] {
        let run = model.eval(TYPED.replace(good, bad), &[], &server());
        run.assert_stopped(cause);
        assert_has(&run.stderr, place);
    }
    let twice = file(2, json!(["tell_user"])).replace("c1", "c0");
    for (text, cause) in [
        (
            twice.as_str(),
            "case 2, `c0`: an earlier case has this name",
        ),
        (r#"{"cases": []}"#, "`cases` is empty"),
        ("", "expected an object with `cases`"),
    ] {
        model.eval(text, &[], &server()).assert_stopped(cause);
    }
    assert!(model.bodies().is_empty());
}

#[test]
fn a_call_must_end_as_its_case_says() {
    let model = ScriptedModel::with(vec![says("Done.")]);
    let run = |succeeds: bool, answer: Value| {
        let mut case = case("one", json!(["tell_user"]));
        case["succeeds"] = succeeds.into();
        let script = json!({ "tools": [listed("book")], "answers": { "book": answer } });
        model.eval(json!({ "cases": [case] }).to_string(), &[], &script)
    };
    run(false, result("Booked.", false)).assert_stopped("`one`: its call did not fail");
    run(true, result("Full.", true)).assert_stopped("answer | Full.");
    run(false, json!("die")).assert_stopped("`one`: the server died");
    assert!(model.bodies().is_empty());

    assert_eq!(run(true, result("Page 1.", false)).code, Some(0));
    assert_eq!(run(false, error(-32602, "Too many")).code, Some(0));
    let bodies = model.bodies();
    let shown = |at: usize| bodies[at]["messages"][2]["content"].as_str().unwrap();
    assert_eq!(shown(0), "Page 1.");
    assert_has(shown(1), "Too many (JSON-RPC -32602)");
}

#[test]
fn two_tools_with_one_name_in_the_chat_api_are_refused() {
    let mut script = server();
    script["tools"] = json!([listed("book"), listed("a.b"), listed("a_b")]);
    let run = ScriptedModel::with(vec![says("No.")]).eval(TYPED, &[], &script);
    run.assert_stopped("`a.b` and `a_b` would have one name");
}

#[test]
fn the_manuals_sample_runs() {
    let page = include_str!("../../../../docs/command.md");
    let sample = page.split("```jsonc\n").nth(1).unwrap();
    let model = ScriptedModel::with(vec![says("No.")]);
    let mut command = model.command(sample.split("```").next().unwrap(), &["--threshold=0"]);
    let run = crate::programs::Run::of(command.args(["--", super::SERVERS, "staged", "tour"]));
    assert_eq!((run.code, model.bodies().len()), (Some(0), 2), "{run:#?}");
}
