//! Access, cancellation, progress and clean output, as a client sees them.

use serde_json::json;
use toolfix_tests::response::code_and_text;
use toolfix_tests::wire::{Client, Era};

use crate::programs::{FIXTURE, start_fixture};

#[tokio::test]
async fn a_scope_hides_its_tool_and_makes_the_list_private() {
    for era in Era::BOTH {
        let (mut local, mut guest) = (
            start_fixture(era).await,
            Client::start(FIXTURE, &["guest"], era).await,
        );
        let call = json!({ "name": "admin", "_meta": { "example.com/trace": 7 } });
        assert_eq!(
            local.request("tools/call", call.clone()).await["result"]["content"][0]["text"],
            "None 7"
        );
        assert_eq!(
            guest.request("tools/call", call).await["error"],
            json!({ "code": -32602, "message": "Unknown tool: admin" })
        );
        for (client, sees_admin) in [(&mut local, true), (&mut guest, false)] {
            let list = client.request("tools/list", json!({})).await["result"].take();
            assert_eq!(
                list["tools"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|tool| tool["name"] == "admin"),
                sees_admin
            );
            assert_eq!(
                list["cacheScope"],
                if era == Era::Modern {
                    json!("private")
                } else {
                    json!(null)
                }
            );
        }
    }
}

#[tokio::test]
async fn calls_run_concurrently_and_progress_comes_before_the_answer() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        let waiting = client
            .send(
                "tools/call",
                json!({ "name": "wait", "_meta": { "progressToken": "p" } }),
            )
            .await;
        assert_eq!(
            client.read().await["params"],
            json!({ "progressToken": "p", "progress": 1.0, "total": 2.0, "message": "half way" })
        );
        let opening = client.send("tools/call", json!({ "name": "open" })).await;
        let mut messages = client.close().await.messages;
        messages.retain(|message| message["id"] != opening);
        assert_eq!(messages.len(), 2, "{messages:?}");
        assert_eq!(
            (&messages[0]["params"], &messages[1]["id"]),
            (
                &json!({ "progressToken": "p", "progress": 2.0 }),
                &json!(waiting)
            )
        );
    }
}

#[tokio::test]
async fn a_cancelled_call_stops_and_gets_no_answer() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        let waiting = client
            .send(
                "tools/call",
                json!({ "name": "wait", "_meta": { "progressToken": 1 } }),
            )
            .await;
        client.read().await;
        client.cancel(waiting).await;
        for tries in 0.. {
            assert!(tries < 10_000, "the tool was never dropped");
            if client.call("ended", json!({})).await["result"]["structuredContent"]["result"] == 1 {
                break;
            }
        }
        let hanging = client
            .send(
                "tools/call",
                json!({ "name": "sleep", "arguments": { "millis": u32::MAX } }),
            )
            .await;
        client.cancel(hanging).await;
        assert_eq!(client.close().await.messages, [] as [serde_json::Value; 0]);
    }
}

#[tokio::test]
async fn results_are_exact_failures_scrubbed_and_handles_kept() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        assert_eq!(
            client.call("echo", json!({ "text": "é\u{1b}[2J" })).await["result"]["structuredContent"]
                ["text"],
            "é\u{1b}[2J"
        );
        let answer = client
            .call("fail", json!({ "how": "upstream", "key": "sesame" }))
            .await;
        assert!(
            code_and_text(&answer)
                .1
                .starts_with("The service said: no route to [private host] for [secret].\n"),
            "{answer}"
        );
        let id = client.call("start", json!({})).await["result"]["content"][0]["text"].take();
        client.call("bump", json!({ "id": id })).await;
        assert_eq!(
            client.call("bump", json!({ "id": id })).await["result"]["structuredContent"]["result"],
            2
        );
    }
}
