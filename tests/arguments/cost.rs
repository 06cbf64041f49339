//! The work that one call's arguments can cause is bounded.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use std::collections::BTreeMap;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolfix::Limits;
use toolfix::prelude::*;

use crate::common::{assert_has, block_on, echo, failure, is_success, with_watchdog};
use crate::log::Log;
use crate::{one_argument, unlimited};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Json {
    Number(f64),
    List(Vec<Json>),
    Map(BTreeMap<String, Json>),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Twice {
    A { kid: Box<Twice>, x: u32 },
    B { kid: Box<Twice>, y: u32 },
    Leaf(u32),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "op")]
enum Tagged {
    And { kid: Box<Tagged> },
    Or { kid: Box<Tagged> },
    Leaf { data: Vec<u8> },
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Plain {
    kid: Option<Box<Plain>>,
    data: Option<Vec<u8>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Flattened {
    #[serde(flatten)]
    inner: Inner,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Inner {
    kid: Option<Box<Flattened>>,
    data: Option<Vec<u8>>,
}

/// Take any of these.
#[mcp_tool]
async fn take(
    json: Option<Json>,
    #[arg(trust_serde)] twice: Option<Twice>,
    tagged: Option<Tagged>,
    plain: Option<Plain>,
    flattened: Option<Flattened>,
) {
    drop((json, twice, tagged, plain, flattened));
}

fn nested(levels: usize, leaf: Value, wrap: fn(Value) -> Value) -> Value {
    (0..levels).fold(leaf, |inner, _| wrap(inner))
}

/// Whether the call runs. If not, it must be for its size.
fn runs(argument: &str, value: Value) -> bool {
    // This limit allows about a million copies, so that the test needs no large value.
    let limits = Limits::default().argument_bytes(256 * 1024);
    static TOOLSET: OnceLock<Toolset> = OnceLock::new();
    let toolset = TOOLSET.get_or_init(|| unlimited(tools![take]).limits(limits).build().unwrap());
    let reply = block_on(toolset.call("take", json!({ argument: value })));
    if is_success(&reply) {
        return true;
    }
    let report = failure(reply);
    assert_eq!(report.code(), Some("arguments_too_large"));
    assert_has(report.text(), "what this tool can read at such a depth");
    false
}

#[test]
fn a_type_that_copies_at_each_level_is_bounded_and_a_plain_one_is_not() {
    let data = |length| vec![0; length];
    let list: fn(Value) -> Value = |inner| json!([inner]);
    let kid: fn(Value) -> Value = |inner| json!({ "kid": inner });
    let tagged: fn(Value) -> Value = |inner| json!({ "op": "Or", "kid": inner });
    for (levels, length, fits) in [(4, 18_000, true), (60, 100, true), (60, 18_000, false)] {
        let leaf = json!({ "data": data(length) });
        let tagged_leaf = json!({ "op": "Leaf", "data": data(length) });
        assert_eq!(
            runs("json", nested(levels, json!(data(length)), list)),
            fits
        );
        assert_eq!(runs("tagged", nested(levels, tagged_leaf, tagged)), fits);
        assert_eq!(runs("flattened", nested(levels, leaf.clone(), kid)), fits);
        assert!(runs("plain", nested(levels, leaf, kid)));
    }
}

#[test]
fn variants_that_both_recurse_are_bounded() {
    with_watchdog(|| {
        let wrap: fn(Value) -> Value = |inner| json!({ "kid": inner, "y": 1 });
        assert!(runs("twice", nested(12, json!(1), wrap)));
        assert!(!runs("twice", nested(40, json!(1), wrap)));
        assert!(!runs("twice", nested(40, json!("1"), wrap)));

        // The search for an alias must not be led into the same work.
        let toolset = unlimited(tools![take]).build().unwrap();
        let unknown = nested(40, json!({ "kid": 1, "y": 1, "z": 1 }), wrap);
        let reply = block_on(toolset.call("take", json!({ "twice": unknown })));
        assert_eq!(failure(reply).code(), Some("invalid_arguments"));
    });
}

#[tokio::test]
async fn problems_are_counted_exactly_up_to_a_thousand() {
    let integer = json!({ "type": "integer" });
    let schema = json!({ "items": integer, "additionalProperties": integer });
    let toolset = echo(one_argument(schema), false).unwrap();
    for (wrong, line) in [
        (999, "- And 989 more problems."),
        (5000, "- And at least 990 more problems."),
    ] {
        let map: Value = (0..wrong).map(|key| (key.to_string(), true)).collect();
        for sent in [json!(vec![true; wrong]), map] {
            assert_has(
                failure(toolset.call("echo", json!({ "v": sent })).await).text(),
                line,
            );
        }
    }
}

#[tokio::test]
async fn repair_stops_in_a_list_that_has_problems_enough_and_only_there() {
    let integers = json!({ "items": { "type": "integer" } });
    let schema = json!({ "type": "object", "properties": { "a": integers, "z": integers }, "required": ["z", "a"] });
    let toolset = echo(schema, false).unwrap();
    let mut wrong = vec![json!(true); 1000];
    wrong.push(json!("1"));

    let log = Log::capture();
    let report = failure(
        toolset
            .call("echo", json!({ "a": wrong, "z": vec!["1"; 3000] }))
            .await,
    );
    assert_eq!(report.problems()[0].path(), "a[0]");
    assert_eq!(log.events("arguments repaired")[0]["paths"], "z[]");
}
