//! `Limits::echo_chars` bounds what the caller chose, and never what the tool declares.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use toolfix::Limits;
use toolfix::prelude::*;

use crate::{lines, one_argument, problems};

#[derive(Deserialize, JsonSchema)]
struct Leg {
    /// Any text passes the schema, and only a number decodes.
    #[schemars(with = "String")]
    #[serde(deserialize_with = "digits")]
    flight_number: u32,
}

fn digits<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let text = String::deserialize(deserializer)?;
    text.parse().map_err(serde::de::Error::custom)
}

/// Book a trip.
#[mcp_tool]
fn book(
    #[arg(alias = "places")] seats: u8,
    legs_by_day: Option<BTreeMap<String, Vec<Leg>>>,
) -> String {
    let legs = legs_by_day.iter().flat_map(BTreeMap::values).flatten();
    let numbers: Vec<_> = legs.map(|leg| leg.flight_number).collect();
    format!("{seats} on {numbers:?}")
}

fn echoing_four(builder: toolfix::ToolsetBuilder) -> Toolset {
    let limits = Limits::default().echo_chars(4);
    builder.limits(limits).build().unwrap()
}

fn booking() -> Toolset {
    echoing_four(Toolset::builder().tools(tools![book]))
}

async fn problems_with(schema: Value, arguments: Value) -> Vec<Value> {
    let run = |arguments: Value, _: ToolContext| async { arguments };
    let tool = Tool::dynamic("act", "Do nothing.", schema, run).unwrap();
    let toolset = echoing_four(Toolset::builder().tool(tool));
    problems(toolset.call("act", arguments).await)
}

async fn problems_with_value(schema: Value, value: Value) -> Vec<Value> {
    problems_with(one_argument(schema), json!({ "v": value })).await
}

#[tokio::test]
async fn a_declared_name_is_whole_and_its_value_is_cut() {
    let lines = lines(&booking(), "book", json!({ "seats": "several" })).await;
    assert_eq!(lines.len(), 1);
    assert!(
        lines[0].starts_with("`seats` is \"sev…\" (7 characters);"),
        "{lines:?}"
    );
}

#[tokio::test]
async fn only_the_callers_keys_are_cut_at_any_depth() {
    let missing = json!({});
    let wrong_type = json!({ "flight_number": [] });
    let undecodable = json!({ "flight_number": "first" });
    for leg in [missing, wrong_type, undecodable] {
        let arguments = json!({ "seats": 1, "legs_by_day": { "Saturday": [leg] } });
        assert_eq!(
            problems(booking().call("book", arguments).await),
            [json!({ "path": "legs_by_day[\"Sat…\"][0].flight_number" })],
            "{leg}"
        );
    }
}

#[tokio::test]
async fn a_declared_name_that_needs_quotes_is_whole() {
    let schema = json!({
        "type": "object",
        "properties": { "first \"given\" name": { "type": "string" } },
        "required": ["first \"given\" name"],
    });
    assert_eq!(
        problems_with_value(schema, json!({})).await,
        [json!({ "path": r#"v["first \"given\" name"]"# })]
    );
}

#[tokio::test]
async fn a_refused_key_is_cut_unless_the_schema_names_it() {
    let arguments = json!({ "seats": 1, "places": 1, "window": true });
    assert_eq!(
        problems(booking().call("book", arguments).await),
        [json!({ "path": "places" }), json!({ "path": "[\"win…\"]" })]
    );

    let form = |tag: &str, field: &str| {
        json!({
            "type": "object",
            "properties": { "shape": { "const": tag }, field: { "type": "integer" } },
            "required": ["shape"],
            "additionalProperties": false,
        })
    };
    let shapes = json!({ "oneOf": [form("circle", "radius"), form("square", "width")] });
    assert_eq!(
        problems_with_value(shapes, json!({ "shape": "circle", "width": 1 })).await,
        [json!({ "path": "v.width" })]
    );

    let short_keys = json!({
        "type": "object",
        "properties": { "declared": {} },
        "propertyNames": { "maxLength": 3 },
    });
    assert_eq!(
        problems_with_value(short_keys, json!({ "declared": 1, "invented": 1 })).await,
        [
            json!({ "path": "v.declared" }),
            json!({ "path": "v[\"inv…\"]" })
        ]
    );
}

#[tokio::test]
async fn a_declared_member_is_suggested_whatever_its_length() {
    let cabin = json!({ "type": "string", "enum": ["business", "premium_economy"] });
    let cabins = json!({ "type": "array", "items": cabin });
    let boolean = json!({ "type": "boolean" });
    for (schema, sent, kind, suggested) in [
        (
            &cabin,
            json!("Premium Economy"),
            "replacement",
            json!("premium_economy"),
        ),
        (&cabin, json!("busines"), "closest", json!("business")),
        (
            &cabin,
            json!(["business"]),
            "replacement",
            json!("business"),
        ),
        (
            &cabins,
            json!("business"),
            "replacement",
            json!(["business"]),
        ),
        (&boolean, json!(" FALSE"), "replacement", json!(false)),
    ] {
        assert_eq!(
            problems_with_value(schema.clone(), sent).await,
            [json!({ "path": "v", kind: suggested })]
        );
    }
}

#[tokio::test]
async fn the_callers_own_text_is_suggested_only_within_the_limit() {
    let code = json!({ "type": "string", "pattern": "^[A-Z]+$" });
    assert_eq!(
        problems_with_value(code.clone(), json!("abcd")).await,
        [json!({ "path": "v", "replacement": "ABCD" })]
    );
    let texts = json!({ "type": "array", "items": { "type": "string" } });
    for (schema, sent) in [
        (code.clone(), json!("abcde")),
        (code, json!(["ABCDE"])),
        (texts, json!("abcde")),
    ] {
        assert_eq!(
            problems_with_value(schema, sent).await,
            [json!({ "path": "v" })]
        );
    }
}
