//! The same kinds of input, on Rust types.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::common::structured;
use crate::{lines, problems};

/// How far along it is.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Open,
    /// Someone is on it.
    InProgress,
    #[serde(rename = "done")]
    Closed,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Shape {
    /// A round one.
    Circle {
        radius: f64,
    },
    Square {
        side: u8,
        label: Option<String>,
    },
    Tree(Tree),
    Dot,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub enum External {
    Nothing,
    Count(u8),
    Pair(u8, bool),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", content = "with")]
pub enum Adjacent {
    Add(i32),
    Clear,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Who {
    Id(u32),
    Named { first: String, age: u8 },
    Mailed { email: String, verified: bool },
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    value: i8,
    #[serde(default)]
    children: Vec<Tree>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Placed {
    #[serde(alias = "z")]
    #[schemars(extend("x-aliases" = ["z"]))]
    layer: u8,
    #[serde(flatten)]
    shape: Shape,
}

/// An even number.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "u8")]
pub struct Even(u8);

impl TryFrom<u8> for Even {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        number
            .is_multiple_of(2)
            .then_some(Self(number))
            .ok_or("internal wording")
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Meters(#[schemars(range(max = 100))] u32);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Everything {
    status: Option<Status>,
    shape: Option<Shape>,
    external: Option<External>,
    adjacent: Option<Adjacent>,
    who: Option<Who>,
    placed: Option<Placed>,
    tree: Option<Tree>,
    scores: Option<BTreeMap<String, u8>>,
    by_id: Option<BTreeMap<u8, bool>>,
    gaps: Option<Vec<Option<u8>>>,
    meters: Option<Meters>,
    evens: Option<Vec<Even>>,
    pair: Option<(u8, String)>,
    big: Option<i64>,
    small: Option<f32>,
    day: Option<chrono::NaiveDate>,
    id: Option<uuid::Uuid>,
    link: Option<url::Url>,
    any: Option<Value>,
}

/// Return what was sent.
#[mcp_tool(read_only)]
async fn nested(v: Everything) -> Everything {
    v
}

/// Return what was sent.
#[mcp_tool(read_only)]
async fn flat(#[arg(flatten)] all: Everything) -> Everything {
    all
}

/// Return what was sent.
#[mcp_tool(read_only)]
async fn draw(#[arg(flatten)] shape: Shape, #[arg(range = 1..=9)] layer: u8) -> Placed {
    Placed { layer, shape }
}

pub fn toolset() -> Toolset {
    Toolset::builder()
        .tools(tools![nested, flat, draw])
        .rate_limit(Rate::per_second(u32::MAX))
        .build()
        .unwrap()
}

/// Pairs of what is sent and what the function gets.
pub fn repaired() -> Vec<(&'static str, Value, Value)> {
    vec![
        ("status", json!("IN_PROGRESS"), json!("in_progress")),
        ("status", json!("Done"), json!("done")),
        ("status", json!(""), json!(null)),
        (
            "shape",
            json!({ "type": "Square", "side": "3", "label": 7 }),
            json!({ "type": "square", "side": 3, "label": "7" }),
        ),
        (
            "shape",
            json!(r#"{"type":"circle","radius":"1.5"}"#),
            json!({ "type": "circle", "radius": 1.5 }),
        ),
        (
            "shape",
            json!({ "type": "tree", "value": "1" }),
            json!({ "type": "tree", "value": 1, "children": [] }),
        ),
        ("shape", json!("null"), json!(null)),
        ("external", json!("nothing"), json!("Nothing")),
        (
            "external",
            json!({ "Pair": ["1", "true"] }),
            json!({ "Pair": [1, true] }),
        ),
        (
            "adjacent",
            json!({ "op": "Add", "with": 2.0 }),
            json!({ "op": "Add", "with": 2 }),
        ),
        ("who", json!("7"), json!(7)),
        (
            "who",
            json!({ "email": "a", "verified": "false" }),
            json!({ "email": "a", "verified": false }),
        ),
        (
            "placed",
            json!({ "z": "2", "type": "dot" }),
            json!({ "layer": 2, "type": "dot" }),
        ),
        (
            "tree",
            json!({ "value": 1, "children": r#"[{"value":"2","children":null}]"# }),
            json!({ "value": 1, "children": [{ "value": 2, "children": [] }] }),
        ),
        ("scores", json!({ "a": "1" }), json!({ "a": 1 })),
        ("by_id", json!({ "1": "true" }), json!({ "1": true })),
        ("gaps", json!(["1", null, 3.0]), json!([1, null, 3])),
        ("meters", json!("100"), json!(100)),
        ("pair", json!("[1.0, 2]"), json!([1, "2"])),
        (
            "big",
            json!("9007199254740993"),
            json!(9_007_199_254_740_993_i64),
        ),
        ("day", json!(""), json!(null)),
        ("any", json!("[1]"), json!("[1]")),
        ("any", json!({ "a": 2.0 }), json!({ "a": 2.0 })),
    ]
}

#[tokio::test]
async fn repairs_reach_every_kind_of_type() {
    let toolset = toolset();
    for (key, sent, becomes) in repaired() {
        assert_eq!(
            structured(toolset.call("nested", json!({ "v": { key: sent } })).await)[key],
            becomes,
            "{key}: {sent}"
        );
        assert_eq!(
            structured(toolset.call("flat", json!({ key: sent })).await)[key],
            becomes,
            "{key}: {sent}"
        );
    }
}

#[tokio::test]
async fn problems_are_found_in_every_kind_of_type() {
    let (toolset, at) = (toolset(), |path: &str| json!({ "path": path }));
    for (sent, expected) in [
        (
            json!({ "status": "In Progress" }),
            vec![json!({ "path": "status", "replacement": "in_progress" })],
        ),
        (json!({ "status": "closed" }), vec![at("status")]),
        (
            json!({ "shape": { "type": "circle", "radius": "big" } }),
            vec![at("shape.radius")],
        ),
        (
            json!({ "shape": { "type": "circle", "side": 1 } }),
            vec![at("shape.radius"), at("shape.side")],
        ),
        (
            json!({ "shape": { "type": "sqare" } }),
            vec![json!({ "path": "shape.type", "closest": "square" })],
        ),
        (json!({ "shape": { "radius": 1 } }), vec![at("shape.type")]),
        (
            json!({ "shape": { "type": "tree", "value": 1, "children": [{ "value": 1, "type": "tree" }] } }),
            vec![at("shape.children[0].type")],
        ),
        (
            json!({ "external": { "Count": 256 } }),
            vec![at("external.Count")],
        ),
        (
            json!({ "external": { "count": 2 } }),
            vec![json!({ "path": "external.count", "rename": "Count" })],
        ),
        (
            json!({ "adjacent": { "op": "Add" } }),
            vec![at("adjacent.with")],
        ),
        (
            json!({ "who": { "first": "A", "age": -1 } }),
            vec![at("who.age")],
        ),
        (json!({ "who": {} }), vec![at("who")]),
        (
            json!({ "placed": { "layer": 300, "type": "blob" } }),
            vec![at("placed.type"), at("placed.layer")],
        ),
        (
            json!({ "placed": { "layer": 1, "z": 1, "type": "dot" } }),
            vec![at("placed.z")],
        ),
        (
            json!({ "tree": { "value": 1, "children": [{ "Value": 1 }] } }),
            vec![json!({ "path": "tree.children[0].Value", "rename": "value" })],
        ),
        (
            json!({ "scores": { "a b": -1 } }),
            vec![at(r#"scores["a b"]"#)],
        ),
        (json!({ "by_id": { "x": true } }), vec![at("by_id.x")]),
        (json!({ "gaps": [1, ""] }), vec![at("gaps[1]")]),
        (json!({ "meters": 101 }), vec![at("meters")]),
        (json!({ "evens": [2, 3] }), vec![at("evens[1]")]),
        (json!({ "pair": [1] }), vec![at("pair")]),
        (
            json!({ "big": -(2_f64.powi(63)), "small": 1e300 }),
            vec![at("big"), at("small")],
        ),
        (
            json!({ "id": "7", "link": "example.com" }),
            vec![at("id"), at("link")],
        ),
    ] {
        assert_eq!(
            problems(toolset.call("flat", sent.clone()).await),
            expected,
            "{sent}"
        );
    }
}

#[tokio::test]
async fn a_failing_deserialize_is_a_problem_in_our_words() {
    let expected = "`v.evens[0]` is 3; it must be an integer from 0 to 255 that fits its description: An even number.";
    assert_eq!(
        lines(&toolset(), "nested", json!({ "v": { "evens": [3] } })).await,
        [expected]
    );
}

#[tokio::test]
async fn a_flattened_enum_at_the_root_is_enforced_by_branch() {
    let toolset = toolset();
    let sent = json!({ "layer": "2", "type": "circle", "radius": 1, "side": null, "label": "" });
    assert_eq!(
        structured(toolset.call("draw", sent).await),
        json!({ "result": { "layer": 2, "type": "circle", "radius": 1.0 } })
    );
    assert_eq!(
        lines(&toolset, "draw", json!({ "layer": 0, "type": "blob" })).await,
        [
            r#"`type` is "blob"; it must be one of "circle", "square", "tree", "dot"."#,
            "`layer` is 0; it must be an integer from 1 to 9."
        ]
    );
    assert_eq!(
        lines(
            &toolset,
            "draw",
            json!({ "layer": 1, "type": "dot", "side": 1 })
        )
        .await,
        ["`side` is not an argument of this tool in this form. Leave it out."]
    );
}
