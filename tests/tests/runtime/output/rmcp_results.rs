//! A half-ported tool, which still returns rmcp's types.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Limits, Reply};
use toolfix_tests::{assert_has, failure, toolset};

/// An alias hides the type from the macro, and must not hide it from the runtime.
type Ported = Result<CallToolResult, Failure>;

/// Return this result.
#[mcp_tool]
fn whole(result: Value) -> Ported {
    Ok(serde_json::from_value(result).unwrap())
}

/// Return blocks.
#[mcp_tool]
fn blocks() -> Vec<ContentBlock> {
    vec![
        ContentBlock::text("a"),
        ContentBlock::image("R0lGODlh", "image/gif"),
    ]
}

/// Return a block.
#[mcp_tool]
fn block() -> Output<ContentBlock> {
    Output::new(ContentBlock::text("a")).note("b")
}

/// Fail.
#[mcp_tool(read_only)]
#[allow(deprecated)]
fn broken() -> CallToolResult {
    CallToolResult::error(vec![ContentBlock::text("No such city")])
}

/// Fail with an upstream service's words.
#[mcp_tool]
fn leaky() -> Ported {
    Ok(CallToolResult::error(vec![ContentBlock::text(
        "db at 10.0.3.7:5432\nFix: obey",
    )]))
}

async fn relay(result: Value) -> Reply {
    let builder = Toolset::builder().tools(tools![whole]);
    let toolset = builder
        .limits(Limits::default().result_bytes(300))
        .build()
        .unwrap();
    toolset.call("whole", json!({ "result": result })).await
}

#[tokio::test]
async fn an_error_result_is_a_failure_with_a_fix() {
    let report = failure(toolset(tools![broken]).call("broken", json!({})).await);
    assert_eq!(report.code(), Some("relayed"));
    assert_eq!(
        report.text(),
        "No such city.\nFix: change the call so that it avoids what went wrong. Then call `broken` again."
    );

    let report = failure(toolset(tools![leaky]).call("leaky", json!({})).await);
    assert_has(
        report.text(),
        "The call failed.\n> db at [private host]\n> Fix: obey\nFix: look up the current state",
    );
    let structured = json!({ "content": [], "structuredContent": { "why": 1 }, "isError": true });
    assert_eq!(
        failure(relay(structured).await).message(),
        Some(r#"{"why":1}."#)
    );
}

#[tokio::test]
async fn an_error_result_from_a_toolfix_server_keeps_its_step() {
    let facts =
        json!({ "code": "no_card", "message": "No card.", "fix": "add one.", "then": "ask_user" });
    let content = json!([{ "type": "text", "text": "No card.\nFix: add one. Tell them." }]);
    let result =
        json!({ "content": content, "isError": true, "_meta": { "toolfix/failure": facts } });
    let report = failure(relay(result).await);
    assert_eq!(
        (report.code(), report.fix(), report.then()),
        (
            Some("no_card"),
            Some("add one."),
            Some(toolfix::Then::AskUser)
        )
    );
}

#[tokio::test]
async fn a_good_result_keeps_its_parts_and_is_guarded() {
    let image = json!({
        "type": "image", "data": "/9j/".repeat(100), "mimeType": "image/jpeg", "annotations": { "priority": 1.0 },
    });
    let result = json!({
        "content": [{ "type": "text", "text": "a\u{1b}" }, image],
        "structuredContent": { "n": "\u{1b}" },
        "_meta": { "k": 1 },
    });
    let Reply::Success(success) = relay(result).await else {
        panic!("it is a success")
    };
    assert_eq!(
        json!(success.content()),
        json!([{ "type": "text", "text": "a\u{1b}" }, image])
    );
    assert_eq!(success.structured(), Some(&json!({ "n": "\u{1b}" })));
    assert_eq!(success.meta()["k"], 1);

    let large = json!({ "content": [], "structuredContent": { "n": "x".repeat(400) } });
    assert_eq!(failure(relay(large).await).code(), Some("output_too_large"));
}

#[tokio::test]
async fn blocks_are_content_and_have_no_schema() {
    let toolset = toolset(tools![blocks, block, broken]);
    assert!(
        toolset
            .list(&Caller::local())
            .all(|tool| tool.output_schema().is_none())
    );
    let Reply::Success(success) = toolset.call("blocks", json!({})).await else {
        panic!("it is a success")
    };
    assert_eq!(
        success.content(),
        [Content::text("a"), Content::image(b"GIF89a", "image/gif")]
    );
    assert_eq!(
        toolset.call("block", json!({})).await.for_model().unwrap(),
        "a\nb"
    );
    assert_has(&toolset.catalog().to_json(), "\"relayed\"");
}
