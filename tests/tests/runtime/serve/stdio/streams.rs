//! The standard streams: what else uses them, odd lines, and their end.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use toolfix_tests::wire::Era;

use crate::programs::{FIXTURE, assert_still_serves, start_fixture};

#[tokio::test]
async fn printing_and_children_cannot_touch_the_protocol() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        assert_eq!(
            client.call("noisy", json!({})).await["result"]["isError"],
            false
        );
        assert_still_serves(&mut client).await;
        let remains = client.close().await;
        assert!(remains.messages.is_empty());
        for noise in [
            "noise from the tool",
            "noise with no line break",
            r#"noise from a child, which read """#,
        ] {
            assert!(remains.stderr.contains(noise), "{}", remains.stderr);
        }
    }
}

/// Longer than the five seconds that rmcp's own transport allows.
#[tokio::test]
async fn calls_in_flight_are_answered_after_stdin_closes() {
    let finish = async |era| {
        let mut client = start_fixture(era).await;
        let id = client
            .send(
                "tools/call",
                json!({ "name": "sleep", "arguments": { "millis": 5500 } }),
            )
            .await;
        let messages = client.close().await.messages;
        assert_eq!(
            (
                messages.len(),
                &messages[0]["id"],
                &messages[0]["result"]["isError"]
            ),
            (1, &json!(id), &json!(false))
        );
    };
    tokio::join!(finish(Era::Modern), finish(Era::Legacy));
}

#[tokio::test]
async fn a_request_whose_id_can_be_read_is_answered_however_bad_its_line() {
    let call = |params: &str| {
        format!(
            r#"{{"method":"tools/call","params":{{"name":"echo",{params}}},"jsonrpc":"2.0","id":900}}"#
        )
    };
    let text = |value: &str| call(&format!(r#""arguments":{{"text":{value}}}"#));
    let deep = "[".repeat(200) + &"]".repeat(200);
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        for (line, code) in [
            (text("1e999"), -32700),
            (call(r#""_meta":{"a":"\ud800"}"#), -32700),
            (text("tru"), -32700),
            (call(&format!(r#""_meta":{{"a":{deep}}}"#)), -32700),
            (
                r#"{"id":900,"method":"tools/call","params":{"name"#.to_owned(),
                -32700,
            ),
            (
                r#"{"jsonrpc":"1.0","id":900,"method":"ping"}"#.to_owned(),
                -32600,
            ),
            (r#"{"jsonrpc":"2.0","id":900}"#.to_owned(), -32600),
            (text(&format!("\"{}\"", "x".repeat(16 << 20))), -32600),
            (
                call(&format!(r#""_meta":{{"a":"{}"}}"#, "x".repeat(1 << 20))),
                -32600,
            ),
        ] {
            client.write_line(&line).await;
            let refusal = client.read().await;
            assert_eq!(refusal["id"], 900, "{line:.100}");
            assert_eq!(refusal["error"]["code"], code, "{line:.100}");
        }
        assert_still_serves(&mut client).await;
    }
}

#[tokio::test]
async fn a_bad_line_that_is_no_request_does_not_stop_the_server() {
    for era in Era::BOTH {
        let mut client = start_fixture(era).await;
        for line in [
            "",
            "not json",
            r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":1e999}"#,
            r#"{"jsonrpc":"2.0","id":900,"error":"echoed"}"#,
        ] {
            client.write_line(line).await;
            assert_still_serves(&mut client).await;
        }
        client.write_line(r#"{"jsonrpc":"2.0"}"#).await;
        assert_eq!(client.read().await["error"]["code"], -32600);
        assert_still_serves(&mut client).await;
    }
}

/// Files cannot be polled, so they take the path that every stream does outside Linux.
#[test]
fn it_serves_from_a_file_with_a_bom_crlf_and_no_last_line_break() {
    let request =
        |id, method| Era::Modern.request(id, method, json!({ "name": "echo" }), &json!({}));
    let path = format!("{}/requests.jsonl", env!("CARGO_TARGET_TMPDIR"));
    let mut file = std::fs::File::create(&path).unwrap();
    write!(
        file,
        "\u{feff}{}\r\n{}\r\n{}",
        request(1, "server/discover"),
        request(2, "tools/call"),
        request(3, "tools/call")
    )
    .unwrap();
    let output = Command::new(FIXTURE)
        .stdin(std::fs::File::open(path).unwrap())
        .output()
        .unwrap();
    let answers: Vec<Value> = String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(output.status.success());
    assert_eq!(answers[0]["result"]["instructions"], "Try each tool.");
    assert_eq!(
        answers[1..]
            .iter()
            .map(|answer| &answer["result"]["isError"])
            .collect::<Vec<_>>(),
        [false, false]
    );
}

#[test]
fn a_client_that_never_speaks_is_no_error() {
    let output = Command::new(FIXTURE).stdin(Stdio::null()).output().unwrap();
    assert!(
        output.status.success() && output.stdout.is_empty(),
        "{output:?}"
    );
}
