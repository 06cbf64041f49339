//! A key that is sent twice, or half a character, is refused, however the transport reads the call.

use std::collections::BTreeMap;

use reqwest::Method;
use serde_json::{Value, json};
use toolfix::Reply;
use toolfix::prelude::*;
use toolfix_tests::web::{Web, serve};
use toolfix_tests::wire::{Client, Era};
use toolfix_tests::{failure, is_success, toolset};

use crate::programs::{SERVERS, start_fixture};

/// Take anything.
#[mcp_tool]
async fn take(
    _ids: Option<Vec<u32>>,
    _value: Option<Value>,
    #[arg(secret, alias = "keys")] _vault: Option<BTreeMap<String, u8>>,
) {
}

/// A call whose arguments are this very text.
fn call(era: Era, tool: &str, arguments: &str) -> String {
    let params = json!({ "name": tool, "arguments": "HERE" });
    let message = era.request(7, "tools/call", params, &json!({}));
    message.to_string().replace(r#""HERE""#, arguments)
}

async fn post(url: &str, body: String) -> Reply {
    let client = Web::new(url, Era::Modern)
        .with("content-type", "application/json")
        .with("mcp-method", "tools/call")
        .with("mcp-name", "take");
    let response = client.bare(Method::POST).body(body).send().await.unwrap();
    Reply::from_response(&response.json().await.unwrap()).unwrap()
}

#[tokio::test]
async fn it_is_refused_at_any_depth_and_any_size() {
    let url = serve(Server::new("twice", "0", toolset(tools![take]))).await;
    let large = format!(
        r#"{{"ids":[1],"value":"{}","ids":null}}"#,
        "x".repeat(1 << 20)
    );
    let many: Vec<_> = (0..40).map(|n| format!(r#""k{}":1"#, n % 39)).collect();
    for (arguments, path) in [
        (r#"{"ids":[1],"ids":null}"#, "ids"),
        (r#"{"ids":[1],"ids":[1]}"#, "ids"),
        (r#"{"ids":[1],"\u0069ds":null}"#, "ids"),
        (r#"{"value":{"a":1,"b":2,"a":3}}"#, "value.a"),
        (r#"{"value":[0,[{"a":{"b":1,"b":1}}]]}"#, "value[1][0].a.b"),
        (r#"{"value":{"a":1,"a":1},"value":2}"#, "value"),
        (r#"{"vault":{"sesame":1,"sesame":2}}"#, "vault"),
        (r#"{"keys":{"sesame":1,"sesame":2}}"#, "keys"),
        (&format!("{{{}}}", many.join(",")), "k0"),
        (&large, "ids"),
    ] {
        let report = failure(post(&url, call(Era::Modern, "take", arguments)).await);
        assert_eq!(report.code(), Some("invalid_arguments"));
        let paths: Vec<_> = report.problems().iter().map(|it| it.path()).collect();
        assert_eq!(paths, [path]);
    }

    let apart = r#"{"value":[{"a":{"a":1},"value":"\"a\":1"},{"a":1}],"ids":[1,1]}"#;
    assert!(is_success(
        &post(&url, call(Era::Modern, "take", apart)).await
    ));
}

#[tokio::test]
async fn a_call_with_two_sets_of_arguments_does_not_run() {
    let url = serve(Server::new("twice", "0", toolset(tools![take]))).await;
    for second in ["{}", "null"] {
        let both = format!(r#"{{"ids":[1]}},"arguments":{second}"#);
        let reply = post(&url, call(Era::Modern, "take", &both)).await;
        assert!(matches!(reply, Reply::ProtocolError(_)), "{reply:?}");
    }
}

#[tokio::test]
async fn it_is_refused_on_stdio_by_a_server_and_by_a_mount() {
    for era in Era::BOTH {
        let mut mount = Client::start(SERVERS, &["long", "mounted"], era).await;
        let listed = mount.request("tools/list", json!({})).await;
        let mounted_tool = listed["result"]["tools"][0]["name"].as_str().unwrap();
        for (mut client, tool) in [(start_fixture(era).await, "echo"), (mount, mounted_tool)] {
            let line = call(era, tool, r#"{"seats":2,"seats":null}"#);
            client.write_line(&line).await;
            let report = failure(Reply::from_response(&client.read().await).unwrap());
            assert_eq!(
                report.text().lines().nth(1),
                Some(
                    "- `seats` is sent more than once; it must be sent once, with the value that \
                     you mean."
                )
            );
        }
    }
}

#[tokio::test]
async fn half_a_surrogate_pair_is_a_problem_of_its_argument() {
    let url = serve(Server::new("twice", "0", toolset(tools![take]))).await;
    let large = format!(r#"{{"value":["{}","\ud83d"]}}"#, "x".repeat(1 << 20));
    for (arguments, path) in [
        (r#"{"value":"smile \ud83d"}"#, "value"),
        (
            r#"{"ids":[1],"value":["\ufffd",{"a":"\uDE00\ud83d\n"}]}"#,
            "value[1].a",
        ),
        (r#"{"value":"\ud83d\ud83d\ude00"}"#, "value"),
        (r#"{"value":{"\ud83d":1}}"#, "value"),
        (r#"{"\ud83d":1}"#, ""),
        (r#"{"vault":{"sesame":"\ud83d"}}"#, "vault"),
        (&large, "value[1]"),
    ] {
        let report = failure(post(&url, call(Era::Modern, "take", arguments)).await);
        let paths: Vec<_> = report.problems().iter().map(|it| it.path()).collect();
        assert_eq!(paths, [path]);
        assert!(report.text().contains("whole characters"), "{report:?}");
    }
    let whole = r#"{"value":["\ud83d\ude00","\\ud83d"]}"#;
    assert!(is_success(
        &post(&url, call(Era::Modern, "take", whole)).await
    ));

    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        client
            .write_line(&call(era, "echo", r#"{"text":"\ud83d"}"#))
            .await;
        let report = failure(Reply::from_response(&client.read().await).unwrap());
        assert_eq!(report.problems()[0].path(), "text");
    }
}
