//! Tools with a rate limit, a scope or a timeout.

use std::time::Duration;

use toolfix::prelude::*;

/// Do nothing.
#[mcp_tool(read_only, rate_limit = "2/min")]
pub async fn ping() {}

/// Delete it all.
#[mcp_tool(scope = "admin")]
pub async fn purge(#[expect(unused_variables)] sure: bool) {}

/// Wait, then say so much.
#[mcp_tool(timeout = "30s")]
pub async fn work(
    #[arg(default)] seconds: u64,
    #[arg(default)] bytes: usize,
    _padding: Option<serde_json::Value>,
) -> String {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
    "x".repeat(bytes)
}
