//! Whenever the function runs, it has every value that was sent.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::process::Command;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRunner};
use serde_json::{Value, json};
use toolfix::{Reply, mcp_tool, tools};

use crate::clearing::present;
use crate::common::{assert_has, block_on, structured};
use crate::{argument_types, showing, shown, unlimited};

argument_types! {
    enum Colour { #[serde(alias = "Crimson")] Blue, #[serde(alias = "Lime")] Green, Red }
    struct Leaf { #[serde(alias = "x")] a: Option<u8>, b: Option<String> }
    struct Empty {}

    #[serde(untagged, deny_unknown_fields)]
    enum SmallFirst { None {}, A { a: u8 }, Both { a: u8, b: String } }
    #[serde(untagged, deny_unknown_fields)]
    enum LargeFirst { Both { a: u8, b: String }, A { a: u8 }, C { c: Colour }, Text(String) }
    #[serde(untagged)]
    enum Optional { List(Vec<u8>), C { c: Colour }, Due { due: u8, kid: Option<Leaf> } }
    #[serde(untagged)]
    enum Deep { Many(Vec<Deep>), Small { a: u8 }, Large { kid: Flat } }
    #[serde(untagged)]
    enum Lists { Tagged(Vec<Tagged>), Map(BTreeMap<String, Optional>) }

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
    #[serde(untagged)]
    enum Distinct { A { a: u8 }, B { b: String } }
    struct FlatUntagged { c: Colour, #[serde(flatten)] rest: Distinct }
    struct Dated { b: chrono::NaiveDate, #[serde(alias = "x")] a: u8, kid: Option<u8> }
    struct FlatOption { c: Option<Colour>, #[serde(flatten)] dated: Option<Dated> }
    struct FlatMap { a: u8, #[serde(flatten)] rest: BTreeMap<String, Colour> }
    struct BesideMap {
        #[serde(default, alias = "x")] a: u8,
        #[serde(default, skip_serializing, rename = "c")] #[schemars(skip)] _hidden: Value,
        #[serde(flatten)] rest: BTreeMap<String, Value>,
    }
    struct FlatExternal { b: String, #[serde(flatten)] choice: Choice }
    enum Choice { #[serde(alias = "Only")] One(u8), Two(Leaf) }

    #[serde(deny_unknown_fields)]
    struct Clears {
        a: u8,
        #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
        #[schemars(extend("x-null-clears" = true))]
        due: Option<Option<u8>>,
    }
    #[serde(untagged, deny_unknown_fields)]
    enum ClearsLast { B { b: String }, Clears(Clears) }
    #[serde(untagged, deny_unknown_fields)]
    enum LooseBetween { Day { b: chrono::NaiveDate, a: u8 }, Loose { b: String }, Full { b: String, a: u8 } }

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
        beside_map: Option<BesideMap>,
        flat_external: Option<FlatExternal>,
        clears: Option<Clears>,
        clears_last: Option<ClearsLast>,
        loose_between: Option<LooseBetween>,
        flat_option: Option<FlatOption>,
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
        json!({ "tagged": { "t": "Two", "x": 1, "kid": { "t": "Only", "a": 2 } } }),
        json!({ "tagged": { "t": "Leaf" } }),
        json!({ "adjacent": { "t": "Only", "kid": {} } }),
        json!({ "adjacent": { "t": "Two", "kid": [1, "Crimson"] } }),
        json!({ "external": { "Only": 1 } }),
        json!({ "flat": [{ "c": "Crimson", "x": 1 }] }),
        json!({ "flat_tagged": { "b": "b", "t": "One", "a": 1 } }),
        json!({ "flat_map": { "a": 1, "b": "Lime" } }),
        json!({ "external": { "Two": { "c": "Red" } } }),
        json!({ "adjacent": { "t": "One", "kid": { "a": 1 } } }),
        json!({ "beside_map": { "x": 1, "b": { "c": 1 } } }),
        json!({ "flat_external": { "b": "b", "One": 1 } }),
        json!({ "optional": [1] }),
        json!({ "optional": { "c": "Red" } }),
        json!({ "optional": { "due": 1, "kid": { "x": 1 } } }),
        json!({ "deep": [[{ "a": 1 }]] }),
        json!({ "deep": { "kid": { "c": "Red" } } }),
        json!({ "lists": [{ "t": "Unit" }] }),
        json!({ "lists": { "a": { "c": "Red" } } }),
        json!({ "flat_untagged": { "c": "Red", "a": 1 } }),
        json!({ "flat_option": {} }),
        json!({ "flat_option": { "b": "2027-01-02", "a": 1 } }),
        json!({ "clears": { "a": 1, "due": null } }),
        json!({ "clears_last": { "a": 1 } }),
        json!({ "clears_last": { "a": 1, "due": null } }),
        json!({ "loose_between": { "b": "2027-01-02", "a": 1 } }),
        json!({ "loose_between": { "b": "b", "a": 1 } }),
    ]
}

/// Goes down the route as far as there are lists and objects, and adds to the last, or takes from
/// it.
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

/// Whether each value that was sent is in its place, though perhaps repaired or under its proper
/// name.
fn is_kept(sent: &Value, received: &Value) -> bool {
    let text = |scalar: &Value| scalar.as_str().map_or(scalar.to_string(), str::to_owned);
    match (sent, received) {
        (Value::Null, _) => received.is_null(),
        (Value::Array(sent), Value::Array(received)) => {
            sent.len() == received.len() && sent.iter().zip(received).all(|(a, b)| is_kept(a, b))
        }
        (Value::Object(sent), Value::Object(received)) => sent.iter().all(|(key, field)| {
            let places = [received.get(key), received.get(canonical(key))];
            // A `null` may be dropped, except for `due`, which it clears.
            if field.is_null() && key != "due" && places.iter().all(Option::is_none) {
                return true;
            }
            places
                .into_iter()
                .flatten()
                .any(|place| is_kept(field, place))
        }),
        _ => text(sent) == text(received) || canonical(&text(sent)) == text(received),
    }
}

/// How the calls with one argument ended.
#[derive(Debug, Default)]
struct Endings {
    ran: u32,
    /// Those of `ran` that were no longer a seed.
    ran_edited: u32,
    refused: u32,
}

const CASES: u32 = 1200;

#[test]
fn serialising_what_the_function_received_gives_back_what_was_sent() {
    let lenient = unlimited(tools![wide]).build().unwrap();
    let strict = unlimited(tools![wide]).strict().build().unwrap();
    let keys = select(&["a", "b", "c", "t", "x", "kid", "due"][..]);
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
    // Most edits give a key a value that some type takes under it, so that many edited calls still
    // run.
    let likely = select(vec![
        ("a", json!(3)),
        ("a", json!("2")),
        ("a", json!(null)),
        ("x", json!(3)),
        ("b", json!("noon")),
        ("b", json!("2027-03-04")),
        ("b", json!(null)),
        ("c", json!("Lime")),
        ("due", json!(3)),
        ("due", json!(null)),
    ]);
    let change = prop_oneof![
        3 => likely.prop_map(|(key, value)| (key, Some(value))),
        1 => (keys, prop::option::weighted(0.7, values)),
    ];
    let edit_at = (vec(0..3_usize, 1..4), change).prop_map(|(route, (key, new))| (route, key, new));
    let edits = vec(edit_at, 0..3);
    let config = ProptestConfig {
        cases: CASES,
        // In a debug build, the default generator costs more than the calls do.
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    };
    /// The route to an object, a key of it, and the key's new value if it is to have one.
    type Edit = (Vec<usize>, &'static str, Option<Value>);
    let endings: RefCell<BTreeMap<String, Endings>> = RefCell::default();
    let property = |(mut sent, edits): (Value, Vec<Edit>)| {
        let argument = sent.as_object().unwrap().keys().next().unwrap().clone();
        let seed = sent.clone();
        let mut has_new_null = false;
        for (route, key, new) in edits {
            has_new_null |= new == Some(Value::Null);
            edit(&mut sent, &route, key, new);
        }
        // Repair takes a `null` that is not valid for a key that was left out. With no repair, one
        // that clears must arrive.
        let toolset = if has_new_null { &strict } else { &lenient };
        let mut endings = endings.borrow_mut();
        let endings = endings.entry(argument.clone()).or_default();
        match block_on(toolset.call("wide", sent.clone())) {
            reply @ Reply::Success(_) => {
                let received = structured(reply);
                prop_assert!(is_kept(&sent, &received), "{sent} became {received}");
                endings.ran += 1;
                endings.ran_edited += u32::from(sent != seed);
            }
            Reply::Failure(report) => {
                prop_assert_eq!(report.code(), Some("invalid_arguments"), "{}", sent);
                endings.refused += 1;
            }
            reply => prop_assert!(false, "{sent}: {reply:?}"),
        }
        Ok(())
    };
    TestRunner::new(config)
        .run(&(select(seeds()), edits), property)
        .unwrap();

    let endings = endings.into_inner();
    let ran: u32 = endings.values().map(|of_one| of_one.ran).sum();
    let ran_edited: u32 = endings.values().map(|of_one| of_one.ran_edited).sum();
    assert!(
        ran > CASES * 3 / 10 && ran_edited > CASES / 15,
        "{endings:?}"
    );
    for (argument, of_one) in &endings {
        assert!(
            of_one.ran >= 5 && of_one.refused > 0,
            "{argument}: {of_one:?}"
        );
    }
    println!("of {CASES} calls, {ran} ran, and {ran_edited} of those were edited");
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
