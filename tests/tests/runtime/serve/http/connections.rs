//! Connections that stall, and how many there may be.

use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use toolfix::prelude::*;
use toolfix_tests::response::text;
use toolfix_tests::web::{Web, eventually, serve};
use toolfix_tests::wire::Era;

const SHORT: Duration = Duration::from_millis(100);
/// Longer than any test waits.
const NEVER: Duration = Duration::MAX;

const WHOLE_REQUEST: &str = "GET /other HTTP/1.1\r\nHost: localhost\r\n\r\n";
const LAST_REQUEST: &str = "GET /other HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
const HALF_A_HEADER: &str = "POST /mcp HTTP/1.1\r\nHo";

/// Take longer than the timeouts.
#[mcp_tool]
async fn slow() -> &'static str {
    tokio::time::sleep(SHORT * 8).await;
    "finished"
}

/// Give more than the sockets' buffers hold.
#[mcp_tool]
async fn huge() -> Content {
    Content::blob("file:///a", vec![0; 12 << 20], "application/zip")
}

fn server() -> Server {
    let toolset = Toolset::builder()
        .tools(tools![slow, huge])
        .build()
        .unwrap();
    Server::new("connections", "0", toolset)
        .header_timeout(NEVER)
        .body_timeout(NEVER)
        .write_timeout(NEVER)
        .idle_timeout(NEVER)
}

async fn connect(url: &str, text: &str) -> TcpStream {
    let address = url.trim_start_matches("http://").trim_end_matches("/mcp");
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream.write_all(text.as_bytes()).await.unwrap();
    stream
}

async fn read_until_closed(mut stream: TcpStream) -> String {
    let mut received = String::new();
    eventually(stream.read_to_string(&mut received))
        .await
        .unwrap();
    received
}

fn post(length: usize, body: &str) -> String {
    format!(
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n\
         Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2026-07-28\r\n\
         Mcp-Method: tools/call\r\nMcp-Name: huge\r\nContent-Length: {length}\r\n\r\n{body}"
    )
}

fn call_for_huge() -> String {
    let call = Era::Modern.request(1, "tools/call", json!({ "name": "huge" }), &json!({}));
    let body = call.to_string();
    post(body.len(), &body)
}

#[tokio::test]
async fn headers_that_stall_close_the_connection() {
    let url = serve(server().header_timeout(SHORT * 5)).await;
    let silent = connect(&url, "").await;
    let halfway = connect(&url, HALF_A_HEADER).await;
    let mut later = connect(&url, WHOLE_REQUEST).await;
    eventually(later.read_u8()).await.unwrap();
    later.write_all(HALF_A_HEADER.as_bytes()).await.unwrap();
    assert_eq!(read_until_closed(silent).await, "");
    assert_eq!(read_until_closed(halfway).await, "");
    assert!(read_until_closed(later).await.contains("404"));
}

#[tokio::test]
async fn a_body_that_stalls_is_a_408() {
    let url = serve(server().body_timeout(SHORT)).await;
    for sent in [1, 50_000] {
        let stream = connect(&url, &post(99_999, &" ".repeat(sent))).await;
        assert!(read_until_closed(stream).await.starts_with("HTTP/1.1 408"));
    }
}

#[tokio::test]
async fn an_idle_connection_is_closed() {
    let url = serve(server().idle_timeout(SHORT)).await;
    let stream = connect(&url, WHOLE_REQUEST).await;
    assert!(read_until_closed(stream).await.starts_with("HTTP/1.1 404"));
}

#[tokio::test]
async fn an_idle_connection_outlasts_the_header_timeout() {
    let url = serve(server().header_timeout(SHORT * 5)).await;
    let mut stream = connect(&url, WHOLE_REQUEST).await;
    tokio::time::sleep(SHORT * 8).await;
    stream.write_all(LAST_REQUEST.as_bytes()).await.unwrap();
    let received = read_until_closed(stream).await;
    assert_eq!(received.matches("HTTP/1.1 404").count(), 2, "{received}");
}

#[tokio::test]
async fn a_connection_is_not_idle_while_its_response_goes_out() {
    let url = serve(server().idle_timeout(SHORT)).await;
    let mut stream = connect(&url, &call_for_huge()).await;
    eventually(stream.read_u8()).await.unwrap();
    tokio::time::sleep(SHORT * 3).await;
    let received = read_until_closed(stream).await;
    let (_, body) = received.split_once("\r\n\r\n").unwrap();
    serde_json::from_str::<serde::de::IgnoredAny>(body).expect("the answer is whole");
}

#[tokio::test]
async fn no_timeout_cuts_a_slow_call_short() {
    let timeout = SHORT * 5;
    let server = server()
        .header_timeout(timeout)
        .body_timeout(timeout)
        .idle_timeout(timeout);
    let client = Web::new(&serve(server).await, Era::Modern);
    assert_eq!(text(&client.call("slow", json!({})).await), "finished");
}

#[tokio::test]
async fn a_connection_over_the_limit_waits_for_a_place() {
    let url = serve(server().max_connections(1)).await;
    let first = connect(&url, "").await;
    let mut second = connect(&url, WHOLE_REQUEST).await;
    assert!(tokio::time::timeout(SHORT, second.read_u8()).await.is_err());
    drop(first);
    assert_eq!(eventually(second.read_u8()).await.unwrap(), b'H');
}

#[tokio::test]
async fn a_connection_whose_place_does_not_come_is_refused() {
    let toolset = Toolset::builder().limits(toolfix::Limits::default().queue_timeout(SHORT));
    let server = Server::new("connections", "0", toolset.build().unwrap());
    let url = serve(server.max_connections(1)).await;
    let status_of_next = async || {
        let mut status = [0; 12];
        let mut next = connect(&url, LAST_REQUEST).await;
        eventually(next.read_exact(&mut status)).await.unwrap();
        status
    };
    let first = connect(&url, "").await;
    for _ in 0..3 {
        assert_eq!(&status_of_next().await, b"HTTP/1.1 503");
    }
    drop(first);
    eventually(async { while &status_of_next().await != b"HTTP/1.1 404" {} }).await;
}

#[tokio::test]
async fn a_client_that_takes_none_of_its_response_loses_its_place() {
    let url = serve(server().max_connections(1).write_timeout(SHORT * 5)).await;
    let _not_reading = connect(&url, &call_for_huge()).await;
    let mut next = connect(&url, WHOLE_REQUEST).await;
    assert_eq!(eventually(next.read_u8()).await.unwrap(), b'H');
}
