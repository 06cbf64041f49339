//! What must not change when another crate turns on serde_json's `arbitrary_precision` or
//! `preserve_order`.
//!
//! The arguments are parsed from text, since only then do they keep their spelling and their order.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use toolfix::prelude::*;

use crate::common::{echo, structured};
use crate::{lines, one_argument, showing, shown, unlimited};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "unit")]
enum Length {
    Metres { amount: f64 },
    Steps { amount: i32 },
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Labels {
    #[serde(default, alias = "a")]
    id: u8,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

showing! { length: Length; labels: Labels; }

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[cfg(feature = "serde-json-extras")]
#[test]
fn the_features_are_on() {
    let text = r#"{"b":1.50,"a":1}"#;
    assert_eq!(parsed(text).to_string(), text);
}

#[tokio::test]
async fn a_number_reaches_a_tagged_type_however_it_is_spelt() {
    let toolset = unlimited(tools![length]).build().unwrap();
    for (unit, amount, received) in [
        ("Metres", "1.50", "1.5"),
        ("Metres", "1e2", "100.0"),
        ("Metres", r#""1.50""#, "1.5"),
        ("Metres", "18446744073709551616", "1.8446744073709552e19"),
        ("Metres", "-0", "-0.0"),
        ("Steps", "-2.0", "-2"),
        ("Steps", "1E2", "100"),
        ("Steps", "-0", "0"),
    ] {
        let sent = parsed(&format!(r#"{{"v":{{"unit":"{unit}","amount":{amount}}}}}"#));
        assert_eq!(
            shown(&toolset, "length", sent).await,
            format!("{unit} {{ amount: {received} }}")
        );
    }
}

#[tokio::test]
async fn a_number_that_no_double_holds_is_refused() {
    let toolset = echo(one_argument(json!({ "type": "number" })), false).unwrap();
    assert_eq!(
        lines(&toolset, "echo", json!({ "v": "1e999" })).await.len(),
        1
    );
    // Only with `arbitrary_precision` does it get past the parser.
    if let Ok(sent) = serde_json::from_str(r#"{"v":1e999}"#) {
        assert_eq!(lines(&toolset, "echo", sent).await.len(), 1);
    }
}

#[tokio::test]
async fn keys_are_sorted_for_the_function_and_among_the_problems() {
    let toolset = echo(one_argument(json!({})), false).unwrap();
    let reply = toolset
        .call("echo", parsed(r#"{"v":{"b":1.50,"a":[1e2]}}"#))
        .await;
    assert_eq!(
        structured(reply).to_string(),
        r#"{"v":{"a":[100.0],"b":1.5}}"#
    );

    let problems = lines(&toolset, "echo", parsed(r#"{"v":1,"zz":1,"yy":1}"#)).await;
    assert!(
        problems[0].starts_with("`yy`") && problems[1].starts_with("`zz`"),
        "{problems:?}"
    );

    let toolset = unlimited(tools![labels]).build().unwrap();
    assert_eq!(
        shown(
            &toolset,
            "labels",
            parsed(r#"{"v":{"c":true,"a":1,"b":true}}"#)
        )
        .await,
        r#"Labels { id: 1, rest: {"b": Bool(true), "c": Bool(true)} }"#
    );
}

#[cfg(feature = "serde-json-extras")]
#[tokio::test]
async fn a_raw_value_gets_its_json_as_text() {
    showing! { raw: Vec<Box<serde_json::value::RawValue>>; }
    let toolset = unlimited(tools![raw]).build().unwrap();
    let received = shown(&toolset, "raw", json!({ "v": [{ "a": [1] }] })).await;
    assert_eq!(received, r#"[RawValue({"a":[1]})]"#);
}
