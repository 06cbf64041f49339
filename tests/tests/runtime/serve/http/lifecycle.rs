//! How calls over HTTP end when the client goes, or the server does.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Method;
use serde_json::json;
use tokio::sync::{Notify, oneshot};
use toolfix::prelude::*;
use toolfix_tests::response::text;
use toolfix_tests::web::{Web, eventually, listen, serve};
use toolfix_tests::wire::Era;

#[derive(Default)]
struct Signals {
    started: Notify,
    released: Notify,
    cancelled: Notify,
}

/// Work until the test says to stop.
#[mcp_tool]
async fn slow(#[context] cx: &ToolContext, #[state] signals: &Arc<Signals>) -> &'static str {
    let (cx, watcher) = (cx.clone(), Arc::clone(signals));
    cx.progress(1, None, "");
    tokio::spawn(async move {
        cx.cancelled().await;
        watcher.cancelled.notify_one();
    });
    signals.started.notify_one();
    signals.released.notified().await;
    "finished"
}

fn server() -> (Server, Toolset, Arc<Signals>) {
    let signals = Arc::<Signals>::default();
    let toolset = Toolset::builder()
        .state(Arc::clone(&signals))
        .tools(tools![slow])
        .build()
        .unwrap();
    (Server::new("slow", "0", toolset.clone()), toolset, signals)
}

#[tokio::test]
async fn shutdown_answers_the_call_in_flight_and_ends_an_open_stream() {
    for era in Era::BOTH {
        let ((server, _, signals), (listener, url)) = (server(), listen().await);
        let address = listener.local_addr().unwrap();
        let (stop, stopped) = oneshot::channel::<()>();
        let serving =
            tokio::spawn(server.serve_http_until(listener, async { drop(stopped.await) }));

        let stream = Web::new(&url, Era::Legacy)
            .open()
            .await
            .bare(Method::GET)
            .send()
            .await
            .unwrap();
        assert_eq!(stream.status(), 200);
        let client = Web::new(&url, era).open().await;
        let call = tokio::spawn(async move { client.call("slow", json!({})).await });
        eventually(signals.started.notified()).await;

        drop(stop);
        // The port comes free once the shutdown is under way.
        eventually(async {
            while tokio::net::TcpListener::bind(address).await.is_err() {
                tokio::task::yield_now().await;
            }
        })
        .await;
        assert!(!serving.is_finished());
        signals.released.notify_one();
        assert_eq!(text(&call.await.unwrap()), "finished");
        stream.bytes().await.expect("the stream is ended, not cut");
        eventually(serving).await.unwrap().unwrap();
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn serve_http_ends_well_on_sigterm() {
    use tokio::process::Command;

    // Holding the port on one loopback address keeps other tests from it, and leaves it free on the
    // next.
    let (held, _) = listen().await;
    let address = format!("127.0.0.2:{}", held.local_addr().unwrap().port());
    let mut server = Command::new(crate::programs::SERVERS)
        .arg("asking")
        .arg(&address)
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    eventually(async {
        while tokio::net::TcpStream::connect(&address).await.is_err() {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
    })
    .await;
    let client = Web::new(&format!("http://{address}/mcp"), Era::Legacy)
        .with("host", "localhost")
        .open()
        .await;
    let stream = client.bare(Method::GET).send().await.unwrap();

    terminate(&server).await;
    stream.bytes().await.expect("the stream is ended, not cut");
    assert!(eventually(server.wait()).await.unwrap().success());
}

#[cfg(target_os = "linux")]
async fn terminate(server: &tokio::process::Child) {
    let kill = format!("kill -TERM {}", server.id().unwrap());
    let mut shell = tokio::process::Command::new("sh");
    assert!(shell.args(["-c", &kill]).status().await.unwrap().success());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_plain_function_that_timed_out_does_not_outlast_sigterm() {
    let (mut server, client) =
        toolfix_tests::web::start_fixture(crate::programs::FIXTURE, Era::Modern).await;
    let answer = client.call("stuck", json!({})).await;
    assert_eq!(toolfix_tests::response::failure_code(&answer), "timed_out");
    terminate(&server).await;
    assert!(eventually(server.wait()).await.unwrap().success());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_second_signal_does_not_wait_for_calls_in_flight() {
    let (mut server, client) =
        toolfix_tests::web::start_fixture(crate::programs::FIXTURE, Era::Modern).await;
    let params = json!({ "name": "wait", "_meta": { "progressToken": 1 } });
    let mut call = client.send("tools/call", params).await;
    call.read().await;
    terminate(&server).await;
    // Two signals that come together count as one.
    eventually(async { while client.bare(Method::GET).send().await.is_ok() {} }).await;
    terminate(&server).await;
    assert_eq!(eventually(server.wait()).await.unwrap().code(), Some(143));
}

#[tokio::test]
async fn a_quiet_call_sends_comments_and_then_its_answer() {
    for era in Era::BOTH {
        let (server, _, signals) = server();
        let server = server.keep_alive_interval(Duration::from_millis(5));
        let client = Web::new(&serve(server).await, era).open().await;
        let mut call = client.start("slow", json!({})).await;
        assert_eq!(call.header("content-type"), Some("text/event-stream"));
        for _ in 0..2 {
            while !call.line().await.unwrap().starts_with(b":") {}
        }
        signals.released.notify_one();
        assert_eq!(text(&call.read().await), "finished");
        assert_eq!(call.next().await, None);
    }
}

#[tokio::test]
async fn a_quiet_call_is_cancelled_when_its_client_disconnects() {
    let (server, _, signals) = server();
    let server = server.keep_alive_interval(Duration::from_millis(5));
    let client = Web::new(&serve(server).await, Era::Modern);
    let call = client.start("slow", json!({})).await;
    eventually(signals.started.notified()).await;
    drop(call);
    eventually(signals.cancelled.notified()).await;
}

#[tokio::test]
async fn a_client_that_disconnects_cancels_its_call() {
    // With progress, the response has begun by then. Without, it has not.
    for meta in [json!({}), json!({ "progressToken": 1 })] {
        let (server, toolset, signals) = server();
        let client = Web::new(&serve(server).await, Era::Modern);
        let call = tokio::spawn(async move {
            let _open = client
                .send("tools/call", json!({ "name": "slow", "_meta": meta }))
                .await;
            std::future::pending::<()>().await;
        });
        eventually(signals.started.notified()).await;
        call.abort();
        eventually(signals.cancelled.notified()).await;
        assert_eq!(toolset.stats().tools()["slow"].cancelled(), 1);
    }
}

#[tokio::test]
async fn an_older_client_cancels_with_a_notification() {
    let (server, toolset, signals) = server();
    let client = Web::new(&serve(server).await, Era::Legacy).open().await;
    let _open = client.start("slow", json!({})).await;
    eventually(signals.started.notified()).await;
    client.post(&json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": 1 } })).await;
    eventually(signals.cancelled.notified()).await;
    assert_eq!(toolset.stats().tools()["slow"].cancelled(), 1);
}

#[tokio::test]
async fn progress_arrives_while_the_call_runs() {
    for era in Era::BOTH {
        let (server, _, signals) = server();
        let client = Web::new(&serve(server).await, era).open().await;
        let mut call = client
            .send(
                "tools/call",
                json!({ "name": "slow", "_meta": { "progressToken": "p" } }),
            )
            .await;
        assert_eq!(call.read().await["params"]["progressToken"], "p");
        signals.released.notify_one();
        assert_eq!(text(&call.read().await), "finished");
    }
}
