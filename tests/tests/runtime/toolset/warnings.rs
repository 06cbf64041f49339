//! Where a real process sends its warnings. The client fails on any line of stdout that is no
//! answer.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use toolfix_tests::wire::{Client, Era};

use crate::programs::{SERVERS, scratch};

const WARNINGS: [&str; 3] = [
    "rate limits are counted in this process",
    "the result holds an integer past 2^53",
    "has a blank fix",
];

/// The server's stderr, after one call to `big`, and one to `blank` for each code.
async fn stderr_after(subscriber: &[&str], codes: &[String]) -> String {
    let socket = scratch();
    let arguments = [&["warnings", socket.to_str().unwrap()], subscriber].concat();
    let mut client = Client::start(SERVERS, &arguments, Era::Modern).await;
    client.call("big", json!({})).await;
    for code in codes {
        client.call("blank", json!({ "code": code })).await;
    }
    client.close().await.stderr
}

#[tokio::test]
async fn with_no_subscriber_each_warning_is_one_line_of_stderr() {
    let stderr = stderr_after(&[], &vec!["no\nforged \u{1b}[2J".to_owned(); 5]).await;
    let lines: Vec<_> = stderr.lines().collect();
    assert_eq!(lines.len(), WARNINGS.len(), "{stderr}");
    for (line, warning) in lines.iter().zip(WARNINGS) {
        assert!(line.starts_with("toolfix: warning: "), "{line}");
        assert!(line.contains(warning) && !line.contains('\u{1b}'), "{line}");
    }
    assert!(lines[1].contains("`big`: "), "{stderr}");
}

#[tokio::test]
async fn a_caller_cannot_flood_stderr() {
    let codes: Vec<_> = (0..150).map(|n| format!("code_{n}")).collect();
    assert_eq!(stderr_after(&[], &codes).await.lines().count(), 100);
}

#[tokio::test]
async fn a_subscriber_alone_gets_each_warning_and_may_filter_it_out() {
    let codes = ["no".to_owned()];
    let stderr = stderr_after(&["warn"], &codes).await;
    for warning in WARNINGS {
        assert_eq!(stderr.matches(warning).count(), 1, "{stderr}");
    }
    assert!(!stderr.contains("toolfix: warning: "), "{stderr}");
    assert_eq!(stderr_after(&["error"], &codes).await, "");
}

#[test]
fn a_closed_stderr_fails_no_call() {
    let (reader, stderr) = std::io::pipe().unwrap();
    drop(reader);
    let mut server = Command::new(SERVERS)
        .arg("warnings")
        .arg(scratch())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(stderr)
        .spawn()
        .unwrap();
    let call = Era::Modern.request(1, "tools/call", json!({ "name": "big" }), &json!({}));
    writeln!(server.stdin.take().unwrap(), "{call}").unwrap();
    let output = server.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(answer["result"]["structuredContent"]["result"], u64::MAX);
}
