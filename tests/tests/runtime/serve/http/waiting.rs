//! Large requests that wait for room, to be read or to run.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use toolfix::Limits;
use toolfix::prelude::*;
use toolfix_tests::log::Log;
use toolfix_tests::response::text;
use toolfix_tests::web::{Exchange, Web, serve};
use toolfix_tests::wire::Era;

/// Hold a value until the call is cancelled.
#[mcp_tool(read_only)]
async fn hold(_value: String) {
    std::future::pending().await
}

/// Say how many calls have come before this one.
#[mcp_tool(read_only)]
async fn count(_value: String, #[state] calls: &Arc<AtomicUsize>) -> String {
    calls.fetch_add(1, Ordering::SeqCst).to_string()
}

/// Runs one large call at a time. The response to one that waits begins at once.
fn server(limits: Limits) -> Server {
    let toolset = Toolset::builder()
        .tools(tools![hold, count])
        .state(Arc::<AtomicUsize>::default())
        .limits(limits.running_bytes(1));
    Server::new("waiting", "0", toolset.build().unwrap())
        .keep_alive_interval(Duration::from_millis(5))
}

async fn start_large(client: &Web, id: u64, tool: &str) -> Exchange {
    let params = json!({ "name": tool, "arguments": { "value": "x".repeat(20_000) } });
    client.send_as(id, "tools/call", params).await
}

#[tokio::test]
async fn uploads_that_stall_hold_only_what_they_have_sent() {
    let limits = Limits::default().waiting_bytes(1 << 20);
    let url = serve(server(limits).body_timeout(Duration::MAX)).await;
    let client = Web::new(&url, Era::Modern);
    let address = url.trim_start_matches("http://").trim_end_matches("/mcp");
    let head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 15000000\r\n\r\n";
    let beginning = head.to_owned() + &" ".repeat(20_000);
    let mut stalled = Vec::new();
    for calls in 0..4 {
        let mut upload = TcpStream::connect(address).await.unwrap();
        upload.write_all(beginning.as_bytes()).await.unwrap();
        stalled.push(upload);
        let answer = start_large(&client, 1, "count").await.read().await;
        assert_eq!(text(&answer), calls.to_string());
    }
}

#[tokio::test]
async fn a_body_that_gets_no_room_in_time_is_a_503() {
    let log = Log::capture();
    let server = server(Limits::default().waiting_bytes(0));
    let url = serve(server.body_timeout(Duration::from_secs(2))).await;
    let client = Web::new(&url, Era::Legacy).open().await;
    // One runs, one has the whole budget, and one has the overdraft.
    let mut held = Vec::new();
    let mut refused = loop {
        let exchange = start_large(&client, held.len() as u64, "hold").await;
        if exchange.status() != 200 {
            break exchange;
        }
        held.push(exchange);
        assert!(held.len() <= 3, "bodies are read without a bound");
    };
    assert_eq!(refused.status(), 503);
    assert_eq!(refused.header("retry-after"), Some("5"));
    let error = &refused.read().await["error"];
    assert_eq!(error["code"], -32603);
    let logged = &log.events("request not served")[0];
    assert_eq!(logged["code"], "overloaded");
    assert_eq!(error["data"]["incident"], logged["incident"]);
}

#[tokio::test]
async fn an_older_client_can_cancel_a_call_that_waits() {
    let url = serve(server(Limits::default())).await;
    let client = Web::new(&url, Era::Legacy).open().await;
    let _running = start_large(&client, 1, "hold").await;
    let mut cancelled = start_large(&client, 2, "count").await;
    let mut kept = start_large(&client, 3, "count").await;
    // The same id in another session is another request.
    Web::new(&url, Era::Legacy).open().await.cancel(3).await;
    client.cancel(2).await;
    assert_eq!(cancelled.next().await, None);
    client.cancel(1).await;
    assert_eq!(text(&kept.read().await), "0");
}

#[tokio::test]
async fn a_call_that_waits_keeps_its_session_and_is_answered_if_that_ends() {
    let log = Log::capture();
    let url = serve(server(Limits::default()).max_sessions(2)).await;
    let _running = start_large(&Web::new(&url, Era::Modern), 1, "hold").await;
    let client = Web::new(&url, Era::Legacy);
    let session = client.open().await;
    let mut waiting = start_large(&session, 2, "count").await;
    for _ in 0..2 {
        client.open().await;
    }
    // This expects a 202, which a session that has ended does not give.
    session.cancel(99).await;
    session.bare(reqwest::Method::DELETE).send().await.unwrap();
    let answer = waiting.read().await;
    let error = json!({
        "code": -32603,
        "message": "The session ended before this request was answered",
        "data": { "incident": log.events("request not served")[0]["incident"] },
    });
    assert_eq!(answer, json!({ "jsonrpc": "2.0", "id": 2, "error": error }));
    assert_eq!(waiting.next().await, None);
}
