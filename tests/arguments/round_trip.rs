//! Whenever the function runs, it has every value that was sent.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::process::Command;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfix::{Reply, mcp_tool, tools};

use crate::common::{assert_has, block_on, structured};
use crate::{showing, shown, unlimited};

macro_rules! derived {
    ($($item:item)*) => { $(#[derive(Debug, Serialize, Deserialize, JsonSchema)] $item)* };
}

derived! {
    enum Colour { #[serde(alias = "Crimson")] Blue, #[serde(alias = "Lime")] Green, Red }
    struct Leaf { #[serde(alias = "x")] a: Option<u8>, b: Option<String> }
    struct Empty {}

    #[serde(untagged)]
    enum SmallFirst { None {}, A { a: u8 }, Both { a: u8, b: String } }
    #[serde(untagged)]
    enum LargeFirst { Both { a: u8, b: String }, A { a: u8 }, C { c: Colour }, Text(String) }
    #[serde(untagged)]
    enum Optional { Leaf(Leaf), C { c: Colour }, List(Vec<u8>) }
    #[serde(untagged)]
    enum Deep { Small { kid: Leaf }, Large { kid: Flat }, Many(Vec<Deep>) }
    #[serde(untagged)]
    enum Lists { Leaves(Vec<Leaf>), Tagged(Vec<Tagged>), Map(BTreeMap<String, Optional>) }

    #[serde(tag = "t")]
    enum Tagged {
        #[serde(alias = "Only")] One { a: u8 },
        Two { #[serde(alias = "x")] a: u8, c: Option<Colour>, kid: Option<Box<Tagged>> },
        Leaf(Leaf),
        Unit,
    }
    #[serde(tag = "t", content = "kid")]
    enum Adjacent { #[serde(alias = "Only")] One(SmallFirst), Two(u8, Colour), Unit }
    enum External { #[serde(alias = "Only")] One(u8), Two(Optional), Unit }

    struct Flat { c: Colour, #[serde(flatten)] leaf: Leaf }
    struct FlatTagged { b: String, #[serde(flatten)] tagged: Option<Simple> }
    #[serde(tag = "t")]
    enum Simple { #[serde(alias = "Only")] One { a: u8 }, Unit }
    struct FlatUntagged { c: Colour, #[serde(flatten)] rest: SmallFirst }
    struct FlatMap { a: u8, #[serde(flatten)] rest: BTreeMap<String, Colour> }

    struct Wide {
        empty: Option<Empty>,
        small_first: Option<SmallFirst>,
        large_first: Option<LargeFirst>,
        optional: Option<Optional>,
        deep: Option<Deep>,
        lists: Option<Lists>,
        tagged: Option<Tagged>,
        adjacent: Option<Adjacent>,
        external: Option<External>,
        flat: Option<Vec<Flat>>,
        flat_tagged: Option<FlatTagged>,
        flat_untagged: Option<FlatUntagged>,
        flat_map: Option<FlatMap>,
    }
}

/// Return what was received.
#[mcp_tool]
async fn wide(#[arg(flatten)] all: Wide) -> Wide {
    all
}

/// Valid values of each argument, which the test then edits.
fn seeds() -> Vec<Value> {
    vec![
        json!({ "empty": {} }),
        json!({ "small_first": {} }),
        json!({ "small_first": { "a": 1 } }),
        json!({ "large_first": { "a": 1, "b": "b" } }),
        json!({ "large_first": { "c": "Lime" } }),
        json!({ "optional": { "x": 1 } }),
        json!({ "optional": [1] }),
        json!({ "deep": { "kid": { "a": 1 } } }),
        json!({ "deep": [[{ "kid": { "b": "b" } }]] }),
        json!({ "lists": [{ "a": 1 }, {}] }),
        json!({ "lists": [{ "t": "Unit" }] }),
        json!({ "lists": { "a": { "b": "b" } } }),
        json!({ "tagged": { "t": "Two", "x": 1, "kid": { "t": "Only", "a": 2 } } }),
        json!({ "tagged": { "t": "Leaf" } }),
        json!({ "adjacent": { "t": "Only", "kid": {} } }),
        json!({ "adjacent": { "t": "Two", "kid": [1, "Crimson"] } }),
        json!({ "external": { "Only": 1 } }),
        json!({ "external": { "Two": { "a": 1 } } }),
        json!({ "flat": [{ "c": "Crimson", "x": 1 }] }),
        json!({ "flat_tagged": { "b": "b", "t": "One", "a": 1 } }),
        json!({ "flat_untagged": { "c": "Red" } }),
        json!({ "flat_map": { "a": 1, "b": "Lime" } }),
    ]
}

/// Goes down the route as far as there are lists and objects, and adds to the last, or takes from it.
fn edit(value: &mut Value, route: &[usize], key: &str, new: Option<Value>) {
    let mut children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    children.retain(|child| child.is_array() || child.is_object());
    if let [step, rest @ ..] = route
        && !children.is_empty()
    {
        let child = children.swap_remove(step % children.len());
        return edit(child, rest, key, new);
    }
    match (value, new) {
        (Value::Array(items), Some(new)) => items.push(new),
        (Value::Array(items), None) => drop(items.pop()),
        (Value::Object(fields), Some(new)) => drop(fields.insert(key.to_owned(), new)),
        (Value::Object(fields), None) => drop(fields.remove(key)),
        _ => {}
    }
}

fn canonical(word: &str) -> &str {
    match word {
        "x" => "a",
        "Only" => "One",
        "Crimson" => "Blue",
        "Lime" => "Green",
        other => other,
    }
}

/// Whether each value that was sent is in its place, though perhaps repaired or under its proper name.
fn is_kept(sent: &Value, received: &Value) -> bool {
    let text = |scalar: &Value| scalar.as_str().map_or(scalar.to_string(), str::to_owned);
    match (sent, received) {
        (Value::Null, _) => received.is_null(),
        (Value::Array(sent), Value::Array(received)) => {
            sent.len() == received.len() && sent.iter().zip(received).all(|(a, b)| is_kept(a, b))
        }
        (Value::Object(sent), Value::Object(_)) => sent.iter().all(|(key, field)| {
            field.is_null()
                || is_kept(field, &received[key])
                || is_kept(field, &received[canonical(key)])
        }),
        _ => text(sent) == text(received) || canonical(&text(sent)) == text(received),
    }
}

#[test]
fn serialising_what_the_function_received_gives_back_what_was_sent() {
    let toolset = unlimited(tools![wide]).build().unwrap();
    let keys = select(&["a", "b", "c", "t", "x", "kid"][..]);
    let values = select(vec![
        json!(1),
        json!("2"),
        json!("b"),
        json!("Red"),
        json!("Crimson"),
        json!("Lime"),
        json!("Only"),
        json!("Two"),
        json!("Unit"),
        json!(null),
        json!({}),
        json!([]),
        json!({ "a": 1 }),
        json!({ "c": "Red" }),
        json!({ "t": "Unit" }),
    ]);
    let edits = vec(
        (
            vec(0..3_usize, 1..4),
            keys,
            prop::option::weighted(0.8, values),
        ),
        0..3,
    );
    let config = ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    /// The route to an object, a key of it, and the key's new value if it is to have one.
    type Edit = (Vec<usize>, &'static str, Option<Value>);
    let ran = Cell::new(0);
    let faults = Cell::new(0);
    // The faults go to the log, and not to the test's output.
    let _log = crate::log::Log::capture();
    let property = |(mut sent, edits): (Value, Vec<Edit>)| {
        for (route, key, new) in edits {
            edit(&mut sent, &route, key, new);
        }
        match block_on(toolset.call("wide", sent.clone())) {
            reply @ Reply::Success(_) => {
                let received = structured(reply);
                prop_assert!(is_kept(&sent, &received), "{sent} became {received}");
                ran.set(ran.get() + 1);
            }
            Reply::ProtocolError(_) => faults.set(faults.get() + 1),
            _ => {}
        }
        Ok(())
    };
    TestRunner::new(config)
        .run(&(select(seeds()), edits), property)
        .unwrap();
    assert!(
        ran.get() > 1000 && faults.get() > 100,
        "{ran:?} ran, with {faults:?} faults"
    );
}

showing! { doubles: Vec<f64>; }

#[tokio::test]
async fn a_double_arrives_exactly_as_it_was_written() {
    let toolset = unlimited(tools![doubles]).build().unwrap();
    let written = "[945.2706955539223]";
    assert_eq!(
        shown(&toolset, "doubles", json!({ "v": written })).await,
        written
    );
}

/// The test above would pass on a feature that only a dependency of these tests turns on.
#[test]
fn doubles_are_exact_in_a_build_of_the_library_alone() {
    let tree = Command::new(env!("CARGO"))
        .args([
            "tree",
            "--offline",
            "--package",
            "toolfix",
            "--no-default-features",
        ])
        .args([
            "--edges",
            "normal",
            "--invert",
            "serde_json",
            "--depth",
            "0",
            "--format",
            "{f}",
        ])
        .output()
        .unwrap();
    assert!(
        tree.status.success(),
        "{}",
        String::from_utf8_lossy(&tree.stderr)
    );
    assert_has(&String::from_utf8_lossy(&tree.stdout), "float_roundtrip");
}
