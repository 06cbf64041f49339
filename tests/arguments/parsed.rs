//! Arguments as the transports parse them.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use toolfix::__private::{admitter, parse_arguments};
use toolfix::Limits;
use toolfix::prelude::*;

use crate::{showing, unlimited};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "unit")]
enum Length {
    Metres { amount: f64 },
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "Map<String, Value>")]
struct Sorted;

impl TryFrom<Map<String, Value>> for Sorted {
    type Error = &'static str;

    fn try_from(map: Map<String, Value>) -> Result<Self, Self::Error> {
        map.keys().is_sorted().then_some(Self).ok_or("not sorted")
    }
}

showing! { length: Length; sorted: Sorted; anything: Value; }

/// Whether the tool takes this JSON text for its one argument.
fn admits(tool: &str, limits: Limits, text: &str) -> bool {
    let toolset = unlimited(tools![length, sorted, anything]);
    let toolset = toolset.limits(limits).build().unwrap();
    let arguments = parse_arguments(&format!(r#"{{"v":{text}}}"#)).unwrap();
    admitter(&toolset, tool).unwrap()(arguments)
}

/// It takes the feature `serde-json-extras` for either of these to go wrong.
#[test]
fn numbers_are_respelt_and_keys_are_sorted() {
    let metres = r#"{"unit":"Metres","amount":1.50}"#;
    assert!(admits("length", Limits::default(), metres));
    assert!(admits("sorted", Limits::default(), r#"{"b":1,"a":1}"#));
}

#[test]
fn the_size_is_that_of_the_values_and_not_of_their_text() {
    let numbers = format!("[{}]", ["1e15"; 100].join(","));
    let written_again = serde_json::json!({ "v": vec![1e15; 100] }).to_string();
    let limit = |bytes| Limits::default().argument_bytes(bytes);
    assert!(admits("anything", limit(written_again.len()), &numbers));
    assert!(!admits(
        "anything",
        limit(written_again.len() - 1),
        &numbers
    ));
}

#[test]
fn the_depth_is_limited() {
    let limits = || Limits::default().argument_depth(3);
    assert!(admits("anything", limits(), "[[1]]"));
    assert!(!admits("anything", limits(), "[[[1]]]"));
}

#[test]
fn a_key_of_serde_json_cannot_bring_in_what_was_not_checked() {
    let limits = || Limits::default().argument_depth(3);
    let hidden = r#"{"$serde_json::private::RawValue":"[[[[1]]]]"}"#;
    assert!(!admits("anything", limits(), hidden));
    assert!(admits("anything", limits(), &hidden.replace('$', "")));
}
