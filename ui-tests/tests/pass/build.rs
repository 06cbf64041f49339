//! What only `build()` can know.

use schemars::JsonSchema;
use serde::Deserialize;
use toolfix::prelude::*;
use toolfix_ui_tests::{StockError, restock};

struct Warehouse;

#[derive(Deserialize, JsonSchema)]
struct Sku(String);

/// Count the items.
#[mcp_tool]
fn count(#[state] _warehouse: &Warehouse) {}

/// Sell an item.
#[mcp_tool]
fn sell() -> Result<(), StockError> {
    Err(StockError::OutOfStock)
}

/// Find an item.
#[mcp_tool]
fn find(#[arg(range = 1..=9)] sku: Sku) -> String {
    sku.0
}

/// Say that the server is up.
#[mcp_tool]
fn ping() {}

#[test]
fn every_problem_is_reported_together_and_by_name() {
    let error = Toolset::builder()
        .tools(tools![count, sell, ping])
        .tools(tools![find, ping])
        .build()
        .unwrap_err();
    let expected = [
        ("ping", "another tool"),
        ("count", "Warehouse"),
        ("sell", "stock.order"),
        ("find", "`sku`: `range`"),
    ];
    assert_eq!(error.problems().len(), expected.len(), "{error}");
    for (tool, cause) in expected {
        let is_it =
            |problem: &String| problem.starts_with(&format!("`{tool}`")) && problem.contains(cause);
        assert!(
            error.problems().iter().any(is_it),
            "nothing about {tool} in {error}"
        );
    }
}

#[test]
fn one_tool_can_have_several_problems() {
    /// Move an item.
    #[mcp_tool]
    fn shift(
        #[state] _warehouse: &Warehouse,
        #[arg(range = 1..=9)] _sku: Sku,
    ) -> Result<(), StockError> {
        Ok(())
    }

    let error = Toolset::builder().tools(tools![shift]).build().unwrap_err();
    assert_eq!(error.problems().len(), 3, "{error}");
}

#[test]
fn state_and_links_may_come_from_anywhere_in_the_builder() {
    let toolset = Toolset::builder()
        .tools(tools![count, sell])
        .tools(tools![restock])
        .state(Warehouse)
        .build();
    assert_eq!(toolset.unwrap().list(&Caller::local()).count(), 3);
}

/// serde reads every integer as the first variant, and rounds a large one.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only `Debug` reads the fields")]
enum Weight {
    Measured(f64),
    Counted(i64),
}

#[tokio::test]
async fn trust_serde_lets_build_take_a_type_that_serde_could_misread() {
    /// Weigh a parcel.
    #[mcp_tool]
    fn trusting(#[arg(trust_serde, alias = "mass")] weight: Weight) -> String {
        format!("{weight:?}")
    }

    /// Weigh a parcel.
    #[mcp_tool]
    fn wary(#[arg(trust_serde = false)] _weight: Weight) {}

    let toolset = crate::toolset(tools![trusting]);
    let text = crate::read(&toolset, "trusting", serde_json::json!({ "mass": 1.5 })).await;
    assert_eq!(text, "Measured(1.5)");

    let error = Toolset::builder().tools(tools![wary]).build().unwrap_err();
    assert!(
        error.to_string().contains("`#[arg(trust_serde)]`"),
        "{error}"
    );
}
