use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::Sort;

fn first_leak(line: &str) -> Option<Sort> {
    super::first_leak(line, Sort::ALL).map(|(sort, _)| sort)
}

fn scrub(text: &str) -> String {
    let lines = text.lines().map(str::to_owned).collect();
    let lines = super::lines(lines, usize::MAX, Sort::ALL, |_| false);
    Vec::from_iter(lines.into_iter().map(super::Line::into_text)).join("\n")
}

#[test]
fn takes_what_must_go() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    for (text, scrubbed) in [
        (
            "postgres://app:p@ss@db.prod.internal:5432/x",
            "postgres://[redacted]@[private host]/x",
        ),
        (
            "redis://:hunter2@cache:6379",
            "redis://[redacted]@[private host]",
        ),
        (
            "GET https://api.example.com/v1?q=1&api_key=abc&key=k",
            "GET https://api.example.com/v1?q=1&api_key=[redacted]&key=[redacted]",
        ),
        (
            "Authorization: Bearer abc.def.ghi was refused",
            "Authorization: Bearer [redacted] was refused",
        ),
        ("sent Basic dXNlcjpwYXNz.", "sent Basic [redacted]."),
        (
            r#"{"password": "open sesame", "n": 1}"#,
            r#"{"password": "[redacted]", "n": 1}"#,
        ),
        (
            r#"Config { token: Some("abc") }"#,
            r#"Config { token: Some("[redacted]") }"#,
        ),
        (
            "DB_PASSWORD=letmein; retry",
            "DB_PASSWORD=[redacted]; retry",
        ),
        (
            "postgres://app:Xy7/Qp9z@db.example.com/x",
            "postgres://[redacted]@db.example.com/x",
        ),
        (
            "password:  Hunter22, pwd   = Hunter22",
            "password:  [redacted], pwd   = [redacted]",
        ),
        (
            r#""password" => "a b" secret=/abc pwd=a&B2 end"#,
            r#""password" => "[redacted]" secret=[redacted] pwd=[redacted] end"#,
        ),
        ("Cookie: a=b; sid=123", "Cookie: [redacted]"),
        ("password: hunter2", "password: [redacted]"),
        (&format!("bad {token}."), "bad [redacted]."),
        (
            "connect to 10.0.3.7:5432 failed.",
            "connect to [private host] failed.",
        ),
        ("no route to 192.168.1.1.", "no route to [private host]."),
        (
            "[fd00::1]:80 and ::1 and fe80::2: down",
            "[[private host]]:80 and [private host] and [private host]: down",
        ),
        ("http://[::1]:8080/", "http://[[private host]]:8080/"),
        (
            "ask LOCALHOST:80 or api.default.svc",
            "ask [private host] or [private host]",
        ),
        (
            "boom\n    at run (/srv/app.js:3:9)\n    at node:internal/main:1:1\nend",
            "boom\n[stack trace]\nend",
        ),
        ("boom at a.B.run(B.java:7) end", "boom [stack trace] end"),
        (
            "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    f()\nKeyError: 1",
            "[stack trace]\nKeyError: 1",
        ),
        (
            "x\nstack backtrace:\n   0: app::run\n             at ./src/a.rs:1:2\n   1: main",
            "x\n[stack trace]",
        ),
        (
            "goroutine 1 [running]:\nmain.f(0x1)\n /a/b.go:3 +0x1d",
            "[stack trace]",
        ),
        (
            "-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----\nok",
            "[redacted]\nok",
        ),
        (
            "3 | if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") {\nerror: could not compile it\nok",
            "[redacted]\nerror: could not compile it\nok",
        ),
    ] {
        assert_eq!(scrub(text), scrubbed);
        // A drill reviews text that has been redacted, so a marker must not look like a leak.
        assert_eq!(scrubbed.lines().find_map(first_leak), None, "{scrubbed}");
    }
}

#[test]
fn keeps_what_must_stay() {
    for text in [
        "The password is wrong, and the token: expired. A bearer instrument needs Basic understanding.",
        "Upgrade from 1.2.3.4 to version 10.2.0.4, or v10.0.0.1.",
        "See .env.local, settings.local.json, src/internal/main.rs:10:5 and report.final.pdf",
        "https://example.com:8443/a?page_token=abc&q=key#local and https://8.8.8.8/ and s3://bucket/key",
        "https://example.com?to=ada@example.com or ssh://git@example.com/repo",
        "error[E0308]: mismatched types\n --> src/main.rs:4:18\n  |\n4 |     let token = x;"
            .replace("token", "count")
            .as_str(),
        "https://example.com:8443/@ada and if token == other and secret://vault and auth::token::Error",
        "unexpected token: '}' at line 3 (column 4)",
        "at noon (12:30) we use std::fmt::Debug, a[::1], 12:30:45 and 2001:db8::1",
        "Caused by:\n    0: disk full\n    1: std::io gave up",
        "座席がありません。 لا توجد مقاعد. Мест нет 👩‍👩‍👧 max_tokens=5 sk-learn-is-a-library-for-python3",
    ] {
        assert_eq!(scrub(text), text);
    }
}

/// Each trigger sets off a rule. The benchmarks' test `growth` counts the work that such runs cost.
#[test]
fn a_long_run_of_any_trigger_does_not_hide_the_leaks_after_it() {
    let triggers: Vec<String> = serde_json::from_str(include_str!("triggers.json")).unwrap();
    for trigger in triggers {
        let run = trigger.repeat(4000 / trigger.len());
        let scrubbed = scrub(&format!("{run} and then 172.16.9.9 said password=hunter2"));
        assert!(!scrubbed.contains("172.16"), "{trigger:?}");
        assert!(!scrubbed.contains("hunter2"), "{trigger:?}");
    }
}

#[test]
fn the_audit_finds_what_redaction_takes_out() {
    for (text, sort) in [
        ("password=hunter2", Sort::Credential),
        ("redis://_cache", Sort::Host),
        ("redis://:a@example.com", Sort::Credential),
        ("curl -u ada:letmein", Sort::Credential),
        ("password: letmein", Sort::Credential),
        ("key: Zq8xT2mK9vLp4RwY", Sort::Credential),
        ("-----BEGIN PRIVATE KEY-----", Sort::Credential),
        ("see db.internal:5432", Sort::Host),
        ("    at node:internal/main:1:1", Sort::Frame),
    ] {
        assert_eq!(first_leak(text), Some(sort), "{text}");
        assert_ne!(scrub(text), text);
    }
    assert_eq!(first_leak("let token: u32 = self.local;"), None);
}

const NOISE: &[&str] = &[
    "://", "http", "token", "Bearer", "at", " ", ":", "=", "\"", "'", "@", "?", "&", "(", ")", ".",
    "[", "]", "\\", "-", "é", "日", "10.0.0.1", "fd00", "a.js:1", "x", "\n", "\\n", "name",
    "value", ": |", "<", ">", "</",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn leaks_are_ordered_and_planted_ones_go(
        noise in prop::collection::vec(select(NOISE), 0..=24).prop_map(|parts| parts.concat()),
    ) {
        let leaks = super::leaks(&noise, Sort::ALL);
        prop_assert!(leaks.iter().all(|leak| noise.get(leak.span.clone()).is_some_and(|span| !span.is_empty())));
        prop_assert!(leaks.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        let scrubbed = scrub(&format!("172.16.9.9 password=hunter2 {noise} then 172.16.9.9"));
        prop_assert!(!scrubbed.contains("172.16") && !scrubbed.contains("hunter2"), "{}", scrubbed);
    }
}
