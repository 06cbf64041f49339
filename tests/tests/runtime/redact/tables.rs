//! Text from other programs, shown as detail: code and prose stay, credentials and hosts go.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use toolfix_tests::{dynamic, toolset};

use super::{detail, logged};

const CREDENTIAL: &str = "Zq8xT2mK9vLp4RwY";

fn rows(table: &str) -> impl Iterator<Item = &str> {
    table
        .lines()
        .filter(|row| !row.is_empty() && !row.starts_with("# "))
}

fn cases(list: &str) -> Vec<String> {
    let cases: Value = serde_json::from_str(include_str!("../../../cases/redaction.json")).unwrap();
    serde_json::from_value(cases[list].clone()).unwrap()
}

/// The rows of both tables that have a place for a random credential.
fn places() -> Vec<String> {
    let mut places = cases("goes");
    for row in rows(include_str!("goes.txt")).filter(|row| row.contains('§')) {
        places.push(row.replace(['«', '»'], ""));
    }
    places
}

#[test]
fn code_and_prose_stay() {
    let cases = cases("stays");
    let mut wrong = Vec::new();
    for text in rows(include_str!("stays.txt")).chain(cases.iter().map(String::as_str)) {
        let shown = detail(text);
        if shown != text {
            wrong.push(format!("{text}\n  became {shown}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn exactly_what_is_marked_goes() {
    let mut wrong = Vec::new();
    for row in rows(include_str!("goes.txt")) {
        let (before, rest) = row.split_once('«').unwrap();
        let (_, after) = rest.split_once('»').unwrap();
        let shown = detail(&row.replace(['«', '»'], "").replace('§', CREDENTIAL));
        let marker = shown
            .strip_prefix(before)
            .and_then(|rest| rest.strip_suffix(after));
        if !matches!(marker, Some("[redacted]" | "[private host]")) {
            wrong.push(format!("{row}\n  became {shown}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The audit uses the same detector, and must not report a server for what toolfix has redacted.
#[test]
fn what_is_left_is_no_leak() {
    let mut wrong = Vec::new();
    let goes = rows(include_str!("goes.txt")).map(|row| row.replace(['«', '»'], ""));
    for row in goes.chain(cases("goes")) {
        let once = detail(&row.replace('§', CREDENTIAL));
        let tool = dynamic("work", json!({ "type": "object" })).description(once.clone());
        if !toolset([tool]).audit().findings().is_empty() {
            wrong.push(once);
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_credential_of_each_case_goes() {
    for case in cases("goes") {
        for credential in [
            CREDENTIAL,
            "a1b2c3d4e5f6g7h8",
            "Abcdefgh12345678",
            "K7QW2ZX9MBV4TPLD",
        ] {
            let shown = detail(&case.replace('§', credential));
            assert!(!shown.contains(credential), "{case} became {shown}");
            let cause = logged(&case.replace('§', credential));
            assert!(!cause.contains(credential), "{case} was logged as {cause}");
        }
    }
}

fn shows_a_piece(shown: &str, credential: &str) -> bool {
    (0..=credential.len() - 6).any(|at| shown.contains(&credential[at..at + 6]))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_random_credential_goes_from_any_place(
        place in prop::sample::select(places()),
        credential in prop_oneof![
            "[A-Za-z0-9]{16,64}",
            "[0-9a-f]{16,64}",
            "[A-Z2-7]{20,52}",
            "[a-z0-9]{20,40}",
            "[A-Za-z]{20,40}",
            "[a-z]{32,48}",
            "[A-Za-z0-9][A-Za-z0-9_-]{30,300}[A-Za-z0-9]",
        ],
        before in prop::sample::select(&["", "error: ", "2024-05-01T10:00:00Z WARN échec "][..]),
    ) {
        let shown = detail(&format!("{before}{}", place.replace('§', &credential)));
        prop_assert!(!shows_a_piece(&shown, &credential), "{}", shown);
    }

    #[test]
    fn a_password_with_punctuation_goes_whole(
        place in prop::sample::select(&["password=§", "DB_PASSWORD=§ retry", "password: §", "{\"password\":\"§\"}", "run --password '§'", "PASSWORD '§'"][..]),
        password in "[A-Za-z0-9]{2}[A-Za-z0-9!@#$%^&*()_+/.,;?~-]{12,30}[0-9]",
    ) {
        let shown = detail(&place.replace('§', &password));
        prop_assert!(!shows_a_piece(&shown, &password), "{}", shown);
    }
}
