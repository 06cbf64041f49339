//! Handles and rate limits in a real `redis-server`, which each test starts on loopback.

mod connection;
mod local_rate_limits;
mod prefix;
mod refusals;
pub mod store;
mod tls;
mod values;

use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;
use toolfix::prelude::*;
use toolfix::{Redis, Reply};
use toolfix_tests::response::code_and_text;
use toolfix_tests::wire::{Client, Era};

use self::store::Store;
use crate::programs::FIXTURE;

#[tokio::test]
#[ignore = "needs redis-server"]
async fn two_processes_share_handles_and_limits_and_lose_no_update() {
    let store = Store::start();
    let [mut one, mut other] = store.replicas().await;
    let id = one.call("start", json!({})).await["result"]["content"][0]["text"].take();
    let bump_often = async |mut client: Client| {
        for _ in 0..200 {
            client
                .send(
                    "tools/call",
                    json!({ "name": "bump", "arguments": { "id": id } }),
                )
                .await;
        }
        client
            .close()
            .await
            .messages
            .iter()
            .map(|answer| {
                answer["result"]["structuredContent"]["result"]
                    .as_u64()
                    .unwrap()
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(
        one.call("scarce", json!({})).await["result"]["isError"],
        false
    );
    assert_eq!(
        other.call("scarce", json!({})).await["result"]["isError"],
        false
    );
    let refused = one.call("scarce", json!({})).await;
    assert_eq!(code_and_text(&refused).0, "rate_limited");
    assert!(
        (1_500_000..=1_800_000).contains(
            &refused["result"]["_meta"]["toolfix/failure"]["retryAfterMs"]
                .as_u64()
                .unwrap()
        ),
        "{refused}"
    );

    let mut guest = Client::start(FIXTURE, &[&store.url(), "guest"], Era::Modern).await;
    assert_eq!(
        code_and_text(&guest.call("bump", json!({ "id": id })).await).0,
        "unknown_handle"
    );
    assert_eq!(
        guest.call("scarce", json!({})).await["result"]["isError"],
        false
    );

    let (ones, others) = tokio::join!(bump_often(one), bump_often(other));
    let mut tallies = [ones, others].concat();
    tallies.sort_unstable();
    assert_eq!(tallies, (1..=400).collect::<Vec<_>>());
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn an_outage_is_upstream_shows_no_address_and_ends_with_the_restart() {
    let mut store = Store::start();
    let [mut busy, mut idle] = store.replicas().await;
    let id = idle.call("start", json!({})).await["result"]["content"][0]["text"].take();
    busy.call("bump", json!({ "id": id })).await;
    store.command(&["SAVE"]);
    store.stop();
    let answer = busy.call("bump", json!({ "id": id })).await;
    let text = "The server's store is not answering.\nFix: keep the same arguments. Then call `bump` again in 5 seconds.";
    assert_eq!(code_and_text(&answer), ("store_unavailable", text));
    assert!(
        answer["result"]["_meta"]["toolfix/failure"]["kind"] == "upstream"
            && !answer.to_string().contains("127.0.0.1")
    );
    store.resume();
    for (client, tally) in [(&mut busy, 2), (&mut idle, 3)] {
        assert_eq!(
            client.call("bump", json!({ "id": id })).await["result"]["structuredContent"]["result"],
            tally
        );
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn capacity_lifetime_and_removal_hold_as_in_memory() {
    let (store, owner) = (Store::start(), Caller::new("a"));
    let (handles, brief) = (
        store.handles().capacity(2),
        store
            .handles()
            .capacity(2)
            .lifetime(Duration::from_millis(1)),
    );
    let expired = brief.create(&owner, vec![0]).await.unwrap();
    tokio::time::sleep(Duration::from_millis(20)).await;
    assert!(
        handles
            .get(&owner, &expired)
            .await
            .unwrap_err()
            .is_unknown()
    );
    let (first, _second) = (
        handles.create(&owner, vec![1]).await.unwrap(),
        handles.create(&owner, vec![2]).await.unwrap(),
    );
    assert!(
        handles
            .create(&owner, vec![3])
            .await
            .unwrap_err()
            .to_string()
            .contains("full")
    );
    assert!(
        handles
            .remove(&Caller::new("b"), &first)
            .await
            .unwrap_err()
            .is_unknown()
    );
    assert_eq!(handles.remove(&owner, &first).await.unwrap(), [1]);
    assert!(
        handles
            .remove(&owner, &first)
            .await
            .unwrap_err()
            .is_unknown()
    );
    handles.create(&owner, vec![3]).await.unwrap();
}

/// These are the bytes of format 1. Every later release must open them.
#[tokio::test]
#[ignore = "needs redis-server"]
async fn format_1_opens_and_a_later_format_is_left_alone() {
    let (store, owner, id) = (
        Store::start(),
        Caller::new("a"),
        "0123456789abcdef0123456789abcdef",
    );
    let key = format!("toolfix:handles:lists:{id}");
    store.command(&[
        "HSET", &key, "format", "1", "owner", "id:a", "revision", "4", "value", "[1,2]",
    ]);
    store
        .handles()
        .update(&owner, id, |list| list.push(3))
        .await
        .unwrap();
    assert_eq!(
        store.command(&["HMGET", &key, "format", "owner", "revision", "value"]),
        "1\nid:a\n5\n[1,2,3]"
    );
    store.command(&["HSET", &key, "format", "2"]);
    assert!(
        store
            .handles()
            .remove(&owner, id)
            .await
            .unwrap_err()
            .to_string()
            .contains(r#"format "2""#)
    );
    assert_eq!(store.command(&["HGET", &key, "value"]), "[1,2,3]");
}

/// A listener that never answers, so this needs no Redis.
#[tokio::test]
async fn a_store_that_hangs_fails_in_bounded_time() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let redis = Redis::open(&format!("redis://{}", silent.local_addr().unwrap()))
        .unwrap()
        .timeout(Duration::from_millis(50));
    let handles = Handles::<u8>::new("open").redis(&redis, "bytes");
    let open = move |_, cx: ToolContext| {
        let handles = handles.clone();
        async move { handles.create(cx.caller(), 1).await }
    };
    let toolset = Toolset::builder()
        .tool(Tool::dynamic("open", "Open.", json!({ "type": "object" }), open).unwrap())
        .build()
        .unwrap();
    assert!(
        matches!(toolset.call("open", json!({})).await, Reply::Failure(report) if report.code() == Some("store_unavailable"))
    );
    assert!(
        !Redis::open("http://user:hunter2@host")
            .unwrap_err()
            .to_string()
            .contains("hunter2")
    );
}
