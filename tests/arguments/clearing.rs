//! `Option<Option<T>>`: `null` clears, and leaving it out keeps.

#![expect(dead_code, reason = "the fields are read through `Debug`")]

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};
use serde_json::json;
use toolfix::prelude::*;

use crate::{lines, showing, shown, unlimited};

pub fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Changes {
    #[serde(default, deserialize_with = "present")]
    #[schemars(extend("x-null-clears" = true))]
    due: Option<Option<NaiveDate>>,
    start: Option<NaiveDate>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "op")]
enum Step {
    Update { id: u8, changes: Changes },
    Stop,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Unmarked {
    #[serde(default, deserialize_with = "present")]
    due: Option<Option<NaiveDate>>,
}

/// Show what was received.
#[mcp_tool]
async fn parameter(
    /// The day.
    due: Option<Option<NaiveDate>>,
) -> String {
    format!("{due:?}")
}

/// Show what was received.
#[mcp_tool]
async fn field(#[arg(flatten)] changes: Changes) -> String {
    format!("{:?}", changes.due)
}

/// Show what was received.
#[mcp_tool]
async fn unmarked(#[arg(flatten)] changes: Unmarked) -> String {
    format!("{:?}", changes.due)
}

/// Show what was received.
#[mcp_tool(exactly_one_of(owner, team))]
async fn assign(
    #[arg(header = "Owner")] owner: Option<Option<String>>,
    team: Option<u8>,
    #[arg(default = Some(Some(1)))] rank: Rank,
) -> String {
    format!("{owner:?} {team:?} {rank:?}")
}

/// The macro refuses a default for what it can see to be an `Option`.
type Rank = Option<Option<u8>>;

showing! { steps: Vec<Step>; }

fn toolset() -> Toolset {
    unlimited(tools![parameter, field, unmarked, assign, steps])
        .build()
        .unwrap()
}

const ADVICE: &str = "Send null to clear it, or leave it out to keep it.";

#[tokio::test]
async fn null_clears_and_a_blank_is_refused() {
    let toolset = toolset();
    for tool in ["parameter", "field"] {
        assert_eq!(shown(&toolset, tool, json!({})).await, "None");
        assert_eq!(
            shown(&toolset, tool, json!({ "due": null })).await,
            "Some(None)"
        );
        assert_eq!(
            shown(&toolset, tool, json!({ "due": "2027-01-02" })).await,
            "Some(Some(2027-01-02))"
        );
        for blank in ["", "null"] {
            assert_eq!(
                lines(&toolset, tool, json!({ "due": blank })).await,
                [format!(
                    "`due` is {blank:?}; it must be a real date, as YYYY-MM-DD. {ADVICE}"
                )]
            );
        }
    }
}

#[tokio::test]
async fn null_reaches_a_field_that_does_not_advertise_it() {
    let received = shown(&toolset(), "unmarked", json!({ "due": null })).await;
    assert_eq!(received, "Some(None)");
}

#[tokio::test]
async fn a_nested_field_clears_and_its_plain_neighbour_does_not() {
    let sent = |changes| json!({ "v": [{ "op": "Update", "id": 1, "changes": changes }] });
    assert_eq!(
        shown(
            &toolset(),
            "steps",
            sent(json!({ "due": null, "start": null }))
        )
        .await,
        "[Update { id: 1, changes: Changes { due: Some(None), start: None } }]"
    );
    assert!(lines(&toolset(), "steps", sent(json!({ "due": "" }))).await[0].ends_with(ADVICE));
}

#[tokio::test]
async fn clearing_counts_as_a_choice_and_overrides_a_default() {
    assert_eq!(
        shown(&toolset(), "assign", json!({ "owner": null, "rank": null })).await,
        "Some(None) None Some(None)"
    );
    assert_eq!(
        shown(&toolset(), "assign", json!({ "team": 2 })).await,
        "None Some(2) Some(Some(1))"
    );
}

#[test]
fn null_and_its_meaning_are_advertised() {
    let toolset = toolset();
    let caller = Caller::local();
    let properties = |name: &str| {
        let tool = toolset
            .list(&caller)
            .find(|tool| tool.name() == name)
            .unwrap();
        tool.input_schema()["properties"].clone()
    };
    let date = json!({ "type": "string", "format": "date" });
    let date_or_null = json!([date, { "type": "null" }]);
    let due = json!({ "anyOf": date_or_null, "description": ADVICE });
    assert_eq!(properties("field"), json!({ "due": due, "start": date }));
    assert_eq!(properties("unmarked"), json!({ "due": date }));
    assert_eq!(
        properties("parameter")["due"],
        json!({ "anyOf": date_or_null, "description": format!("The day.\n{ADVICE}") })
    );
    assert_eq!(properties("assign")["owner"]["type"], "string");
}
