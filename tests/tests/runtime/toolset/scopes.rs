//! Several scopes on one tool, and scopes that imply others.

use serde_json::json;
use toolfix::prelude::*;
use toolfix_tests::{assert_has, structured};

const WRITE: &str = "write";

/// Say whether the caller may read.
#[mcp_tool(scope = ["billing", WRITE])]
fn refund(#[context] cx: &ToolContext) -> bool {
    cx.caller().has_scope("read")
}

#[tokio::test]
async fn a_tool_needs_all_its_scopes_and_a_scope_implies_others_in_turn() {
    let builder = || Toolset::builder().tools(tools![refund]);
    let toolset = builder()
        .scope_implies("write", ["read"])
        .scope_implies("admin", ["write", "billing", "owner"])
        .scope_implies("owner", ["admin"])
        .visible_when(|_, caller| caller.has_scope("read"))
        .build()
        .unwrap();
    for (scopes, may) in [
        (&["billing", "write"][..], true),
        (&["owner"], true),
        (&["write"], false),
        (&["billing", "read"], false),
    ] {
        let caller = Caller::new("ann").scopes(scopes.iter().copied());
        assert_eq!(
            toolset.list(&caller).count(),
            usize::from(may),
            "{scopes:?}"
        );
        let reply = toolset.call_as(&caller, "refund", json!({})).await;
        if may {
            assert_eq!(structured(reply), json!({ "result": true }));
        } else {
            assert_eq!(
                toolfix_tests::protocol_error(reply).message(),
                "Unknown tool: refund"
            );
        }
    }
    let changes = toolset
        .catalog()
        .changes_since(&builder().build().unwrap().catalog());
    assert_has(&format!("{changes:?}"), "what scopes imply");
}
