//! The program, as a client starts it.

use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::time::timeout;

/// Only a test that fails waits this long.
const DEADLINE: Duration = Duration::from_secs(60);

#[tokio::test]
async fn with_no_options_it_serves_stdio_and_announces_a_change_of_mode() {
    let mut program = Command::new(env!("CARGO_BIN_EXE_tracker"))
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut stdin = program.stdin.take().unwrap();
    let mut stdout = BufReader::new(program.stdout.take().unwrap()).lines();
    let mut send = async |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        let line = format!("{message}\n");
        stdin.write_all(line.as_bytes()).await.unwrap();
    };
    let mut receive = async || -> Value {
        let line = timeout(DEADLINE, stdout.next_line()).await.unwrap();
        serde_json::from_str(&line.unwrap().unwrap()).unwrap()
    };

    let client = json!({ "name": "test", "version": "0" });
    let hello =
        json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
    send(json!({ "id": 1, "method": "initialize", "params": hello })).await;
    assert_eq!(receive().await["result"]["serverInfo"]["name"], "tracker");
    send(json!({ "method": "notifications/initialized" })).await;

    let get = json!({ "name": "get_issue", "arguments": { "issue": 1 } });
    send(json!({ "id": 2, "method": "tools/call", "params": get })).await;
    let issue = &receive().await["result"]["structuredContent"];
    assert_eq!(issue["title"], "The login page is slow");

    let switch = json!({ "name": "set_mode", "arguments": { "mode": "read_only" } });
    send(json!({ "id": 3, "method": "tools/call", "params": switch })).await;
    // The answer and the notice may come in either order.
    let both = [receive().await, receive().await];
    let is_notice = |message: &Value| message["method"] == "notifications/tools/list_changed";
    assert!(both.iter().any(is_notice), "{both:?}");

    drop(stdin);
    let ended = timeout(DEADLINE, program.wait_with_output()).await;
    let output = ended.unwrap().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    assert!(log.contains(r#""tool":"set_mode""#), "{log}");
}
