//! Calls that were counted stay counted, against a tool's limit and against the toolset's.

use std::time::Duration;

use serde_json::json;
use toolfix::prelude::*;
use toolfix::{Redis, Reply};

/// Answer once an hour.
#[mcp_tool(rate_limit = "1/h")]
async fn scarce() -> &'static str {
    "ok"
}

/// Answer as often as the toolset allows.
#[mcp_tool]
async fn plentiful() -> &'static str {
    "ok"
}

fn toolset(redis: &Redis) -> Toolset {
    Toolset::builder()
        .tools(tools![scarce, plentiful])
        .rate_limit(Rate::new(3, Duration::from_secs(24 * 60 * 60)))
        .redis(redis)
        .build()
        .unwrap()
}

async fn is_allowed(toolset: &Toolset, caller: &str, tool: &str) -> bool {
    match toolset.call_as(&Caller::new(caller), tool, json!({})).await {
        Reply::Success(_) => true,
        Reply::Failure(report) if report.code() == Some("rate_limited") => false,
        other => panic!("{other:?}"),
    }
}

pub async fn write(redis: &Redis) {
    let toolset = toolset(redis);
    assert!(is_allowed(&toolset, "ann", "scarce").await);
    assert!(is_allowed(&toolset, "bob", "plentiful").await);
    assert!(is_allowed(&toolset, "bob", "plentiful").await);
}

pub async fn read(redis: &Redis) {
    let toolset = toolset(redis);
    assert!(!is_allowed(&toolset, "ann", "scarce").await);
    assert!(is_allowed(&toolset, "cat", "scarce").await);
    // Bob has one call of his three left.
    assert!(is_allowed(&toolset, "bob", "plentiful").await);
    assert!(!is_allowed(&toolset, "bob", "plentiful").await);
}
