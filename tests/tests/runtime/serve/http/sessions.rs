//! How many sessions older clients may have, and what those keep.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Semaphore;
use toolfix::prelude::*;
use toolfix_tests::asking;
use toolfix_tests::log::Log;
use toolfix_tests::response::text;
use toolfix_tests::web::{Web, serve, with_users};
use toolfix_tests::wire::Era;

/// Wait for the test to let a call through.
#[mcp_tool]
async fn gated(#[state] gate: &Arc<Semaphore>) -> &'static str {
    gate.acquire().await.unwrap().forget();
    "through"
}

fn server() -> (Server, Arc<Semaphore>) {
    let gate = Arc::new(Semaphore::new(0));
    let toolset = Toolset::builder()
        .tools(tools![gated])
        .state(Arc::clone(&gate));
    (Server::new("sessions", "0", toolset.build().unwrap()), gate)
}

fn gated_call() -> Value {
    json!({ "name": "gated" })
}

/// Uses the session, with no call that could still count as in flight.
async fn is_open(session: &Web) -> bool {
    let note = json!({ "jsonrpc": "2.0", "method": "notifications/roots/list_changed" });
    match session.post(&note).await.status() {
        202 => true,
        404 => false,
        other => panic!("the status is {other}"),
    }
}

#[tokio::test]
async fn the_id_in_the_log_does_not_open_a_session() {
    let log = Log::of_rmcp();
    let client = Web::new(&serve(server().0).await, Era::Legacy);
    let opened = client.knock().await;
    let own = opened.header("mcp-session-id").unwrap();
    assert!(is_open(&client.with("mcp-session-id", own)).await);

    let logged = &log.events("create new session")[0]["session_id"];
    assert!(!is_open(&client.with("mcp-session-id", logged.trim_matches('"'))).await);
    assert!(!format!("{:?} {:?}", log.all(), log.spans()).contains(own));
}

#[tokio::test]
async fn one_session_too_many_ends_the_idlest_of_that_caller() {
    let url = serve(with_users(server().0.max_sessions_per_caller(2))).await;
    let client = Web::new(&url, Era::Legacy);
    let bobs = client.user("bob").open().await;
    let oldest = client.user("ann").open().await;
    let idlest = client.user("ann").open().await;
    assert!(is_open(&oldest).await);
    let newest = client.user("ann").open().await;
    assert!(!is_open(&idlest).await);
    for session in [bobs, oldest, newest] {
        assert!(is_open(&session).await);
    }
}

#[tokio::test]
async fn a_session_with_a_call_in_flight_is_the_last_to_end() {
    let (server, gate) = server();
    let client = Web::new(
        &serve(with_users(server.max_sessions(2))).await,
        Era::Legacy,
    );
    let busy = client.user("ann").open().await;
    let mut call = busy.send("tools/call", gated_call()).await;
    let idle = client.user("bob").open().await;
    let stream = idle.bare(reqwest::Method::GET).send().await.unwrap();
    client.user("ann").open().await;
    assert!(!is_open(&idle).await);
    stream.bytes().await.expect("the stream is ended, not cut");
    gate.add_permits(1);
    assert_eq!(text(&call.read().await), "through");
}

#[tokio::test]
async fn a_session_that_listens_outlasts_one_that_has_fallen_silent() {
    let client = Web::new(&serve(server().0.max_sessions(2)).await, Era::Legacy);
    let listening = client.open().await;
    let _stream = listening.bare(reqwest::Method::GET).send().await.unwrap();
    let silent = client.open().await;
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(30)).await;
    tokio::time::resume();
    client.open().await;
    assert!(!is_open(&silent).await);
    assert!(is_open(&listening).await);
}

#[tokio::test]
async fn newcomers_at_the_cap_do_not_end_each_other() {
    for cap in [Server::max_sessions, Server::max_sessions_per_caller] {
        let client = Web::new(&serve(cap(server().0, 4)).await, Era::Legacy);
        let (mut streams, mut newcomers) = (Vec::new(), Vec::new());
        for _ in 0..4 {
            streams.push(client.open().await.notifications().await);
        }
        for _ in 0..4 {
            newcomers.push(client.open().await);
        }
        for newcomer in &newcomers {
            assert!(is_open(newcomer).await);
        }
    }
}

#[tokio::test]
async fn at_the_cap_on_all_sessions_the_caller_with_most_gives_way() {
    let url = serve(with_users(server().0.max_sessions(3))).await;
    let client = Web::new(&url, Era::Legacy);
    let bobs = client.user("bob").open().await;
    for _ in 0..5 {
        client.user("ann").open().await;
    }
    assert!(is_open(&bobs).await);
}

#[tokio::test]
async fn a_running_call_gets_an_error_when_its_session_is_ended() {
    let client = Web::new(&serve(server().0.max_sessions(1)).await, Era::Legacy);
    let mut call = client.open().await.send("tools/call", gated_call()).await;
    client.open().await;
    let answer = call.read().await;
    assert_eq!(answer["id"], 1);
    assert!(answer["error"].is_object(), "{answer}");
    assert_eq!(call.next().await, None);
}

#[tokio::test]
async fn an_answer_is_kept_until_it_has_been_delivered() {
    let (server, gate) = server();
    let url = serve(server.max_connections(1)).await;
    let client = Web::new(&url, Era::Legacy).with("connection", "close");
    let client = client.open().await;
    let first_event = client
        .send("tools/call", gated_call())
        .await
        .event_id()
        .await;
    // The server takes this connection only once it has seen the call's close.
    assert!(is_open(&client).await);
    gate.add_permits(1);
    let mut resumed = client.resume(&first_event).await;
    assert_eq!(text(&resumed.read().await), "through");
    assert_eq!(resumed.next().await, None);

    gate.add_permits(1);
    let mut direct = client.send_as(2, "tools/call", gated_call()).await;
    let second_event = direct.event_id().await;
    assert_eq!(text(&direct.read().await), "through");
    assert_eq!(direct.next().await, None);
    for event in [first_event, second_event] {
        assert_eq!(client.resume(&event).await.next().await, None);
    }
}

#[tokio::test]
async fn resuming_a_stream_that_is_still_open_keeps_its_call() {
    let (server, gate) = server();
    let client = Web::new(&serve(server).await, Era::Legacy).open().await;
    let mut earlier = client.send("tools/call", gated_call()).await;
    let mut later = client.resume(&earlier.event_id().await).await;
    assert_eq!(earlier.next().await, None);
    gate.add_permits(1);
    assert_eq!(text(&later.read().await), "through");
}

#[tokio::test]
async fn a_resumed_call_is_answered_if_its_session_ends() {
    let log = Log::capture();
    let (server, _gate) = server();
    let client = Web::new(&serve(server).await, Era::Legacy).open().await;
    let mut earlier = client.send_as(7, "tools/call", gated_call()).await;
    let mut later = client.resume(&earlier.event_id().await).await;
    assert_eq!(earlier.next().await, None);
    client.bare(reqwest::Method::DELETE).send().await.unwrap();

    let answer = later.read().await;
    let logged = &log.events("request not served")[0];
    assert_eq!(logged["code"], "session_ended");
    assert_eq!(answer["id"], 7);
    assert_eq!(answer["error"]["data"]["incident"], logged["incident"]);
}

#[tokio::test]
async fn only_the_latest_broken_streams_can_be_resumed() {
    const CALLS: usize = 3;
    for limit in 0..=CALLS {
        let (server, gate) = server();
        let url = serve(server.max_resumable_calls(limit).max_connections(1)).await;
        let client = Web::new(&url, Era::Legacy).with("connection", "close");
        let client = client.open().await;
        let mut events = Vec::new();
        for id in 1..=CALLS as u64 {
            let mut call = client.send_as(id, "tools/call", gated_call()).await;
            events.push((id, call.event_id().await));
        }
        // The server takes this connection only once it has seen the last call's close.
        assert!(is_open(&client).await);
        gate.add_permits(CALLS);

        let (dropped, kept) = events.split_at(CALLS - limit);
        for (id, event) in dropped {
            let answer = client.resume(event).await.next().await;
            assert_eq!(answer, None, "call {id}, with the limit {limit}");
        }
        for (id, event) in kept {
            let mut resumed = client.resume(event).await;
            let answer = resumed.read().await;
            assert_eq!((&answer["id"], text(&answer)), (&json!(id), "through"));
            assert_eq!(resumed.next().await, None);
        }
    }
}

#[tokio::test]
async fn an_unanswered_question_ends_with_the_lifetime_of_state() {
    let server =
        Server::new("asking", "0", asking::toolset()).state_lifetime(Duration::from_millis(50));
    let client = Web::new(&serve(server).await, Era::Legacy).declaring(asking::forms());
    let mut call = client.open().await.start("optional", json!({})).await;
    assert_eq!(call.read().await["method"], "elicitation/create");
    let mut answer = call.read().await;
    if answer["method"] == "notifications/cancelled" {
        answer = call.read().await;
    }
    assert_eq!(text(&answer), "Cancelled");
}

#[tokio::test]
async fn only_a_client_of_2025_11_25_gets_an_empty_event() {
    for (revision, empty_events) in [("2025-03-26", 0), ("2025-06-18", 0), ("2025-11-25", 2)] {
        let (server, gate) = server();
        gate.add_permits(1);
        let client = Web::new(&serve(server).await, Era::Legacy);
        let client = client.with("mcp-protocol-version", revision);
        let info = json!({ "name": "test", "version": "0" });
        let hello = json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": info });
        let opened = client.send("initialize", hello).await;
        let client = client.with("mcp-session-id", opened.header("mcp-session-id").unwrap());
        let initialized = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        client.post(&initialized).await;

        let listening = client.notifications().await;
        let mut sent = opened.rest().await;
        sent.extend(client.start("gated", json!({})).await.rest().await);
        client.bare(reqwest::Method::DELETE).send().await.unwrap();
        sent.extend(listening.rest().await);
        let sent = String::from_utf8(sent).unwrap();
        let empty = sent.lines().filter(|line| line.trim() == "data:");
        assert_eq!(empty.count(), empty_events, "{sent}");
        assert!(sent.contains("through"), "{sent}");
    }
}

#[tokio::test]
async fn a_client_that_resumes_a_cancelled_call_is_told_to_stop() {
    let (server, _gate) = server();
    let client = Web::new(&serve(server).await, Era::Legacy).open().await;
    for (id, hangs_up_first) in [(1, false), (2, true)] {
        let mut call = client.send_as(id, "tools/call", gated_call()).await;
        let event = call.event_id().await;
        let _open = (!hangs_up_first).then_some(call);
        client.cancel(id).await;
        assert_eq!(client.resume(&event).await.status(), 204);
    }
    assert_eq!(client.resume("0/99").await.status(), 204);
    assert_eq!(client.resume("0").await.status(), 200);
}
