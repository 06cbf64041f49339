//! What a real process prints of a panic.

use serde_json::{Value, json};
use toolfix_tests::wire::{Client, Era};

use crate::programs::SERVERS;

async fn stderr_after(tool: &str, arguments: Value) -> String {
    let mut client = Client::start(SERVERS, &["panics"], Era::Modern).await;
    assert_eq!(client.call(tool, arguments).await["error"]["code"], -32603);
    client.close().await.stderr
}

#[tokio::test]
async fn a_secret_does_not_reach_stderr_from_any_thread() {
    let at = |place| json!({ "place": place, "password": "open\"sesame" });
    let keys = json!({ "in_check": "sesame" });
    for (tool, arguments) in [
        ("crash", at("here")),
        ("crash", at("thread")),
        ("crash", at("task")),
        ("crash", json!({ "place": "", "keys": keys })),
        ("crash", json!({ "place": "", "keys": keys.to_string() })),
        ("crash_plainly", json!({ "password": "ses\u{1b}[1mame" })),
    ] {
        let stderr = stderr_after(tool, arguments).await;
        assert!(
            !stderr.contains("sesame") && !stderr.contains("mame"),
            "{stderr}"
        );
        let first_line = stderr.lines().next().unwrap();
        assert!(
            first_line.contains("panics.rs:") && first_line.contains("[secret]"),
            "{stderr}"
        );
    }
}

#[tokio::test]
async fn any_other_panic_goes_to_the_programs_hook() {
    let arguments = json!({ "place": "elsewhere", "password": "sesame" });
    let stderr = stderr_after("crash", arguments).await;
    assert!(stderr.starts_with("the program's hook: "), "{stderr}");
}

/// What is printed of a panic in this place, while another call has these secrets.
async fn stderr_beside(others: Value, place: &str) -> String {
    let mut client = Client::start(SERVERS, &["panics"], Era::Modern).await;
    let arguments = json!({ "own": others, "place": place, "password": "open-sesame" });
    client.call("crash_meanwhile", arguments).await;
    client.close().await.stderr
}

#[tokio::test]
async fn one_calls_secret_does_not_uncover_anothers() {
    let stderr = stderr_beside(json!(["open"]), "here").await;
    assert!(stderr.contains("refused Some(\"[secret]\")"), "{stderr}");
    assert!(!stderr.contains("sesame"), "{stderr}");
}

#[tokio::test]
async fn a_call_with_many_secrets_does_not_swallow_other_panics() {
    let many = (0..1000).map(|n| format!("key-{n}")).collect();
    let stderr = stderr_beside(many, "elsewhere").await;
    assert!(stderr.starts_with("the program's hook: "), "{stderr}");
}
