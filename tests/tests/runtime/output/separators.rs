//! U+2028 and U+2029 are escapes on the wire, in whatever message they are.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use toolfix::prelude::*;
use toolfix_tests::web::{Web, eventually, serve};
use toolfix_tests::wire::Era;
use toolfix_tests::{assert_has, toolset};

use crate::programs::SERVERS;

const TEXT: &str = "a\u{2028}—\u{2029}";
const ESCAPED: &str = r"a\u2028—\u2029";

#[track_caller]
fn assert_escaped(wire: &[u8], times: usize) {
    let wire = std::str::from_utf8(wire).unwrap();
    assert!(!wire.contains(['\u{2028}', '\u{2029}']), "{wire:?}");
    assert_eq!(wire.matches(ESCAPED).count(), times, "{wire}");
}

#[tokio::test]
async fn on_stdio_under_every_revision() {
    let block = json!({ "type": "text", "text": TEXT });
    for revision in [
        "2024-11-05",
        "2025-03-26",
        "2025-06-18",
        "2025-11-25",
        "2026-07-28",
    ] {
        let mut messages = Vec::new();
        let mut era = Era::Modern;
        if revision != era.version() {
            era = Era::Legacy;
            let info = json!({ "name": "test", "version": "0" });
            let params =
                json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": info });
            messages.push(era.request(1, "initialize", params, &json!({})));
        }
        // One block is written by us, and two by rmcp.
        for (id, content) in [(2, json!([block])), (3, json!([block, block]))] {
            let params =
                json!({ "name": "whole", "arguments": { "result": { "content": content } } });
            messages.push(era.request(id, "tools/call", params, &json!({})));
        }
        let mut command = Command::new(SERVERS);
        let command = command.arg("outputs").kill_on_drop(true);
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = server.stdin.take().unwrap();
        for message in messages {
            stdin
                .write_all(format!("{message}\n").as_bytes())
                .await
                .unwrap();
        }
        drop(stdin);
        assert_escaped(
            &eventually(server.wait_with_output()).await.unwrap().stdout,
            3,
        );
    }
}

/// Return the text.
#[mcp_tool]
async fn say(is_slow: bool) -> &'static str {
    if is_slow {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    TEXT
}

#[tokio::test]
async fn over_http_in_a_body_a_stream_and_a_late_answer() {
    let tool = tools![say].remove(0).description(TEXT);
    let server = |wait| Server::new("s", "0", toolset([tool.clone()])).keep_alive_interval(wait);
    let patient = serve(server(Duration::from_secs(60))).await;
    let hasty = serve(server(Duration::from_millis(1))).await;
    for era in Era::BOTH {
        for (url, is_slow) in [(&patient, false), (&hasty, true)] {
            let client = Web::new(url, era).open().await;
            let call = json!({ "name": "say", "arguments": { "is_slow": is_slow } });
            for (method, params) in [("tools/list", json!({})), ("tools/call", call)] {
                let exchange = client.send(method, params).await;
                let length = exchange.header("content-length").map(str::to_owned);
                let body = exchange.rest().await;
                assert_escaped(&body, 1);
                match length {
                    Some(length) => {
                        assert_eq!(length, body.len().to_string());
                        assert_has(
                            &serde_json::from_slice::<Value>(&body).unwrap().to_string(),
                            TEXT,
                        );
                    }
                    None => assert_has(&String::from_utf8_lossy(&body), "data:"),
                }
            }
        }
    }
}
