//! The rule against serde itself. For each pair of types `A` and `B`, if `build()` takes the
//! untagged enum of the two, then whichever variant serde picks for a value, that type alone must
//! take it.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngAlgorithm, RngSeed, TestRunner};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::argument_types;
use crate::common::is_success;
use crate::unsound_types::Even;

argument_types! {
    struct Named { a: String }
    struct Both { a: String, b: u8 }
    struct Optional { a: Option<String> }
    struct Defaulted { #[serde(default)] b: u8 }
    #[serde(deny_unknown_fields)]
    struct Denying { a: String }
    struct Picky { a: Even, b: u8 }
    struct Ranged { #[schemars(range(max = 9))] b: u8 }
    #[serde(tag = "t")]
    enum Internal { X, Y { a: String } }
    #[serde(tag = "t", content = "a")]
    enum Adjacent { X, Y(String) }
    #[serde(rename_all = "lowercase")]
    enum External { A, B(u8) }
    struct Flat { b: u8, #[serde(flatten)] optional: Optional }
    struct Open { b: u8, #[serde(flatten)] rest: BTreeMap<String, String> }
    struct Deep { a: Optional }
    #[serde(untagged)]
    enum TextOrList { Text(String), List(Vec<String>) }
}

/// One of the types. An enum of each pair would take minutes to compile, so `Pair` has two
/// stand-ins, which behave as the types that are chosen for them on this thread.
#[derive(Clone, Copy)]
struct Atom {
    name: &'static str,
    schema: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
    /// Whether serde takes the value for this type, as a variant of an untagged enum.
    takes: fn(&Value) -> bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Only<T> {
    It(T),
}

fn atom<T: JsonSchema + DeserializeOwned>(name: &'static str) -> Atom {
    Atom {
        name,
        schema: schemars::SchemaGenerator::subschema_for::<T>,
        takes: |value| Only::<T>::deserialize(value).is_ok(),
    }
}

thread_local! {
    static CHOSEN: std::cell::Cell<Option<[Atom; 2]>> = const { std::cell::Cell::new(None) };
}

struct StandIn<const INDEX: usize>;

impl<const INDEX: usize> JsonSchema for StandIn<INDEX> {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        format!("StandIn{INDEX}").into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        (CHOSEN.get().unwrap()[INDEX].schema)(generator)
    }
}

/// It takes anything, so that a call shows only whether the schema does.
impl<'de, const INDEX: usize> Deserialize<'de> for StandIn<INDEX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|_| Self)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Pair {
    A(StandIn<0>),
    B(StandIn<1>),
}

/// Do nothing.
#[mcp_tool]
async fn pair(_v: Pair) {}

/// Do nothing.
#[mcp_tool]
async fn alone(_v: StandIn<0>) {}

fn atoms() -> Vec<Atom> {
    macro_rules! atoms {
        ($($ty:ty),*) => { vec![$(atom::<$ty>(stringify!($ty))),*] };
    }
    atoms![
        String, u8, i64, f64, bool, chrono::NaiveDate, Even, Value, Option<u8>, Vec<String>,
        Vec<Even>, Vec<u8>, BTreeSet<u8>, (String, u8), [u8; 2], BTreeMap<String, String>,
        BTreeMap<u8, u8>, Vec<Named>, Named, Both, Optional, Defaulted, Denying, Picky, Ranged,
        Internal, Adjacent, External, Flat, Open, Deep, TextOrList
    ]
}

/// Values made of the keys and the words that the types know.
fn values() -> Vec<Value> {
    let leaves = json!([
        null,
        true,
        1,
        200,
        -1,
        0.5,
        "a",
        "b",
        "ab",
        "X",
        "Y",
        "2027-01-02"
    ]);
    let leaf = select(leaves.as_array().unwrap().clone());
    let keys = select(&["a", "a", "b", "b", "t", "k", "1"][..]);
    let nested = leaf.prop_recursive(2, 4, 2, move |inner| {
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            2 => prop::collection::vec((keys.clone(), inner), 0..3).prop_map(Value::from_iter),
        ]
    });
    let mut runner = TestRunner::new(ProptestConfig {
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(7),
        ..ProptestConfig::default()
    });
    let mut distinct = BTreeMap::new();
    for _ in 0..20_000 {
        let value = nested.new_tree(&mut runner).unwrap().current();
        distinct.insert(value.to_string(), value);
    }
    // The short ones are those that the types take.
    let mut values = Vec::from_iter(distinct);
    values.sort_by_key(|(text, _)| text.len());
    values.into_iter().take(1500).map(|(_, it)| it).collect()
}

#[tokio::test]
async fn no_pair_that_build_takes_is_misread() {
    let (atoms, values) = (atoms(), values());
    // For each type and value: whether it passes the type's own schema, and whether serde takes it.
    let mut verdicts: Vec<Vec<(bool, bool)>> = Vec::new();
    for &atom in &atoms {
        CHOSEN.set(Some([atom, atom]));
        let toolset = crate::unlimited(tools![alone]).strict().build().unwrap();
        let mut row = Vec::new();
        for value in &values {
            let passes = is_success(&toolset.call("alone", json!({ "v": value })).await);
            row.push((passes, (atom.takes)(value)));
        }
        assert!(row.contains(&(true, true)), "nothing suits {}", atom.name);
        verdicts.push(row);
    }

    let (mut admitted, mut refused_with_cause) = (0, 0);
    for (a, of_a) in atoms.iter().zip(&verdicts) {
        for (b, of_b) in atoms.iter().zip(&verdicts) {
            let misread = (0..values.len()).find(|at| {
                let ((passes_a, a_takes), (passes_b, b_takes)) = (of_a[*at], of_b[*at]);
                let lands_wrongly = if a_takes {
                    !passes_a
                } else {
                    b_takes && !passes_b
                };
                (passes_a || passes_b) && lands_wrongly
            });
            CHOSEN.set(Some([*a, *b]));
            match (crate::unlimited(tools![pair]).build(), misread) {
                (Ok(_), Some(at)) => panic!("{} | {} misreads {}", a.name, b.name, values[at]),
                (Ok(_), None) => admitted += 1,
                (Err(_), Some(_)) => refused_with_cause += 1,
                (Err(_), None) => {}
            }
        }
    }
    // A rule that refused everything would be sound too, and values that showed nothing would pass
    // any.
    let pairs = atoms.len() * atoms.len();
    println!(
        "of {pairs} pairs, {admitted} were admitted and {refused_with_cause} shown to be misread"
    );
    assert!(admitted * 10 > pairs * 6, "{admitted} of {pairs}");
    assert!(
        refused_with_cause * 20 > pairs,
        "{refused_with_cause} of {pairs}"
    );
}
