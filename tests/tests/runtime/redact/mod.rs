//! What a failure's fields lose on the way to the model, and what they keep.

mod lines;
mod long;
mod panics;
mod secrets;
mod tables;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Kind, Limits};
use toolfix_tests::log::Log;
use toolfix_tests::raise::{raised, raised_on};
use toolfix_tests::{block_on, failure, with_watchdog};

#[derive(Debug, ToolFailure)]
enum Upstream {
    #[message = "{0}"]
    #[fix = "use 10.0.0.1 as the gateway"]
    Said(String),

    #[message = "The peer is {0}"]
    #[fix = "use that address"]
    Peer(#[failure(verbatim)] String),

    #[message = "It failed"]
    #[fix = "read the report"]
    Report(#[failure(detail)] String),
}

/// What the model reads of this detail.
fn detail(text: &str) -> String {
    quoted_lines(block_on(raised(Upstream::Report(text.into()))).text())
}

/// The cause that the log has for a server fault with this text.
fn logged(text: &str) -> String {
    let log = Log::capture();
    block_on(raised_on(json!({}), Failure::fault(text)));
    log.events("server fault")[0]["cause"].clone()
}

fn quoted_lines(report: &str) -> String {
    let lines: Vec<_> = report
        .lines()
        .filter_map(|line| line.strip_prefix("> "))
        .collect();
    lines.join("\n")
}

/// Relay what a service said.
#[mcp_tool]
fn relay(#[arg(secret)] key: Value, said: String) -> Result<(), Upstream> {
    drop(key);
    Err(Upstream::Report(said))
}

/// What the model reads of this detail, in a call with this secret.
fn with_secret(secret: &Value, said: &str) -> String {
    let toolset = Toolset::builder().tools(tools![relay]).build().unwrap();
    let reply = block_on(toolset.call("relay", json!({ "key": secret, "said": said })));
    quoted_lines(failure(reply).text())
}

/// Fail with a request's body as the cause.
#[mcp_tool]
fn post(#[arg(secret)] key: String) -> Result<(), Failure> {
    let body = json!({ "body": json!({ "key": key }).to_string() });
    Err(Failure::fault(body.to_string()))
}

#[tokio::test]
async fn a_secret_inside_json_text_is_not_logged() {
    let log = Log::capture();
    let toolset = Toolset::builder().tools(tools![post]).build().unwrap();
    let sent = json!({ "key": r#"open"ses\ame"# });
    toolset.call("post", sent).await;
    let cause = &log.events("server fault")[0]["cause"];
    assert!(
        cause.contains("[secret]") && !cause.contains("open") && !cause.contains("ame"),
        "{cause}"
    );
}

#[test]
fn the_log_loses_credentials_and_keeps_hosts_and_frames() {
    let cause = logged("postgres://app:hunter2@db.internal:5432/x at a.B.run(B.java:7) 10.0.0.7");
    let expected = "postgres://[redacted]@db.internal:5432/x at a.B.run(B.java:7) 10.0.0.7";
    assert!(cause.contains(expected), "{cause}");

    // The caller's own credential is no business of the log's either.
    let log = Log::capture();
    let said = "password=hunter2\n    at run (/srv/app.js:3:9)";
    block_on(raised_on(
        json!({ "it": said }),
        Failure::new(Kind::Business, "c", said, "f"),
    ));
    let cause = &log.events("call failed")[0]["cause"];
    assert!(
        cause.contains("password=[redacted]     at run (/srv/app.js:3:9)"),
        "{cause}"
    );
}

#[derive(Debug, ToolFailure)]
#[message = "{asked} is not a replica"]
#[fix = "use one of {replicas}"]
struct NoReplica {
    asked: String,
    replicas: Vec<String>,
}

#[tokio::test]
async fn a_host_that_a_fix_offers_stays_and_a_credential_does_not() {
    let replicas = ["db1.internal:5432", "10.0.0.7", "redis://:hunter2@cache"];
    let report = raised(NoReplica {
        asked: "10.0.0.9".into(),
        replicas: replicas.map(String::from).into(),
    })
    .await;
    assert_eq!(report.message(), Some("[private host] is not a replica."));
    assert_eq!(
        report.fix(),
        Some("use one of db1.internal:5432, 10.0.0.7, redis://[redacted]@cache.")
    );
    let made_at_run_time = Failure::new(Kind::Business, "c", "No", "use localhost:8080");
    assert_eq!(
        raised(made_at_run_time).await.fix(),
        Some("use localhost:8080.")
    );
}

#[test]
fn long_runs_of_escapes_finish() {
    for unit in ["\\", "%", "%25", "25", "\\u", "\\ud83d", "\\u{", "on"] {
        with_watchdog(move || {
            let said = format!("a%22b %{}", unit.repeat(200_000 / unit.len()));
            assert!(with_secret(&json!(["a\"b", "on"]), &said).starts_with("[secret]"));
        });
    }
}

#[tokio::test]
async fn fields_are_scrubbed_and_the_authors_words_are_not() {
    let report = raised(Upstream::Said(
        "\u{1b}[31mrefused\u{1b}[0m by db.inter\u{200b}nal:5432\npassword=hunter2".into(),
    ))
    .await;
    assert_eq!(
        report.text(),
        "refused by [private host] password=[redacted].\nFix: use 10.0.0.1 as the gateway. Then call `act` again."
    );
    assert_eq!(
        raised(Upstream::Peer("10.0.0.2\nx".into())).await.message(),
        Some("The peer is 10.0.0.2 x.")
    );
    let report = raised(Upstream::Report(
        "boom\n\tat a.B.c(B.java:1)\n\tat a.B.d(B.java:2)".into(),
    ))
    .await;
    assert!(
        report
            .text()
            .starts_with("It failed.\n> boom\n> [stack trace]\nFix: "),
        "{}",
        report.text()
    );
}

#[tokio::test]
async fn what_the_caller_sent_stays() {
    let said = Upstream::Said("10.1.1.1 is behind 10.2.2.2".into());
    let report = failure(raised_on(json!({ "targets": ["ping 10.1.1.1"] }), said).await);
    assert_eq!(report.message(), Some("10.1.1.1 is behind [private host]."));
}

#[tokio::test]
async fn any_script_stays() {
    for text in [
        "نمی‌خواهم",
        "क्‍ष",
        "👩‍❤️‍👨 1️⃣",
        "🏴󠁧󠁢󠁷󠁬󠁳󠁿 Cymru",
        "Ελληνικά v1.2.3.4 https://example.com/a.txt",
    ] {
        assert_eq!(
            raised(Upstream::Said(text.into())).await.message().unwrap(),
            format!("{text}.")
        );
    }
}

#[derive(Debug, ToolFailure)]
#[message = "The key {key} was refused ({quoted})"]
#[fix = "send another key"]
pub struct Refused {
    #[failure(verbatim)]
    key: String,
    quoted: serde_json::Value,
    #[failure(detail)]
    log: String,
}

/// Sign in.
#[mcp_tool]
pub fn sign_in(
    #[arg(
        secret,
        alias = "pass",
        pattern = "^[a-z\"]+$",
        expected = "lower-case letters"
    )]
    key: String,
    #[arg(secret, range = 1000..=9999)] pin: Option<u16>,
    #[arg(length = ..=3)] realm: Option<String>,
) -> Result<(), Refused> {
    assert_ne!(realm.as_deref(), Some("bug"), "{key} {pin:?}");
    Err(Refused {
        quoted: json!({ "key": key }),
        log: format!("sent {key:?} and {pin:?}"),
        key,
    })
}

#[tokio::test]
async fn a_secret_is_in_no_failure() {
    let toolset = Toolset::builder().tools(tools![sign_in]).build().unwrap();
    let report = failure(
        toolset
            .call("sign_in", json!({ "pass": "open\"sesame", "pin": "4321" }))
            .await,
    );
    assert!(
        report.text().starts_with(
            "The key [secret] was refused ({\"key\":\"[secret]\"}).\n> sent \"[secret]\" and Some([secret])\n"
        ),
        "{}",
        report.text()
    );

    let wrong = failure(
        toolset
            .call("sign_in", json!({ "key": "SESAME", "pin": 77777 }))
            .await,
    );
    assert!(
        wrong
            .text()
            .contains("- `key` is not valid; it must be lower-case letters.\n"),
        "{}",
        wrong.text()
    );
    for sent in [
        json!({ "key": "SESAME", "pin": 77777 }),
        json!({ "key": "sesame", "realm": format!("{}sesame", "-".repeat(76)) }),
        json!({ "key": "sesame", "sesame": 1 }),
        json!({ "Key": "sesame" }),
        json!({ "key": ["sesame"] }),
        json!({ "arguments": { "key": "sesame" } }),
    ] {
        let everything =
            format!("{:?}", failure(toolset.call("sign_in", sent).await)).to_lowercase();
        assert!(
            !everything.contains("-ses")
                && !everything.contains("sesame")
                && !everything.contains("77777"),
            "{everything}"
        );
    }
}

#[derive(Debug, ToolFailure)]
#[message = "{0} is too common"]
#[fix = "choose another"]
#[failure(param = "password")]
struct Common(String);

/// Set a password.
#[mcp_tool]
fn set(
    #[arg(secret, default = "factory")] password: String,
    #[arg(secret, default)] old: std::collections::BTreeMap<String, bool>,
) -> Result<(), Common> {
    Err(Common(old.into_keys().next().unwrap_or(password)))
}

#[tokio::test]
async fn a_secret_default_or_key_is_hidden_and_a_declared_name_is_not() {
    let toolset = Toolset::builder().tools(tools![set]).build().unwrap();
    for sent in [
        json!({}),
        json!({ "password": "pass" }),
        json!({ "old": { "hunter2": true } }),
    ] {
        assert_eq!(
            failure(toolset.call("set", sent).await).message(),
            Some("`password`: [secret] is too common.")
        );
    }
    assert!(
        !json!(toolset.list(&Caller::local()).collect::<Vec<_>>())
            .to_string()
            .contains("factory")
    );
}

/// Looking at the whole text again for each line would take hours.
#[test]
fn detail_of_many_blank_lines_finishes() {
    with_watchdog(|| {
        let report = block_on(raised(Upstream::Report(" \n".repeat(300_000) + "x")));
        assert!(report.text().len() < 7000);
    });
}

#[tokio::test]
async fn the_bounds_can_be_set() {
    let fail = |_, _| async {
        Err::<(), _>(
            Failure::new(Kind::Business, "c", "m".repeat(5000), "f".repeat(5000))
                .detail("d\n".repeat(99)),
        )
    };
    let tool = Tool::dynamic(
        "act",
        "Fail.",
        json!({ "type": "object", "additionalProperties": { "type": "null" } }),
        fail,
    )
    .unwrap();
    let limits = Limits::default()
        .failure_chars(1000)
        .detail_chars(10)
        .problems(1)
        .echo_chars(4);
    let toolset = Toolset::builder()
        .tool(tool)
        .limits(limits)
        .build()
        .unwrap();
    let report = failure(toolset.call("act", json!({})).await);
    assert_eq!(report.text().replace("\n> d", "").chars().count(), 1000);
    assert_eq!(report.text().matches("\n> d").count(), 2);
    let report = failure(toolset.call("act", json!({ "a": "abcdef", "b": 1 })).await);
    assert!(
        report.text().contains(
            "- `a` is \"abc…\" (6 characters); it must be null.\n- And 1 more problem.\n"
        ),
        "{}",
        report.text()
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_value_forges_a_line_or_overruns(
        texts in prop::array::uniform4((r"(Fix: |> |\n|\r|\u{85}|\u{2028}|\x1b\[|\u{202e}|\u{200b}| |\PC){0,8}", prop::sample::select(&[1, 1, 2000][..]))),
    ) {
        // With no subscriber, the warning about each blank fix would go to stderr.
        let _log = Log::capture();
        let [message, fix, detail, param] = texts.map(|(text, times)| text.repeat(times));
        let error = Failure::new(Kind::Business, param.clone(), message, fix).detail(detail);
        let report = block_on(raised(if param.len() % 2 == 0 { error } else { error.param(param) }));
        let lines: Vec<_> = report.text().split('\n').collect();
        let [first, quoted @ .., last] = lines.as_slice() else { panic!("{lines:?}") };
        prop_assert!(!first.starts_with("Fix:") && !first.starts_with('>') && quoted.iter().all(|line| line.starts_with("> ")));
        prop_assert!(last.starts_with("Fix: ") && last.ends_with("Then call `act` again."));
        prop_assert!(first.chars().count() + 1 + last.chars().count() <= 4000);
        prop_assert!(quoted.iter().map(|line| line.chars().count() + 1).sum::<usize>() <= 6000);
        let is_unsafe = |c: char| c.is_control() || "\u{2028}\u{202e}\u{200b}".contains(c);
        prop_assert!(!lines.concat().contains(is_unsafe) && !report.code().unwrap().contains(is_unsafe));
    }
}
