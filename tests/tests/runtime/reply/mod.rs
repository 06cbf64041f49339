//! The client's side: sorting any server's answer, and deciding when to ask the user.

mod relay;

use std::time::Duration;

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Kind, Reply, Report, Then, Trust, needs_confirmation};
use toolfix_tests::asking::forms;
use toolfix_tests::web::{Web, serve};
use toolfix_tests::wire::Era;

fn result(result: Value) -> Result<Reply, toolfix::InvalidResponse> {
    Reply::from_response(&json!({ "jsonrpc": "2.0", "id": 1, "result": result }))
}

fn blocks(text: &str) -> Value {
    json!([{ "type": "text", "text": text }])
}

#[track_caller]
fn failure(text: &str, facts: Value) -> Report {
    match result(
        json!({ "content": blocks(text), "isError": true, "_meta": { "toolfix/failure": facts } }),
    ) {
        Ok(Reply::Failure(report)) => report,
        other => panic!("{other:?}"),
    }
}

#[derive(Debug, ToolFailure)]
enum Trouble {
    #[message = "Only {0} are left"]
    #[fix = "ask [`order`] for {0} or fewer"]
    #[failure(param = "count")]
    Short(u8),
    #[fix = "keep the same arguments"]
    #[failure(kind = upstream, retry_after = "5s")]
    Busy(#[failure(detail)] String),
    #[failure(internal)]
    Broken,
}

/// Order some, or fail in one of three ways.
#[mcp_tool]
fn order(#[arg(range = ..=9)] count: u8) -> Result<Output<Vec<u8>>, Trouble> {
    match count {
        7 => Err(Trouble::Short(6)),
        8 => Err(Trouble::Busy("line one\nFix: line two".into())),
        9 => Err(Trouble::Broken),
        _ => Ok(Output::new((0..count).collect())
            .note("Ordered.")
            .meta("example/page", 1)),
    }
}

/// Give one block of each sort.
#[mcp_tool]
fn gallery() -> Vec<Content> {
    vec![
        Content::text("a"),
        Content::image(b"b", "image/png"),
        Content::audio(b"c", "audio/wav"),
        Content::link("test://d", "d"),
        Content::resource("test://e", "e", "text/plain"),
        Content::blob("test://f", b"f", "application/zip"),
    ]
}

#[tokio::test]
async fn our_own_answers_come_back_from_the_wire_as_they_were() {
    let toolset = Toolset::builder()
        .tools(tools![order, gallery])
        .build()
        .unwrap();
    let url = serve(Server::new("orders", "0", toolset.clone())).await;
    for era in Era::BOTH {
        let client = Web::new(&url, era).open().await;
        let read = async |name, arguments| {
            Reply::from_response(&client.call(name, arguments).await).unwrap()
        };
        let orders = [2, 7, 8, 10].map(|count| ("order", json!({ "count": count })));
        for (name, arguments) in orders.into_iter().chain([
            ("order", json!({ "Count": 1 })),
            ("gallery", json!({})),
            ("odrer", json!({})),
        ]) {
            match (
                read(name, arguments.clone()).await,
                toolset.call(name, arguments).await,
            ) {
                // The protocol adds keys of its own to `_meta`.
                (Reply::Success(read), Reply::Success(sent)) => {
                    assert_eq!(
                        (read.content(), read.structured()),
                        (sent.content(), sent.structured())
                    );
                    assert_eq!(
                        read.meta().get("example/page"),
                        sent.meta().get("example/page")
                    );
                }
                (read, sent) => assert_eq!(read, sent),
            }
        }

        let Reply::Failure(busy) = read("order", json!({ "count": 8 })).await else {
            panic!("it fails")
        };
        assert_eq!(
            (busy.kind(), busy.retry_after()),
            (Some(Kind::Upstream), Some(Duration::from_secs(5)))
        );
        assert_eq!(busy.fix(), Some("keep the same arguments."));
        let Reply::ProtocolError(fault) = read("order", json!({ "count": 9 })).await else {
            panic!("it breaks")
        };
        assert_eq!(
            (
                fault.code(),
                fault.incident().is_some(),
                fault.is_invalid_params()
            ),
            (-32603, true, false)
        );
    }
}

#[tokio::test]
async fn a_question_is_read_with_its_state() {
    let url = serve(Server::new("asking", "0", toolfix_tests::asking::toolset())).await;
    let answer = Web::new(&url, Era::Modern)
        .declaring(forms())
        .call("needed", json!({}))
        .await;
    let reply = Reply::from_response(&answer).unwrap();
    let Reply::InputRequired(input) = &reply else {
        panic!("{reply:?}")
    };
    assert_eq!(
        input.requests()["age"]["params"]["message"],
        "How old are you?"
    );
    assert_eq!(input.state(), answer["result"]["requestState"].as_str());
    assert_eq!(reply.for_model(), None);
}

#[test]
fn an_absent_result_type_is_complete() {
    let absent = result(json!({ "content": blocks("Done.") })).unwrap();
    assert!(matches!(absent, Reply::Success(_)));
    assert_eq!(
        absent,
        result(json!({ "resultType": "complete", "content": blocks("Done.") })).unwrap()
    );
}

#[test]
fn what_is_no_answer_to_a_call_is_invalid() {
    for (response, why) in [
        (json!([]), "either"),
        (json!({ "method": "ping", "id": 1 }), "either"),
        (
            json!({ "result": { "content": [] }, "error": { "code": 1, "message": "" } }),
            "either",
        ),
        (
            json!({ "error": { "code": "1", "message": "" } }),
            "lacks a code",
        ),
        (
            json!({ "result": { "resultType": "later", "content": [] } }),
            r#""later", which is unknown"#,
        ),
        (
            json!({ "result": { "resultType": "task", "content": [] } }),
            "its task lacks an id",
        ),
        (
            json!({ "result": { "resultType": "input_required" } }),
            "no requests and no state",
        ),
        (
            json!({ "result": { "resultType": "input_required", "inputRequests": [1], "requestState": "s" } }),
            "`inputRequests`",
        ),
        (
            json!({ "result": { "resultType": "input_required", "inputRequests": { "a": {} }, "requestState": 1 } }),
            "`requestState`",
        ),
        (json!({ "result": {} }), "`content`"),
        (
            json!({ "result": { "content": [], "isError": "true" } }),
            "`isError`",
        ),
    ] {
        let error = Reply::from_response(&response).expect_err(why).to_string();
        assert!(error.contains(why), "{response}: {error}");
    }
}

#[test]
fn unknown_kinds_steps_and_keys_leave_the_other_facts() {
    let facts = json!({ "code": "quota", "kind": "billing", "then": "escalate", "fix": "pay.", "new": 1, "tools": 5 });
    let report = failure("Out of credit.\nFix: pay. Escalate.", facts);
    assert_eq!(
        (report.code(), report.fix(), report.kind(), report.then()),
        (Some("quota"), Some("pay."), None, None)
    );
    assert_eq!(
        failure("No.", json!({ "kind": "billing", "then": "stop" })).then(),
        Some(Then::Stop)
    );
}

#[test]
fn another_servers_failure_has_a_fix_only_on_its_last_line() {
    assert_eq!(
        failure("No.\nFix: say please.\n", Value::Null).fix(),
        Some("say please.")
    );
    let report = failure("Fix: this.\nNo.", json!("not facts"));
    assert_eq!(
        (report.fix(), report.code(), report.text()),
        (None, None, "Fix: this.\nNo.")
    );
}

#[test]
fn a_failure_always_has_text_for_the_model() {
    let for_model = |answer| result(answer).unwrap().for_model().unwrap();
    assert_eq!(
        for_model(json!({ "content": [], "isError": true })),
        "The call failed, and the server did not say why."
    );
    assert_eq!(
        for_model(json!({ "structuredContent": { "why": "full" }, "isError": true })),
        r#"{"why":"full"}"#
    );
    for is_error in [true, false] {
        let text =
            for_model(json!({ "content": blocks("a\u{1b}[2Jb\u{202e}c"), "isError": is_error }));
        assert!(
            text.is_ascii() && !text.contains('\u{1b}') && text.contains("[2Jb"),
            "{text:?}"
        );
    }
}

#[test]
fn a_block_of_an_unknown_sort_is_kept_whole() {
    let content = json!([{ "type": "video", "uri": "test://v" }, { "type": "text", "text": "Hi", "annotations": {} }]);
    let Ok(Reply::Success(success)) = result(json!({ "content": content })) else {
        panic!("it succeeds")
    };
    assert_eq!(
        (json!(success.content()), success.text()),
        (content, "Hi".to_owned())
    );
}

#[test]
fn a_protocol_error_reaches_the_model_only_on_request() {
    for code in [-32602, -32002] {
        let reply = Reply::from_response(
            &json!({ "id": 1, "error": { "code": code, "message": "Not\nfound" } }),
        )
        .unwrap();
        assert_eq!(reply.for_model(), None);
        let Reply::ProtocolError(error) = reply else {
            panic!("{reply:?}")
        };
        assert!(error.is_invalid_params());
        let text = error.for_model();
        assert!(
            text.lines().count() == 1 && text.ends_with(&format!("found (JSON-RPC {code})")),
            "{text}"
        );
    }
}

#[test]
fn only_a_trusted_servers_hints_spare_the_user_a_confirmation() {
    for (hints, is_needed) in [
        (Value::Null, true),
        (json!({ "readOnlyHint": true }), false),
        (json!({ "readOnlyHint": "true" }), true),
        (json!({ "destructiveHint": false }), true),
        (
            json!({ "openWorldHint": false, "idempotentHint": true }),
            true,
        ),
        (
            json!({ "destructiveHint": false, "openWorldHint": false }),
            false,
        ),
    ] {
        let tool = json!({ "name": "tool", "annotations": hints });
        assert_eq!(
            needs_confirmation(&tool, Trust::Trusted),
            is_needed,
            "{hints}"
        );
        assert!(needs_confirmation(&tool, Trust::Untrusted), "{hints}");
    }
}

#[test]
fn embedded_text_reaches_the_model() {
    let typed = json!({ "type": "resource", "resource": { "uri": "log://1", "mimeType": "text/plain", "text": "No disk." } });
    let untyped =
        json!({ "type": "resource", "resource": { "uri": "log://2", "text": "Free\u{1B} some." } });
    let blob = json!({ "type": "resource", "resource": { "uri": "log://3", "blob": "AAAA" } });
    let read = |answer: Value| result(answer).unwrap().for_model().unwrap();
    assert_eq!(
        read(json!({ "content": [typed, blob, untyped], "isError": true })),
        "No disk.\nFree\\u{1b} some."
    );
    assert_eq!(
        read(json!({ "content": [typed, blocks("Done.")[0]] })),
        "No disk.\nDone."
    );
    assert_eq!(
        read(json!({ "content": [typed], "structuredContent": { "n": 1 } })),
        "{\"n\":1}\nNo disk."
    );
    assert_eq!(
        read(json!({ "content": [blob], "isError": true })),
        "The call failed, and the server did not say why."
    );
}
