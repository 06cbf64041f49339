//! Lists of messages, which only 2025-03-26 has.

use std::collections::BTreeMap;
use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;
use toolfix_tests::response::{failure_code, text};
use toolfix_tests::web::{Web, eventually, serve, start_fixture};
use toolfix_tests::wire::Era;

use crate::programs::FIXTURE;

const WITH_BATCHES: &str = "2025-03-26";
const NOTE: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

fn call(id: usize, name: &str, arguments: &str) -> String {
    let params = format!(r#"{{"name":"{name}","arguments":{arguments}}}"#);
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{params}}}"#)
}

fn cancellation(id: usize) -> String {
    let params = json!({ "requestId": id });
    json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params }).to_string()
}

fn list_of(messages: &[String]) -> String {
    format!("[{}]", messages.join(" , "))
}

fn hello(revision: &str) -> Value {
    let client = json!({ "name": "test", "version": "0" });
    json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": client })
}

fn mixed_batch() -> String {
    list_of(&[
        call(1, "sleep", r#"{"millis":20}"#),
        NOTE.to_owned(),
        call(
            2,
            "echo",
            &json!({ "text": "é".repeat(20_000) }).to_string(),
        ),
        call(3, "echo", r#"{"seats":1,"seats":2}"#),
        call(4, "absent", "{}"),
        r#"{"jsonrpc":"2.0","id":5,"method":"ping"}"#.to_owned(),
        "7".to_owned(),
    ])
}

fn check_mixed(answers: &[Value]) {
    let by_id = BTreeMap::from_iter(answers.iter().map(|it| (it["id"].as_u64(), it)));
    assert_eq!((answers.len(), by_id.len()), (6, 6));
    assert_eq!(by_id[&Some(1)]["result"]["isError"], false);
    assert!(text(by_id[&Some(2)]).contains(&"é".repeat(20_000)));
    assert_eq!(failure_code(by_id[&Some(3)]), "invalid_arguments");
    assert_eq!(by_id[&Some(4)]["error"]["code"], -32602);
    assert_eq!(by_id[&Some(5)]["result"], json!({}));
    assert_eq!(by_id[&None]["error"]["code"], -32600);
}

/// Each is refused whole, with this code.
fn bad_batches() -> [(String, i64); 3] {
    let too_many = Vec::from_iter((0..101).map(|id| call(id, "echo", "{}")));
    [
        ("[]".to_owned(), -32600),
        (list_of(&too_many), -32600),
        (format!("[{},]", call(1, "echo", "{}")), -32700),
    ]
}

/// Sends the lines and closes stdin. Gives the lines that come after the answer to `initialize`.
async fn on_stdio(revision: &str, options: &[&str], lines: &[String]) -> Vec<Value> {
    let mut command = Command::new(FIXTURE);
    command.args(options).kill_on_drop(true);
    let streams = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = streams.stderr(Stdio::null()).spawn().unwrap();
    let opening = Era::Legacy.request(0, "initialize", hello(revision), &Value::Null);
    let input = format!("{opening}\n{}", lines.join("\n"));
    let mut stdin = child.stdin.take().unwrap();
    stdin.write_all(input.as_bytes()).await.unwrap();
    drop(stdin);
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut answers = Vec::new();
    while let Some(line) = eventually(output.next_line()).await.unwrap() {
        answers.push(serde_json::from_str(&line).unwrap());
    }
    answers.split_off(1)
}

#[tokio::test]
async fn on_stdio_the_answers_come_as_one_list() {
    for options in [&[][..], &["running_requests=1"]] {
        let only_a_note = list_of(&[NOTE.to_owned()]);
        let lines = on_stdio(WITH_BATCHES, options, &[only_a_note, mixed_batch()]).await;
        assert_eq!(lines.len(), 1);
        check_mixed(lines[0].as_array().unwrap());
    }
}

#[tokio::test]
async fn on_stdio_answers_that_are_too_large_to_hold_come_in_several_lists() {
    let lines = on_stdio(WITH_BATCHES, &["unsent_bytes=100"], &[mixed_batch()]).await;
    assert!(lines.len() > 1);
    let answers = lines.iter().flat_map(|list| list.as_array().unwrap());
    check_mixed(&Vec::from_iter(answers.cloned()));
}

#[tokio::test]
async fn on_stdio_a_cancelled_request_does_not_hold_the_others_back() {
    let endless = call(1, "sleep", r#"{"millis":99999999}"#);
    let sent = [list_of(&[endless, call(2, "echo", "{}")]), cancellation(1)];
    let lines = on_stdio(WITH_BATCHES, &[], &sent).await;
    assert_eq!(lines.len(), 1);
    assert_eq!(lines[0].as_array().unwrap().len(), 1);
    assert_eq!(lines[0][0]["id"], 2);
}

#[tokio::test]
async fn on_stdio_a_bad_batch_and_one_of_another_revision_get_one_error() {
    let bad = bad_batches().map(|(batch, code)| (WITH_BATCHES, batch, code));
    let too_late = ("2025-06-18", list_of(&[call(1, "echo", "{}")]), -32600);
    for (revision, batch, code) in bad.into_iter().chain([too_late]) {
        let lines = on_stdio(revision, &[], &[batch]).await;
        assert_eq!(lines.len(), 1);
        assert_eq!(lines[0]["error"]["code"], code);
    }
}

async fn session_under(revision: &str, client: &Web) -> Web {
    let client = client.with("mcp-protocol-version", revision);
    let opened = client.send("initialize", hello(revision)).await;
    client.with("mcp-session-id", opened.header("mcp-session-id").unwrap())
}

async fn post(session: &Web, batch: String) -> (u16, String) {
    let request = session.bare(reqwest::Method::POST).body(batch);
    let request = request.header("content-type", "application/json");
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

fn messages_in(events: &str) -> Vec<Value> {
    let data = events.lines().filter_map(|line| line.strip_prefix("data:"));
    data.map(|it| it.parse().unwrap()).collect()
}

#[tokio::test]
async fn over_http_each_message_has_its_turn_and_an_answer_that_is_its_own() {
    /// Take a moment.
    #[toolfix::mcp_tool(read_only)]
    async fn pause(millis: u64, #[arg(default)] _padding: String) {
        tokio::time::sleep(std::time::Duration::from_millis(millis)).await;
    }
    let limits = toolfix::Limits::default().waiting_bytes(50_000);
    let toolset = toolfix::Toolset::builder().tools(toolfix::tools![pause]);
    let server = toolfix::Server::new("batches", "0", toolset.limits(limits).build().unwrap());
    let session = session_under(WITH_BATCHES, &Web::new(&serve(server).await, Era::Legacy)).await;

    let large = json!({ "millis": 1, "padding": "x".repeat(20_000) }).to_string();
    let mut batch = Vec::from_iter([1, 2, 3, 4, 4].map(|id| call(id, "pause", &large)));
    batch.push(call(0, "pause", "null").replace(":0,", &format!(r#":"{}","#, "i".repeat(2000))));
    batch.extend([call(5, "pause", r#"{"millis":99999999}"#), cancellation(5)]);
    let (_, events) = post(&session, list_of(&batch)).await;
    let outcome = |it: &Value| (it["id"].as_u64(), it["error"]["code"].as_i64());
    let mut outcomes = Vec::from_iter(messages_in(&events).iter().map(outcome));
    outcomes.sort();
    let mut expected = vec![(None, Some(-32600))];
    expected.extend((1..=4).map(|id| (Some(id), None)));
    expected.push((Some(4), Some(-32600)));
    assert_eq!(outcomes, expected);
}

#[tokio::test]
async fn over_http_the_answers_come_on_one_stream() {
    let (_server, client) = start_fixture(FIXTURE, Era::Legacy).await;
    let session = session_under(WITH_BATCHES, &client).await;
    let (status, events) = post(&session, mixed_batch()).await;
    assert_eq!(status, 200);
    check_mixed(&messages_in(&events));

    let only_a_note = list_of(&[NOTE.to_owned()]);
    assert_eq!(post(&session, only_a_note).await, (202, String::new()));
    for (batch, code) in bad_batches() {
        let (status, body) = post(&session, batch).await;
        assert_eq!(status, 400);
        assert_eq!(body.parse::<Value>().unwrap()["error"]["code"], code);
    }
    let stranger = session.with("mcp-session-id", "gone");
    assert_eq!(post(&stranger, mixed_batch()).await.0, 404);
    for other in [client.clone(), client.open().await] {
        let (status, _) = post(&other, mixed_batch()).await;
        assert!((400..500).contains(&status), "{status}");
    }
}
