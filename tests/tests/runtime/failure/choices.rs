//! The values that a failure offers: the nearest come first, and a look-alike is pointed out.

use serde_json::{Value, json};
use toolfix::Report;
use toolfix::prelude::*;
use toolfix_tests::raise::raised_on;
use toolfix_tests::{assert_has, failure, toolset};

#[derive(Debug, ToolFailure)]
#[message = "There is no such thing"]
#[fix = "use one of {known}"]
#[failure(param = path)]
struct Unknown {
    path: &'static str,
    known: Value,
}

async fn offered(path: &'static str, sent: Value, known: Value) -> Report {
    failure(raised_on(json!({ "id": sent }), Unknown { path, known }).await)
}

fn tables_and(last: &str) -> Value {
    let tables = (0..500).map(|n| format!("table_{n}"));
    tables.chain([last.to_owned()]).collect()
}

#[tokio::test]
async fn a_list_that_is_cut_starts_with_the_nearest() {
    for (path, sent, meant) in [
        ("id", json!("custmers"), "customers"),
        ("id", json!("mian"), "main"),
        ("id", json!("ORDER-ITEMS"), "order_items"),
        ("id", json!("report.md"), "docs/2026/report.md"),
        ("id", json!(["table_1", "usres"]), "users"),
        ("id[1].name", json!([0, { "name": "usres" }]), "users"),
    ] {
        let report = offered(path, sent, tables_and(meant)).await;
        let fix = report.fix().unwrap();
        assert!(
            fix.starts_with(&format!("use one of {meant}, table_")),
            "{fix}"
        );
        assert!(fix.ends_with(" and 481 more."), "{fix}");
    }
    let numbers = (0..100).map(|n| n * 10).collect();
    let report = offered("id", json!(698), numbers).await;
    assert_has(report.text(), "use one of 700, 690, 710, ");
}

#[tokio::test]
async fn a_list_keeps_its_order_if_it_is_whole_or_nothing_is_near() {
    let report = offered("id", json!("pears"), json!(["fig", "pear"])).await;
    assert_eq!(report.fix(), Some("use one of fig, pear."));
    for (path, sent) in [
        ("id", json!("zzz")),
        ("id", json!({})),
        ("page", json!("x")),
    ] {
        let report = offered(path, sent, tables_and("x")).await;
        assert_has(report.text(), "use one of table_0, table_1, table_2, ");
    }
}

#[tokio::test]
async fn a_few_long_items_are_cut_between_items() {
    let item = |name: &str| format!("{}{name}", "folder/".repeat(20));
    let known = ["a", "b", "c", "d", "e", "notes"].map(item);
    let report = offered("id", json!("notes"), json!(known)).await;
    let fix = format!(
        "use one of {}, {}, {} and 3 more.",
        known[5], known[0], known[1]
    );
    assert_eq!(report.fix(), Some(fix.as_str()));
}

/// Open.
#[mcp_tool]
fn open(#[arg(secret)] _key: String) -> Result<(), Unknown> {
    let known = tables_and("sesame street");
    Err(Unknown { path: "key", known })
}

#[tokio::test]
async fn nothing_is_compared_that_may_not_be_shown() {
    let sent = json!({ "key": "sesame\u{a0}street" });
    let report = failure(toolset(tools![open]).call("open", sent).await);
    assert!(!report.text().contains("sesame"), "{}", report.text());

    let report = offered(
        "id",
        json!("password=letmeon"),
        tables_and("password=letmein"),
    )
    .await;
    assert!(!report.text().contains("password"), "{}", report.text());
}

#[tokio::test]
async fn a_look_alike_is_spelt_out_so_that_it_can_be_copied() {
    for (sent, real, has, where_sent) in [
        (
            "9 AM.png",
            "9\u{202f}AM.png",
            "a no-break space (U+202F)",
            "a space",
        ),
        ("a\u{a0}b", "a b", "a space", "a no-break space (U+00A0)"),
        ("notes", "no\u{200b}tes", "U+200B", "nothing"),
        ("notes", "notes ", "a space", "nothing"),
        ("a b", "a  b", "a space", "nothing"),
        ("Ada's", "Ada’s", "U+2019", "U+0027"),
        ("café.txt", "cafe\u{301}.txt", "U+0065, U+0301", "U+00E9"),
        ("data", "d\u{430}ta", "U+0430", "U+0061"),
    ] {
        let report = offered("id", json!(sent), json!(["other", real])).await;
        let (_, note) = report
            .message()
            .unwrap()
            .split_once("only looks like ")
            .unwrap();
        let (literal, difference) = note.split_once(", which has ").unwrap();
        assert!(literal.is_ascii());
        assert_eq!(serde_json::from_str::<String>(literal).unwrap(), real);
        assert_eq!(difference, format!("{has} where you sent {where_sent}."));
    }
    for known in [json!(["a b", "a\u{a0}b"]), json!(["A b", "ab", "a_b"])] {
        let report = offered("id", json!("a b"), known).await;
        assert_eq!(report.message(), Some("`id`: There is no such thing."));
    }
    let lone = offered("id", json!("a b"), json!("a\u{a0}b")).await;
    assert_has(lone.text(), r#"only looks like "a\u00a0b""#);
}

#[tokio::test]
async fn the_lines_of_a_private_key_are_not_moved_ahead_of_its_first() {
    let line = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj";
    let mut lines = vec!["-----BEGIN PRIVATE KEY-----"];
    lines.extend([line; 25]);
    lines.push("-----END PRIVATE KEY-----");
    let report = offered("id", json!("a bad answer, just us"), json!(lines)).await;
    assert!(!report.text().contains("MIIE"), "{}", report.text());
}
