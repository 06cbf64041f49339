//! A long text is cut before it is redacted, and no cut shows a part of what must go.

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Failure, Kind};
use toolfix_tests::raise::raised_on;
use toolfix_tests::{failure, toolset};

fn quoting(text: &str) -> Failure {
    Failure::new(Kind::Business, "long", text, "shorten it").detail(text)
}

async fn shown(arguments: Value, text: &str) -> String {
    let reply = raised_on(arguments, quoting(text)).await;
    failure(reply).text().to_owned()
}

#[tokio::test]
async fn the_lines_of_the_middle_are_all_counted() {
    let lines: Vec<_> = (0..30_000).map(|n| format!("case {n} is fine")).collect();
    let text = shown(json!({}), &lines.join("\n")).await;
    let quoted: Vec<_> = text.lines().filter(|it| it.starts_with("> case")).collect();
    assert_eq!(quoted.last(), Some(&"> case 29999 is fine"));
    let gap = format!("\n> [{} lines left out]\n", lines.len() - quoted.len());
    assert!(text.contains(&gap), "{text}");
}

#[tokio::test]
async fn a_credential_that_begins_in_the_middle_goes() {
    let (lines, words) = ("compiling\n".repeat(8000), "compiling ".repeat(8000));
    let run = "Zq7Kx9".repeat(15_000);
    let block = "  Zq7Kx9Zq7Kx9Zq7Kx9Zq7Kx9Zq7Kx9Zq7Kx9Zq7Kx9Zq7Kx9\n".repeat(2000);
    let spaced = "Zq7Kx9 ".repeat(15_000);
    for (case, text) in [
        format!("{lines}-----BEGIN PRIVATE KEY-----\n{block}-----END PRIVATE KEY-----\nthe end"),
        format!("{lines}password: |\n{block}the end"),
        format!("{words}-----BEGIN PRIVATE KEY-----{run}-----END PRIVATE KEY-----\nthe end"),
        format!("{words}password={run} the end"),
        format!("{words}Authorization: Bearer {run} the end"),
        format!("{words}ghp_{run} the end"),
        format!("{words}password=\"{spaced}\" the end"),
        format!("{words}password='{spaced}' the end"),
        format!("{words}{{\"a\":1,\"token\":\"{run}\"}} the end"),
        format!("{words}<password>{run}</password> the end"),
        format!("password={run} the end"),
        format!("password=\"{spaced}\" the end"),
    ]
    .iter()
    .enumerate()
    {
        let text = shown(json!({}), text).await;
        assert!(!text.contains("Zq7"), "case {case}");
        assert!(text.contains("the end\nFix: "), "case {case}");
    }
}

/// A long password shrinks to a word, which brings the cut itself into view.
#[tokio::test]
async fn a_token_that_lies_across_a_cut_goes_whole() {
    let token = "ghp_Zq7Kx9Zq7Kx9Zq7Kx9Zq7Kx9Zq7Kx9Zq7Kx9 ";
    for shift in (0..token.len()).step_by(5) {
        let password = format!(" password={} ", "Wv3".repeat(9000) + &"W".repeat(shift));
        let text = format!("{password}{}{password}", token.repeat(1500));
        let text = shown(json!({}), &text).await;
        assert!(text.contains("[redacted] [redacted]") && text.contains('…'));
        for part in ["Zq", "q7", "Kx", "x9", "ghp"] {
            assert!(!text.contains(part), "{text}");
        }
    }
}

/// Fail with the key.
#[mcp_tool]
fn sign(#[arg(secret)] key: String) -> Result<(), Failure> {
    Err(quoting(&format!("bad key {key} here")))
}

#[tokio::test]
async fn a_long_secret_goes_whole() {
    let arguments = json!({ "key": "open sesame ".repeat(20_000) + "now" });
    let report = failure(toolset(tools![sign]).call("sign", arguments).await);
    assert_eq!(report.message(), Some("bad key [secret] here."));
    assert!(!report.text().contains("sesame"));
}

#[tokio::test]
async fn the_callers_own_words_stay_wherever_they_were_in_a_long_argument() {
    let filler = "nothing here ".repeat(20_000);
    let arguments = json!({ "rule": format!("{filler}use 10.0.0.7 {filler} letmein") });
    let text = shown(arguments, "10.0.0.7 10.0.0.8 password=letmein").await;
    assert!(text.starts_with("10.0.0.7 [private host] password=[redacted]"));
}

#[tokio::test]
async fn a_megabyte_that_is_nearly_all_leaks_keeps_both_its_ends() {
    let words = "password token= Bearer api_key: db.internal http:// 10.0.0 sk- eyJ. ";
    let text = format!("first {} last", words.repeat(15_000));
    let text = shown(json!({ "rule": text }), &text).await;
    assert!(text.contains("\n> first ") && text.contains(" last\nFix: "));
}
