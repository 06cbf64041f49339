//! `list_changed` under both handshakes, and a mount on our stdio transport.

use serde_json::{Value, json};
use tokio::sync::oneshot;
use toolfix::LiveToolset;
use toolfix::prelude::*;
use toolfix_tests::response::{failure_code, names, text};
use toolfix_tests::web::{Exchange, Web, eventually, listen, serve, with_users};
use toolfix_tests::wire::{Client, Era};
use toolfix_tests::{assert_has, dynamic, toolset};

use crate::programs::SERVERS;

const CHANGED: &str = "notifications/tools/list_changed";

fn subscription() -> Value {
    json!({ "notifications": { "toolsListChanged": true } })
}

/// The server takes one call at a time, so this also shows that a subscription is no call.
#[tokio::test]
async fn on_stdio_a_client_is_told_of_a_real_change_and_does_not_hold_up_the_exit() {
    for era in Era::BOTH {
        for arguments in [&["long"][..], &["long", "mounted"]] {
            let mut client = Client::start(SERVERS, arguments, era).await;
            if era == Era::Modern {
                client.send("subscriptions/listen", subscription()).await;
                assert_eq!(
                    client.read().await["params"]["notifications"],
                    subscription()["notifications"]
                );
            }
            client.call("describe", json!({ "as": "first" })).await;
            client
                .start_call("describe", json!({ "as": "second" }))
                .await;
            let messages = [client.read().await, client.read().await];
            assert_eq!(
                messages
                    .iter()
                    .filter(|message| message["method"] == CHANGED)
                    .count(),
                1
            );
            assert_has(
                &client.request("tools/list", json!({})).await.to_string(),
                "second",
            );

            let rest = client.close().await.messages;
            let results =
                Vec::from_iter(rest.iter().map(|message| &message["result"]["resultType"]));
            assert_eq!(
                results,
                vec!["complete"; usize::from(era == Era::Modern)],
                "{rest:?}"
            );
        }
    }
}

async fn subscribe(url: &str, era: Era, user: &str) -> (Web, Exchange) {
    let client = Web::new(url, era).user(user).open().await;
    if era == Era::Legacy {
        client.list().await;
        let stream = client.notifications().await;
        return (client, stream);
    }
    let mut stream = client.send("subscriptions/listen", subscription()).await;
    assert_eq!(
        stream.read().await["method"],
        "notifications/subscriptions/acknowledged"
    );
    (client, stream)
}

#[tokio::test]
async fn over_http_only_a_caller_whose_own_list_has_changed_is_told() {
    for era in Era::BOTH {
        let tool = |name| dynamic(name, json!({}));
        // Any one request takes all the room, unless it is a subscription.
        let first = Toolset::builder()
            .tool(tool("read"))
            .limits(toolfix::Limits::default().running_bytes(1));
        let live = LiveToolset::new(first.build().unwrap());
        let (listener, url) = listen().await;
        let (stop, stopped) = oneshot::channel::<()>();
        let server = with_users(Server::live("live", "0", live.clone()));
        let serving =
            tokio::spawn(server.serve_http_until(listener, async { drop(stopped.await) }));
        let (ann, mut for_ann) = subscribe(&url, era, "ann").await;
        let (bob, mut for_bob) = subscribe(&url, era, "bob").await;

        live.replace(toolset([tool("read"), tool("purge").scope("admin")]));
        assert_eq!(for_ann.read().await["method"], CHANGED);
        assert_eq!(names(&ann.list().await), ["read", "purge"]);
        assert_eq!(names(&bob.list().await), ["read"]);

        drop(stop);
        while let Some(message) = for_bob.next().await {
            assert_ne!(message["method"], CHANGED);
        }
        eventually(serving).await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn a_fixed_toolset_advertises_no_changes_and_no_tasks() {
    let server = Server::new("fixed", "1", toolset([]))
        .title("Fixed")
        .website("https://example.com")
        .icon(toolfix::Icon::new("https://example.com/a.png").sizes(["any"]));
    let url = serve(server).await;
    let opened = Web::new(&url, Era::Legacy).knock().await.read().await;
    assert_eq!(
        opened["result"]["serverInfo"],
        json!({
            "name": "fixed", "version": "1", "title": "Fixed", "websiteUrl": "https://example.com",
            "icons": [{ "src": "https://example.com/a.png", "sizes": ["any"] }],
        })
    );
    let modern = Web::new(&url, Era::Modern);
    assert_eq!(
        modern.knock().await.read().await["result"]["capabilities"],
        json!({ "tools": {} })
    );
    assert_eq!(
        modern
            .send("subscriptions/listen", subscription())
            .await
            .read()
            .await["params"]["notifications"],
        json!({})
    );
}

#[tokio::test]
async fn the_host_of_a_mount_gets_the_guard_on_stdout_the_bounds_and_its_whole_arguments() {
    let mut client = Client::start(SERVERS, &["long", "mounted"], Era::Legacy).await;
    for length in [10, 100_000] {
        let arguments = json!({ "text": "x".repeat(length) });
        let expected = arguments.to_string().len().to_string();
        assert_eq!(text(&client.call("measure", arguments).await), expected);
    }
    let too_deep = (0..70).fold(json!({}), |inner, _| json!({ "a": inner }));
    let too_deep = json!({ "deep": too_deep, "padding": "x".repeat(20_000) });
    assert_eq!(
        client.call("measure", too_deep.clone()).await["error"]["code"],
        -32602
    );
    assert_eq!(
        failure_code(&client.call("runs", too_deep).await),
        "arguments_too_large"
    );
    assert_has(&client.close().await.stderr, "printed by the host");
}

#[tokio::test]
async fn a_panic_in_the_host_of_a_mount_is_answered_and_the_server_still_ends() {
    let mut client = Client::start(SERVERS, &["long", "mounted"], Era::Legacy).await;
    let answer = client.call("break_the_host", json!({})).await;
    assert_eq!(answer["error"]["code"], -32603);
    assert!(!answer.to_string().contains("a bug in the host"));
    assert_has(&client.close().await.stderr, "a bug in the host");
}
