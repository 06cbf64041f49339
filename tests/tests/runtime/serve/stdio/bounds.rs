//! Requests that must wait, and a process that ends when its client has gone.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use toolfix_tests::response::{failure_code, text};
use toolfix_tests::wire::{Client, Era};

use crate::programs::{FIXTURE, assert_still_serves, start_fixture};

async fn start_endless_call(client: &mut Client) -> u64 {
    client
        .start_call("sleep", json!({ "millis": u32::MAX }))
        .await
}

#[tokio::test]
async fn a_request_waits_its_turn_while_pings_and_cancellations_go_ahead() {
    for limit in ["running_requests=1", "running_bytes=1"] {
        let mut client = Client::start(FIXTURE, &[limit], Era::Legacy).await;
        let running = start_endless_call(&mut client).await;
        let withdrawn = client.start_call("echo", json!({})).await;
        let waiting = client.start_call("echo", json!({})).await;
        for _ in 0..10 {
            client.request("ping", json!({})).await;
        }
        client.cancel(withdrawn).await;
        client.cancel(running).await;
        assert_eq!(client.read().await["id"], waiting, "{limit}");
        assert_eq!(client.close().await.messages, [] as [Value; 0]);
    }
}

#[tokio::test]
async fn a_cancellation_is_read_behind_a_full_queue() {
    let limits = ["running_requests=1", "waiting_bytes=0", "stall_millis=10"];
    for era in Era::BOTH {
        let mut client = Client::start(FIXTURE, &limits, era).await;
        let running = start_endless_call(&mut client).await;
        let waiting = client.start_call("echo", json!({})).await;
        let refusal = client.call("echo", json!({})).await;
        assert_eq!(
            refusal["error"]["message"],
            "Too many requests are waiting; nothing was done. Send this one again later"
        );
        client.cancel(running).await;
        assert_eq!(client.read().await["id"], waiting);
    }
}

#[tokio::test]
async fn a_request_whose_turn_does_not_come_is_refused_and_never_runs() {
    for era in Era::BOTH {
        let limits = ["running_requests=1", "queue_millis=50"];
        let mut client = Client::start(FIXTURE, &limits, era).await;
        let running = start_endless_call(&mut client).await;
        for _ in 0..3 {
            let refusal = client.call("scarce", json!({})).await;
            let message = refusal["error"]["message"].as_str().unwrap();
            assert!(message.contains("nothing was done"), "{refusal}");
        }
        client.cancel(running).await;
        assert_eq!(
            client.call("scarce", json!({})).await["result"]["isError"],
            false
        );
    }
}

#[tokio::test]
async fn the_refusals_of_one_overload_are_one_line_in_the_log() {
    let options = [
        "running_requests=1",
        "waiting_bytes=0",
        "stall_millis=10",
        "log",
    ];
    let mut client = Client::start(FIXTURE, &options, Era::Modern).await;
    let running = start_endless_call(&mut client).await;
    client.start_call("echo", json!({})).await;
    let mut incidents = BTreeSet::new();
    for _ in 0..5 {
        let refusal = client.call("echo", json!({})).await;
        let incident = refusal["error"]["data"]["incident"].as_str().unwrap();
        incidents.insert(incident.to_owned());
    }
    client.cancel(running).await;
    let log = client.close().await.stderr;
    // On a slow machine, the first incident may grow old on the way.
    assert!(incidents.len() <= 2, "{incidents:?}");
    assert_eq!(log.matches("request not served").count(), incidents.len());
    assert!(incidents.iter().all(|id| log.contains(id)), "{log}");
}

#[tokio::test]
async fn slow_calls_hold_up_no_other() {
    let mut client = start_fixture(Era::Modern).await;
    for _ in 0..300 {
        start_endless_call(&mut client).await;
    }
    assert_still_serves(&mut client).await;
}

#[tokio::test]
async fn a_client_that_does_not_read_is_made_to_wait_and_loses_nothing() {
    let limits = [
        "unsent_bytes=10000",
        "waiting_bytes=100000",
        "queue_millis=1",
    ];
    let mut client = Client::start(FIXTURE, &limits, Era::Modern).await;
    let mut owed = BTreeSet::new();
    // A line this short is written whole or not at all. A slow machine only ends the loop sooner.
    let patience = Duration::from_millis(300);
    while let Ok(id) = tokio::time::timeout(patience, client.start_call("echo", json!({}))).await {
        owed.insert(id);
        assert!(owed.len() < 20_000, "the server never stopped reading");
    }
    for answer in client.close().await.messages {
        assert_eq!(answer["result"]["isError"], false, "{answer}");
        assert!(owed.remove(&answer["id"].as_u64().unwrap()));
    }
    assert_eq!(owed, BTreeSet::new());
}

#[tokio::test]
async fn an_id_that_is_in_use_is_refused() {
    let mut client = start_fixture(Era::Legacy).await;
    let id = start_endless_call(&mut client).await;
    client
        .write(&json!({ "jsonrpc": "2.0", "id": id, "method": "tools/list" }))
        .await;
    let refusal = client.read().await;
    assert_eq!(refusal["id"], id);
    assert_eq!(refusal["error"]["code"], -32600);
}

#[tokio::test]
async fn a_stuck_function_takes_one_of_the_threads_and_does_not_keep_the_process() {
    let mut client = Client::start(FIXTURE, &["blocking_threads=1"], Era::Modern).await;
    assert_eq!(text(&client.call("bridge", json!({})).await), "bridged");
    assert_eq!(
        failure_code(&client.call("stuck", json!({})).await),
        "timed_out"
    );
    let waiting = client.start_call("bridge", json!({})).await;
    // Large arguments are checked on a thread too, but not on one of these.
    let answer = client
        .call("echo", json!({ "text": "x".repeat(100_000) }))
        .await;
    assert_eq!(answer["result"]["isError"], false);
    client.cancel(waiting).await;
    assert_eq!(client.close().await.messages, [] as [Value; 0]);
}

#[cfg(unix)]
#[tokio::test]
async fn calls_are_cancelled_when_nobody_can_read_their_answers() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        start_endless_call(&mut client).await;
        assert_still_serves(&mut client).await;
        assert!(client.vanish().await.success());
    }
}
