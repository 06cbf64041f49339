//! The patterns and formats of declared tools. `.ci/interop` holds them against JavaScript itself.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolfix::prelude::*;

use crate::common::{echo, is_success, structured, toolset};
use crate::{lines, one_argument};

#[derive(Deserialize, Serialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
struct Handle(#[schemars(pattern(r"^\@[\w-.]+$"))] String);

#[derive(Serialize, JsonSchema)]
struct Directory {
    #[schemars(contains(pattern = "a-b"))]
    note: String,
    ages: BTreeMap<Handle, u8>,
}

/// Look a number up.
#[mcp_tool]
fn look_up(
    #[arg(pattern = r"^\d{3}\-\p{Greek}$", expected = "a number")] number: String,
) -> Directory {
    Directory {
        note: format!("a-b {number}"),
        ages: BTreeMap::from([(Handle("@a.b".into()), 1)]),
    }
}

fn listed(toolset: &Toolset) -> Value {
    json!(toolset.list(&Caller::local()).next().unwrap())
}

#[tokio::test]
async fn patterns_are_advertised_as_javascript_spells_them() {
    let toolset = toolset(tools![look_up]);
    let tool = listed(&toolset);
    let number = &tool["inputSchema"]["properties"]["number"];
    assert_eq!(number["pattern"], r"^\d{3}-\p{Script=Greek}$");
    let fields = &tool["outputSchema"]["properties"];
    assert_eq!(fields["note"]["pattern"], "a-b");
    let keys = fields["ages"]["patternProperties"]
        .as_object()
        .unwrap()
        .keys();
    assert!(keys.eq([r"^@[\w\-.]+$"]));
    let result = structured(toolset.call("look_up", json!({ "number": "555-α" })).await);
    assert!(jsonschema::is_valid(&tool["outputSchema"], &result));
}

/// Wait.
#[mcp_tool]
fn wait(span: jiff::Span, from: Option<chrono::NaiveTime>) -> jiff::Span {
    let _ = from;
    span
}

#[tokio::test]
async fn a_duration_that_jiff_writes_goes_both_ways() {
    let toolset = toolset(tools![wait]);
    for span in ["PT1.5S", "PT1H5S", "-PT5M", "P1Y2D", "P1W2DT3M", "PT0S"] {
        let reply = toolset.call("wait", json!({ "span": span })).await;
        assert_eq!(structured(reply), json!({ "result": span }));
    }
    for span in [
        "P", "PT", "P1DT", "PT1S1H", "PT1.5H5S", "PT.5S", "PT1H.5S", "PT1.S", "P1.5D", "P-1D", "1h",
    ] {
        let expected = format!(
            "`span` is \"{span}\"; it must be an ISO 8601 duration, as PnYnMnWnDTnHnMnS with the units that are needed."
        );
        assert_eq!(
            lines(&toolset, "wait", json!({ "span": span })).await,
            [expected]
        );
    }
}

#[tokio::test]
async fn a_written_schemas_duration_is_that_of_json_schema() {
    let toolset = echo(one_argument(json!({ "format": "duration" })), false).unwrap();
    for (span, passes) in [("PT5M", true), ("-PT5M", false), ("PT1.5S", false)] {
        assert_eq!(
            is_success(&toolset.call("echo", json!({ "v": span })).await),
            passes
        );
    }
}

#[tokio::test]
async fn a_format_that_clients_trip_over_is_told_in_words() {
    let toolset = toolset(tools![wait]);
    let tool = listed(&toolset);
    assert_eq!(
        tool["inputSchema"]["properties"],
        json!({
            "span": { "type": "string", "format": "duration" },
            "from": { "type": "string", "description": "Format: partial-time (hh:mm:ss)" },
        })
    );
    assert_eq!(
        tool["outputSchema"]["properties"]["result"],
        json!({ "type": "string", "description": "Format: duration" })
    );
    assert_eq!(
        lines(&toolset, "wait", json!({ "span": "PT1S", "from": "noon" })).await,
        ["`from` is \"noon\"; it must be a time with no zone, as hh:mm:ss."]
    );
}
