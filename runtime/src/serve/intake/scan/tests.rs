//! The scanner is held to serde_json, however the bytes are cut into pieces.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};

use super::*;
use crate::arguments::exceeds_depth;

fn runner() -> TestRunner {
    TestRunner::new(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })
}

fn scan(bytes: &[u8], piece_bytes: usize) -> (Heading, Option<Span>) {
    let mut scanner = Scanner::default();
    for piece in bytes.chunks(piece_bytes) {
        scanner.feed(piece);
    }
    scanner.finish()
}

/// Values whose keys and strings look like the parts of a message. Each number and escape is one
/// byte once parsed.
fn value() -> impl Strategy<Value = Value> {
    let texts = &[
        "id",
        "arguments",
        "params",
        "\"},\"id\":",
        "\\",
        "é\u{1}\n[",
        "",
    ][..];
    let leaf = prop_oneof![
        select(texts).prop_map(Value::from),
        (0..10).prop_map(Value::from)
    ];
    leaf.prop_recursive(5, 24, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::Array),
            prop::collection::vec((select(texts), inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// The length as compact JSON before escaping.
fn unescaped_length(value: &Value) -> usize {
    let compact = value.to_string();
    let mut length = compact.len();
    let mut bytes = compact.bytes();
    while let Some(byte) = bytes.next() {
        if byte == b'\\' {
            length -= if bytes.next() == Some(b'u') { 5 } else { 1 };
        }
    }
    length
}

#[test]
fn it_finds_and_measures_what_a_parser_would() {
    let cases = (
        value(),
        value(),
        Just([0, 1, 2, 3]).prop_shuffle(),
        1..40_usize,
    );
    let compare = |(arguments, other, order, piece_bytes): (Value, Value, [usize; 4], usize)| {
        let params = json!({ "_meta": other, "arguments": arguments, "id": other });
        let members = [
            r#""\u0069d" : "a,}""#.to_owned(),
            r#""method":"tools\/call""#.to_owned(),
            format!(r#""params": {params:#}"#),
            format!(r#""arguments":{other}"#),
        ];
        let text = format!("{{{}}}", order.map(|n| members[n].as_str()).join(" , "));
        let (heading, span) = scan(text.as_bytes(), piece_bytes);
        prop_assert_eq!(heading.id, Id::Known(RequestId::String("a,}".into())));
        prop_assert_eq!(heading.kind, Kind::Call);
        let Span { range, size } = span.unwrap();
        prop_assert_eq!(
            &serde_json::from_str::<Value>(&text[range]).unwrap(),
            &arguments
        );
        prop_assert_eq!(size.least_bytes, unescaped_length(&arguments));
        let depth = (0..).find(|levels| !exceeds_depth(&(&arguments).into(), *levels));
        prop_assert_eq!(Some(size.depth), depth);
        Ok(())
    };
    runner().run(&cases, compare).unwrap();
}

#[test]
fn any_bytes_give_a_span_within_them_however_they_are_cut() {
    let parts = &[
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        "\"",
        "\\",
        "\\u",
        "1",
        " ",
        "\"id\":",
        "\"arguments\":",
        "\"params\":{",
    ][..];
    let cases = (prop::collection::vec(select(parts), 0..20), 1..5_usize);
    let check = |(parts, piece_bytes): (Vec<&str>, usize)| {
        let text = format!(r#"{{"params":{{"arguments":{}"#, parts.concat());
        let whole = scan(text.as_bytes(), text.len());
        prop_assert_eq!(&scan(text.as_bytes(), piece_bytes), &whole);
        if let Some(span) = whole.1 {
            prop_assert!(text.get(span.range).is_some());
        }
        Ok(())
    };
    runner().run(&cases, check).unwrap();
}
