//! Each of our warnings is silenced by `#[allow(deprecated)]`, wherever an author would put it.

use serde_json::json;
use toolfix::prelude::*;

use crate::{read, toolset};

/// This is not rmcp's type, so it gets no warning.
#[derive(serde::Serialize, schemars::JsonSchema)]
struct CallToolResult {}

struct Shop;

#[allow(deprecated)]
#[mcp_tools]
impl Shop {
    /// Pay.
    #[mcp_tool(name = "shop.pay")]
    fn pay(&self) -> &'static str {
        "Paid."
    }
}

/// Refund.
#[allow(deprecated)]
#[mcp_tool(name = "shop.refund")]
fn refund() -> &'static str {
    "Refunded."
}

/// Close.
#[mcp_tool]
fn close() -> CallToolResult {
    CallToolResult {}
}

#[tokio::test]
async fn what_is_warned_of_still_works() {
    let toolset = toolset([Shop.into_tools(), tools![refund, close]].concat());
    assert_eq!(read(&toolset, "shop.pay", json!({})).await, "Paid.");
    assert_eq!(read(&toolset, "shop.refund", json!({})).await, "Refunded.");
    assert_eq!(read(&toolset, "close", json!({})).await, "{}");
}
