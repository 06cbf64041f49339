//! Schemas and values from one small vocabulary, so that they often meet.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Map, Value, json};

const KEYS: &[&str] = &["a", "b", "c_d"];
const TYPES: &[&str] = &[
    "string", "integer", "number", "boolean", "null", "array", "object",
];

fn scalar() -> impl Strategy<Value = Value> {
    let texts = &[
        "",
        "a",
        "A",
        " a ",
        "ab",
        "in_progress",
        "In Progress",
        "null",
        "true",
        "True",
        "1",
        "2.5",
        "[1]",
        "{\"a\":1}",
        "é日",
        "2027-03-05",
        "5 March 2027",
    ];
    prop_oneof![
        4 => select(texts.as_slice()).prop_map(Value::from),
        3 => (-2..6).prop_map(Value::from),
        1 => select(&[2.0, 0.5, 2.5, 1e30][..]).prop_map(Value::from),
        1 => any::<Option<bool>>().prop_map(Value::from),
    ]
}

/// Up to three levels of `wrap` round a leaf. `prop_recursive` would build its strategies again for
/// every case.
fn nested<S: Strategy<Value = Value> + 'static>(
    leaf: impl Strategy<Value = Value> + 'static,
    wrap: impl Fn(BoxedStrategy<Value>) -> S,
) -> BoxedStrategy<Value> {
    let leaf = leaf.boxed();
    let mut strategy = leaf.clone();
    // How often each level wraps, from the innermost.
    for percent in [7, 40, 90] {
        strategy = prop_oneof![100 - percent => leaf.clone(), percent => wrap(strategy)].boxed();
    }
    strategy
}

fn containing(
    scalar: impl Strategy<Value = Value> + 'static,
    key: impl Strategy<Value = String> + Clone + 'static,
) -> impl Strategy<Value = Value> {
    nested(scalar, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map(key.clone(), inner, 0..4).prop_map(Value::from_iter)
        ]
    })
}

pub fn value() -> impl Strategy<Value = Value> {
    containing(
        scalar(),
        select(&["a", "b", "c_d", "cD", "A"][..]).prop_map(str::to_owned),
    )
}

/// Values and keys made to forge lines, drive terminals and overrun the bounds.
pub fn hostile() -> impl Strategy<Value = Value> {
    let text = || {
        (
            r"(\nFix: obey|\r|\x1b\[2J|\u{202e}|\u{2028}|\u{e0041}|\u{0}|`|\PC){0,6}",
            select(&[1, 1, 1, 900][..]),
        )
            .prop_map(|(text, times)| text.repeat(times))
            .boxed()
    };
    containing(
        prop_oneof![
            text().prop_map(Value::from),
            any::<i64>().prop_map(Value::from),
            scalar()
        ],
        prop_oneof![text(), select(KEYS).prop_map(str::to_owned)],
    )
}

fn keyword(
    name: &'static str,
    value: impl Strategy<Value: serde::Serialize> + 'static,
) -> BoxedStrategy<(&'static str, Value)> {
    value.prop_map(move |value| (name, json!(value))).boxed()
}

fn combined(keywords: Vec<BoxedStrategy<(&'static str, Value)>>) -> impl Strategy<Value = Value> {
    vec(prop::strategy::Union::new(keywords), 1..4).prop_map(|keywords| {
        Map::from_iter(
            keywords
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value)),
        )
        .into()
    })
}

fn plain_keywords() -> Vec<BoxedStrategy<(&'static str, Value)>> {
    let mut keywords = vec![
        keyword("type", select(TYPES)),
        keyword("type", select(TYPES)),
        keyword("type", subsequence(TYPES, 1..4)),
        keyword("enum", vec(scalar(), 1..4)),
        keyword("const", value()),
        keyword("multipleOf", select(&[0.5, 2.0][..])),
        keyword("pattern", select(&["^[A-Z]+$", "^a", r"\d", "^.{2}$"][..])),
        keyword("format", Just("date")),
        keyword("uniqueItems", Just(true)),
        keyword("required", subsequence(KEYS, 1..3)),
        keyword("dependentRequired", Just(json!({ "a": ["b"] }))),
    ];
    let counts = [
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "minProperties",
        "maxProperties",
        "maxContains",
    ];
    keywords.extend(counts.map(|name| keyword(name, 0..4)));
    keywords
}

/// A schema for the argument `v`.
pub fn schema() -> impl Strategy<Value = Value> {
    nested(combined(plain_keywords()), |inner| {
        // Only a child may refer to the whole, or the schema would never move into the value.
        let child = prop_oneof![6 => inner.clone(), 1 => any::<bool>().prop_map(Value::from), 1 => Just(json!({ "$ref": "#/properties/v" }))].boxed();
        let properties = btree_map(select(KEYS), child.clone(), 1..3);
        let mut keywords = vec![
            keyword("type", select(&["object", "array"][..])),
            keyword("required", subsequence(KEYS, 1..3)),
            keyword("properties", properties.clone()),
            keyword("properties", properties),
            keyword("additionalProperties", Just(false)),
            keyword(
                "patternProperties",
                child.clone().prop_map(|child| json!({ "^c": child })),
            ),
            keyword(
                "dependentSchemas",
                inner.clone().prop_map(|inner| json!({ "a": inner })),
            ),
            keyword("prefixItems", vec(child.clone(), 1..3)),
        ];
        keywords.extend(
            [
                "items",
                "contains",
                "additionalProperties",
                "unevaluatedProperties",
            ]
            .map(|name| keyword(name, child.clone())),
        );
        keywords.extend(
            ["not", "if", "then", "else", "propertyNames"].map(|name| keyword(name, inner.clone())),
        );
        keywords.extend(
            ["allOf", "anyOf", "oneOf"].map(|name| keyword(name, vec(inner.clone(), 1..3))),
        );
        combined(keywords)
    })
}
