//! A note reaches a client that shows only the structured content.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use toolfix::prelude::*;
use toolfix::testing::assert_success;
use toolfix_tests::{structured, toolset};

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Closed {
    count: u8,
}

/// List.
#[mcp_tool]
fn page() -> Output<Vec<u8>> {
    Output::new(vec![1])
        .note("Page 1 of 9.")
        .note("")
        .note("Sorted.")
}

/// Count.
#[mcp_tool]
fn closed() -> Output<Closed> {
    Output::new(Closed { count: 1 }).note("Roughly.")
}

/// Map.
#[mcp_tool]
fn map(key: String) -> Output<BTreeMap<String, String>> {
    Output::new(BTreeMap::from([(key, "own".to_owned())])).note("More.")
}

#[tokio::test]
async fn notes_are_repeated_where_the_schema_allows_and_assert_success_leaves_them_out() {
    let toolset = toolset(tools![page, closed]);
    let reply = toolset.call("page", json!({})).await;
    assert_eq!(assert_success::<Vec<u8>>(&reply), [1]);
    assert_eq!(
        reply.for_model().unwrap(),
        "{\"result\":[1]}\nPage 1 of 9.\nSorted."
    );
    assert_eq!(
        structured(reply),
        json!({ "result": [1], "_note": "Page 1 of 9.\nSorted." })
    );
    assert_eq!(
        structured(toolset.call("closed", json!({})).await),
        json!({ "count": 1 })
    );
}

#[derive(Serialize, JsonSchema)]
struct WithRest<T> {
    count: u8,
    #[serde(flatten)]
    rest: T,
}

#[derive(Serialize, JsonSchema)]
struct OwnNote {
    #[serde(skip_serializing_if = "Option::is_none")]
    _note: Option<String>,
}

#[tokio::test]
async fn a_note_is_never_added_where_it_would_pass_for_data() {
    macro_rules! noted {
        ($($name:ident: $ty:ty = $value:expr;)*) => {{
            $(#[mcp_tool(description = "Return it.")]
            fn $name() -> Output<$ty> { Output::new($value).note("More.") })*
            tools![$($name),*]
        }};
    }
    let mut tools = noted! {
        strings: BTreeMap<String, String> = BTreeMap::new();
        values: Map<String, Value> = Map::new();
        flat_strings: WithRest<BTreeMap<String, String>> =
            WithRest { count: 1, rest: BTreeMap::new() };
        flat_values: WithRest<Map<String, Value>> = WithRest { count: 1, rest: Map::new() };
        own_field: OwnNote = OwnNote { _note: None };
    };
    let dynamic = Tool::dynamic("dynamic", "", json!({}), |_, _| async {
        Output::new(json!({ "a": "b" })).note("More.")
    });
    let dynamic = dynamic.unwrap();
    let open = json!({ "type": "object" });
    tools.extend([dynamic.clone().name("open").output_schema(open), dynamic]);
    for tool in tools {
        let name = tool.info().name().to_owned();
        let reply = toolset([tool]).call(&name, json!({})).await;
        assert!(reply.for_model().unwrap().ends_with("\nMore."), "{name}");
        assert_eq!(structured(reply).get("_note"), None, "{name}");
    }

    for key in ["a", "_note"] {
        let reply = toolset(tools![map])
            .call("map", json!({ "key": key }))
            .await;
        assert_eq!(assert_success::<Value>(&reply), json!({ key: "own" }));
        assert_eq!(structured(reply), json!({ key: "own" }));
    }
}
