//! Requests are measured before they are parsed, on both transports.

use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Notify;
use toolfix::Limits;
use toolfix::prelude::*;
use toolfix_tests::response::{code_and_text, failure_code, text};
use toolfix_tests::web::{Web, eventually, serve};
use toolfix_tests::wire::{Client, Era};

use crate::programs::{FIXTURE, start_fixture};

/// Take anything.
#[mcp_tool]
async fn take(#[arg(default)] value: Value) -> String {
    value.to_string().len().to_string()
}

/// Work once an hour.
#[mcp_tool(rate_limit = "1/h")]
async fn scarce() {}

/// Work for administrators.
#[mcp_tool(scope = "admin")]
async fn admin() {}

fn toolset(limits: Limits) -> Toolset {
    let tools = tools![take, scarce, admin];
    Toolset::builder()
        .tools(tools)
        .limits(limits)
        .build()
        .unwrap()
}

async fn open(toolset: Toolset, era: Era) -> Web {
    let url = serve(Server::new("measuring", "0", toolset)).await;
    Web::new(&url, era).open().await
}

/// Deeper than serde_json parses.
fn very_deep() -> Value {
    json!({ "value": (0..200).fold(json!(1), |inner, _| json!([inner])) })
}

#[tokio::test]
async fn access_and_rate_come_before_size_on_stdio() {
    for era in Era::BOTH {
        let mut client = Client::start(FIXTURE, &["guest"], era).await;
        assert_eq!(
            client.call("admin", very_deep()).await["error"]["message"],
            "Unknown tool: admin"
        );
        for code in ["arguments_too_large", "arguments_too_large", "rate_limited"] {
            assert_eq!(
                failure_code(&client.call("scarce", very_deep()).await),
                code
            );
        }
    }
}

#[tokio::test]
async fn access_and_rate_come_before_size_over_http() {
    for era in Era::BOTH {
        let client = open(toolset(Limits::default()), era).await;
        assert_eq!(
            client.call("admin", very_deep()).await["error"]["message"],
            "Unknown tool: admin"
        );
        for code in ["arguments_too_large", "rate_limited"] {
            assert_eq!(
                failure_code(&client.call("scarce", very_deep()).await),
                code
            );
        }
    }
}

#[tokio::test]
async fn a_transport_draws_the_line_where_a_direct_call_does_and_in_the_same_words() {
    let toolset = toolset(Limits::default().argument_bytes(20_000).argument_depth(3));
    let client = open(toolset.clone(), Era::Modern).await;
    let room = 20_000 - r#"{"value":""}"#.len();
    for (value, fits) in [
        (json!("\u{1}".repeat(room)), true),
        (json!("\u{1}".repeat(room + 1)), false),
        (json!("é".repeat(room / 2)), true),
        (json!("é".repeat(room / 2 + 1)), false),
        (json!(vec![1_000_000; 3000]), false),
        (json!([[1]]), true),
        (json!([[[1]]]), false),
    ] {
        let arguments = json!({ "value": value });
        let answer = client.call("take", arguments.clone()).await;
        match toolset.call("take", arguments).await {
            toolfix::Reply::Failure(report) => {
                assert!(!fits);
                assert_eq!(
                    code_and_text(&answer),
                    ("arguments_too_large", report.text())
                );
            }
            _ => {
                assert!(fits);
                assert_eq!(text(&answer), value.to_string().len().to_string());
            }
        }
    }
}

#[tokio::test]
async fn null_arguments_are_no_arguments() {
    for era in Era::BOTH {
        let answer = start_fixture(era).await.call("echo", Value::Null).await;
        assert_eq!(answer["result"]["structuredContent"]["seats"], 1);
        let client = open(toolset(Limits::default()), era).await;
        assert_eq!(text(&client.call("take", Value::Null).await), "4");
    }
}

#[tokio::test]
async fn large_arguments_are_repaired_refused_and_redacted_like_any_others() {
    let mut client = start_fixture(Era::Legacy).await;
    let pad = "x".repeat(50_000);
    let answer = client
        .call("echo", json!({ "seats": "2", "text": pad }))
        .await;
    assert_eq!(
        answer["result"]["structuredContent"],
        json!({ "seats": 2, "text": pad })
    );
    let answer = client
        .call("echo", json!({ "seats": 40, "text": pad }))
        .await;
    assert_eq!(failure_code(&answer), "invalid_arguments");
    let answer = client
        .call(
            "fail",
            json!({ "how": "upstream", "key": "sesame", "text": pad }),
        )
        .await;
    assert!(code_and_text(&answer).1.contains("for [secret]."));
    assert_eq!(
        client.call("echo", json!([pad])).await["error"]["code"],
        -32602
    );

    let params = format!(r#"{{"name":"echo","arguments":{{"text":"{pad}","seats":1e999}}}}"#);
    let line = format!(r#"{{"jsonrpc":"2.0","id":900,"method":"tools/call","params":{params}}}"#);
    client.write_line(&line).await;
    assert_eq!(client.read().await["error"]["code"], -32602);
}

#[tokio::test]
async fn only_large_arguments_are_checked_on_another_thread() {
    static CHECKED_ON: Mutex<Option<ThreadId>> = Mutex::new(None);

    fn note_the_thread(_: &Value) -> Result<(), Failure> {
        *CHECKED_ON.lock().unwrap() = Some(thread::current().id());
        Ok(())
    }

    /// Have an argument checked.
    #[mcp_tool]
    async fn checked(#[arg(check = note_the_thread)] _value: Value) {}

    let toolset = Toolset::builder().tools(tools![checked]).build().unwrap();
    let client = open(toolset, Era::Modern).await;
    for (bytes, is_here) in [(100, true), (100_000, false)] {
        client
            .call("checked", json!({ "value": "x".repeat(bytes) }))
            .await;
        let checked_on = CHECKED_ON.lock().unwrap().take().unwrap();
        assert_eq!(checked_on == thread::current().id(), is_here);
    }
}

#[tokio::test]
async fn a_body_over_a_limit_is_a_413_that_names_the_limit() {
    let limits = Limits::default()
        .message_bytes(64 << 10)
        .envelope_bytes(32 << 10);
    let client = open(toolset(limits), Era::Legacy).await;
    for (member, kib, message) in [
        ("arguments", 64, "The message is over the limit of 64 KiB"),
        (
            "_meta",
            32,
            "The message, apart from a call's arguments, is over the limit of 32 KiB",
        ),
    ] {
        let params = json!({ "name": "take", member: { "value": "x".repeat(kib << 10) } });
        let mut refused = client.send("tools/call", params).await;
        assert_eq!(refused.status(), 413);
        let error = json!({ "code": -32600, "message": message });
        assert_eq!(
            refused.read().await,
            json!({ "jsonrpc": "2.0", "id": 1, "error": error })
        );
    }
}

#[tokio::test]
async fn over_http_a_large_call_waits_for_room_and_a_small_one_does_not() {
    /// Hold a value until the call is cancelled.
    #[mcp_tool]
    async fn hold(_value: String, #[state] started: &Arc<Notify>) {
        started.notify_one();
        std::future::pending().await
    }

    let started = Arc::<Notify>::default();
    let toolset = Toolset::builder()
        .tools(tools![hold, take])
        .state(Arc::clone(&started))
        .limits(Limits::default().running_bytes(150_000));
    let client = open(toolset.build().unwrap(), Era::Legacy).await;
    let large = |name| json!({ "name": name, "arguments": { "value": "x".repeat(100_000) } });
    let _holding = client.send_as(2, "tools/call", large("hold")).await;
    eventually(started.notified()).await;

    let mut waiting = Box::pin(client.send_as(3, "tools/call", large("take")));
    assert!(
        tokio::time::timeout(Duration::from_millis(200), &mut waiting)
            .await
            .is_err()
    );
    assert_eq!(text(&client.call("take", json!({})).await), "4");
    client.cancel(2).await;
    assert_eq!(text(&waiting.await.read().await), "100002");
}

#[cfg(target_pointer_width = "64")]
#[tokio::test]
async fn a_plain_function_has_a_larger_stack_than_tokio_gives() {
    /// Use 6 MiB of stack.
    #[mcp_tool]
    fn deep() -> String {
        let mut frame = [0_u8; 6 << 20];
        std::hint::black_box(&mut frame).len().to_string()
    }

    let toolset = Toolset::builder().tools(tools![deep]).build().unwrap();
    let client = open(toolset, Era::Modern).await;
    assert_eq!(text(&client.call("deep", json!({})).await), "6291456");
}
