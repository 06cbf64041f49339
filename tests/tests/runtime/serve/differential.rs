//! The same requests, good and malformed, to our `Server` and to a mount on rmcp's own transports.

use std::process::Stdio;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use toolfix_tests::response::without_server_info;
use toolfix_tests::web::eventually;

const SERVER: &str = env!("CARGO_BIN_EXE_conformance_server");
const LATEST: &str = "2026-07-28";
const REVISIONS: [&str; 5] = [
    "2024-11-05",
    "2025-03-26",
    "2025-06-18",
    "2025-11-25",
    LATEST,
];
const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

/// The cases whose answers are meant to differ. rmcp keeps the last of a key that is sent twice,
/// and refuses `null`, which some clients send for no arguments. Besides, a mount does not know its
/// host's name, so only a `Server` gives that in each result.
const MEANT: [&str; 2] = ["a key twice", "arguments null"];

/// Each has a name, and the `params` of a `tools/call` as text.
fn calls(revision: &str) -> Vec<(String, String)> {
    let mut calls = Vec::new();
    for name in [
        "test_simple_text",
        "test_image_content",
        "test_audio_content",
        "test_multiple_content_types",
        "test_error_handling",
        "test_input_required_result_elicitation",
        "failing_job",
        "greet",
        "greeet",
        "no such tool",
        "",
    ] {
        calls.push((name.to_owned(), json!({ "name": name })));
    }
    for arguments in [
        json!({ "name": "Ann\u{2028}" }),
        json!({ "name": 7, "other": [] }),
        json!({ "name": "x".repeat(20_000) }),
        json!(null),
        json!([]),
        json!("text"),
    ] {
        let case = format!("arguments {:.40}", arguments.to_string());
        calls.push((case, json!({ "name": "greet", "arguments": arguments })));
    }
    let greet = json!({ "name": "greet", "arguments": { "name": "Ann" } });
    for (key, value) in [
        ("requestState", json!("forged")),
        ("other", json!(1)),
        ("name", json!(7)),
    ] {
        let mut params = greet.clone();
        params[key] = value;
        calls.push((format!("the member {key}"), params));
    }
    if revision == LATEST {
        for (_, params) in &mut calls {
            params["_meta"] = json!({ VERSION: LATEST, CAPABILITIES: {} });
        }
    }
    for meta in [
        json!({}),
        json!({ VERSION: LATEST }),
        json!({ VERSION: LATEST, CAPABILITIES: 7 }),
        json!({ VERSION: LATEST, CAPABILITIES: { "elicitation": 7 } }),
        json!({ VERSION: LATEST, CAPABILITIES: {}, "progressToken": [] }),
        json!({ VERSION: "2031-01-01", CAPABILITIES: {} }),
        json!({ VERSION: "2025-11-25", CAPABILITIES: {} }),
        json!({ VERSION: 7 }),
    ] {
        let mut params = greet.clone();
        params["_meta"] = meta.clone();
        calls.push((format!("_meta {meta}"), params));
    }
    let mut calls = Vec::from_iter(calls.into_iter().map(|(case, it)| (case, it.to_string())));
    let (_, good) = calls
        .iter()
        .find(|(_, params)| params.contains("Ann\u{2028}"))
        .unwrap();
    calls.push((
        "a key twice".to_owned(),
        good.replace(r#"{"name":"Ann"#, r#"{"name":"Bob","name":"Ann"#),
    ));
    calls
}

fn request(id: usize, method: &str, params: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{params}}}"#)
}

fn opening(revision: &str) -> Vec<String> {
    if revision == LATEST {
        let params = json!({ "_meta": { VERSION: LATEST, CAPABILITIES: {} } });
        return vec![request(0, "server/discover", &params.to_string())];
    }
    let client = json!({ "name": "test", "version": "0" });
    let params = json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": client });
    let initialized = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    vec![
        request(0, "initialize", &params.to_string()),
        initialized.to_string(),
    ]
}

fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(SERVER);
    command.args(arguments).kill_on_drop(true);
    let streams = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    streams.stderr(Stdio::null()).spawn().unwrap()
}

/// Collects each case on which the two differ, and is not meant to.
fn compare<T: PartialEq + std::fmt::Debug>(
    case: &str,
    ours: T,
    theirs: T,
    found: &mut Vec<String>,
) {
    if (ours == theirs) == MEANT.iter().any(|meant| case.ends_with(meant)) {
        found.push(format!(
            "{case}:\n  ours   {:.300}\n  theirs {:.300}",
            format!("{ours:?}"),
            format!("{theirs:?}")
        ));
    }
}

async fn over_stdio(which: &str, revision: &str) -> Vec<Value> {
    let mut child = start(&[which]);
    let (mut stdin, stdout) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut lines = BufReader::new(stdout).lines();
    let mut messages = opening(revision);
    for (id, (_, params)) in calls(revision).iter().enumerate() {
        messages.push(request(id + 1, "tools/call", params));
    }
    let mut answers = Vec::new();
    for message in messages {
        stdin
            .write_all(format!("{message}\n").as_bytes())
            .await
            .unwrap();
        if message.contains(r#""id":"#) {
            let line = eventually(lines.next_line()).await.unwrap().unwrap();
            answers.push(without_server_info(serde_json::from_str(&line).unwrap()));
        }
    }
    answers.split_off(1)
}

#[tokio::test]
async fn the_answers_agree_on_stdio() {
    let mut found = Vec::new();
    for revision in REVISIONS {
        let ours = over_stdio("alone", revision).await;
        let theirs = over_stdio("mounted", revision).await;
        for (((case, _), ours), theirs) in calls(revision).iter().zip(ours).zip(theirs) {
            compare(&format!("{revision} {case}"), ours, theirs, &mut found);
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

type Headers = Vec<(&'static str, String)>;

/// Gives the status, the session's id, and the last message or else the body's text.
async fn post(url: &str, headers: &Headers, body: String) -> (u16, Option<String>, Value) {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let mut request = client.post(url).body(body);
    for (name, value) in headers {
        request = request.header(*name, value);
    }
    let response = eventually(request.send()).await.unwrap();
    let session = response.headers().get("mcp-session-id");
    let session = session.map(|id| id.to_str().unwrap().to_owned());
    let (status, body) = (
        response.status().as_u16(),
        eventually(response.text()).await.unwrap(),
    );
    let last = body
        .split('\n')
        .filter_map(|line| line.strip_prefix("data:"))
        .next_back();
    let message = serde_json::from_str(last.unwrap_or(&body));
    (status, session, message.unwrap_or_else(|_| body.into()))
}

async fn over_http(url: &str, revision: &str) -> Vec<(String, (u16, Value))> {
    let mut usual: Headers = vec![
        ("content-type", "application/json".into()),
        ("accept", "application/json, text/event-stream".into()),
        ("mcp-protocol-version", revision.into()),
    ];
    if revision != LATEST {
        for message in opening(revision) {
            let (_, session, _) = post(url, &usual, message).await;
            usual.extend(session.map(|id| ("mcp-session-id", id)));
        }
    }
    usual.push(("mcp-method", "tools/call".into()));

    let mut cases = Vec::new();
    for (case, params) in calls(revision) {
        let name = serde_json::from_str::<Value>(&params).unwrap()["name"].take();
        let mut headers = usual.clone();
        headers.extend(name.as_str().map(|name| ("mcp-name", name.to_owned())));
        cases.push((case, headers, params));
    }
    let (_, sound, params) = cases[0].clone();
    for (name, value) in [
        ("content-type", "text/plain"),
        ("content-type", "application/json; charset=utf-8"),
        ("accept", "application/json"),
        ("accept", "application/json;q=0, text/event-stream"),
        ("mcp-protocol-version", "2031-01-01"),
        ("mcp-method", "tools/list"),
        ("mcp-name", "greet"),
        ("host", "example.com"),
    ] {
        let mut headers = sound.clone();
        headers.retain(|(other, _)| *other != name);
        cases.push((format!("no {name}"), headers.clone(), params.clone()));
        headers.push((name, value.into()));
        cases.push((format!("{name}: {value}"), headers, params.clone()));
        if name.starts_with("mcp") {
            let twice = [sound.clone(), vec![(name, value.into())]].concat();
            cases.push((format!("{name} twice"), twice, params.clone()));
        }
    }
    let mut answers = Vec::new();
    for (id, (case, headers, params)) in cases.into_iter().enumerate() {
        let (status, _, message) =
            post(url, &headers, request(id + 1, "tools/call", &params)).await;
        answers.push((case, (status, without_server_info(message))));
    }
    answers
}

#[tokio::test]
async fn the_answers_agree_over_http() {
    let mut server = start(&[]);
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let origin = eventually(lines.next_line()).await.unwrap().unwrap();
    let mut found = Vec::new();
    for revision in REVISIONS {
        let ours = over_http(&format!("{origin}/alone"), revision).await;
        let theirs = over_http(&format!("{origin}/mounted"), revision).await;
        for ((case, ours), (_, theirs)) in ours.into_iter().zip(theirs) {
            compare(&format!("{revision} {case}"), ours, theirs, &mut found);
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}
