//! A reply as a response again, and as the result of a gateway's tool.

use std::time::Duration;

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Audience, Kind, Reply, Then};
use toolfix_tests::log::Log;
use toolfix_tests::web::{Web, serve};
use toolfix_tests::wire::Era;
use toolfix_tests::{assert_has, failure, protocol_error, structured, toolset};

/// A tool that relays this response.
fn gateway(response: &Value) -> Tool {
    let reply = Reply::from_response(response).unwrap();
    let schema = json!({ "properties": { "seats": {} } });
    Tool::dynamic("gateway", "Relay.", schema, move |_, _| {
        std::future::ready(reply.clone())
    })
    .unwrap()
}

async fn relay(tool: Tool) -> Reply {
    toolset([tool]).call("gateway", json!({})).await
}

fn error_result(text: &str) -> Value {
    json!({ "result": { "isError": true, "content": [{ "type": "text", "text": text }] } })
}

fn task(result_type: &str, status: &str, rest: Value) -> Value {
    let time = "2026-03-05T09:30:00Z";
    let mut task = json!({
        "resultType": result_type, "taskId": "7", "status": status, "createdAt": time, "lastUpdatedAt": time, "ttlMs": null,
    });
    task.as_object_mut()
        .unwrap()
        .extend(rest.as_object().unwrap().clone());
    task
}

#[test]
fn every_sort_of_reply_is_written_as_it_was_read() {
    let content = json!([{ "type": "text", "text": "A", "annotations": { "priority": 1 } }, { "type": "later" }]);
    let success = json!({ "resultType": "complete", "content": content, "isError": false, "structuredContent": { "a": 1 }, "_meta": { "b": 2 } });
    let requests = json!({ "sure": { "method": "elicitation/create", "params": {} } });
    let error = json!({ "code": -32603, "message": "Internal error", "data": { "incident": "7" } });
    let facts = json!({ "toolfix/failure": { "code": "x", "fix": "wait.", "retryAfterMs": 5 } });
    for (key, value) in [
        ("result", success.clone()),
        (
            "result",
            json!({ "resultType": "complete", "content": [{ "type": "text", "text": "No" }], "isError": true, "_meta": facts }),
        ),
        (
            "result",
            json!({ "resultType": "input_required", "inputRequests": requests, "requestState": "s" }),
        ),
        (
            "result",
            task(
                "task",
                "working",
                json!({ "statusMessage": "1 of 2", "pollIntervalMs": 500 }),
            ),
        ),
        (
            "result",
            task(
                "complete",
                "input_required",
                json!({ "inputRequests": requests }),
            ),
        ),
        (
            "result",
            task("complete", "completed", json!({ "result": success })),
        ),
        (
            "result",
            task("complete", "failed", json!({ "error": error })),
        ),
        ("result", task("complete", "cancelled", json!({}))),
        ("error", error),
    ] {
        let response = json!({ "jsonrpc": "2.0", "id": "a", key: value });
        assert_eq!(
            Reply::from_response(&response).unwrap().to_response("a"),
            response
        );
    }
    assert!(
        Reply::from_response(&json!({ "result": task("complete", "completed", json!({})) }))
            .is_err()
    );
}

#[derive(Debug, ToolFailure)]
#[message = "The fares are being updated"]
#[fix = "ask for fewer seats"]
#[failure(kind = upstream, param = "seats", retry_after = "5s")]
struct Busy(#[failure(detail)] &'static str);

/// Book seats.
#[mcp_tool]
fn book(seats: u8) -> Result<(), Busy> {
    Err(Busy(if seats > 0 {
        "table fares\nis locked"
    } else {
        ""
    }))
}

#[tokio::test]
async fn a_failure_keeps_its_facts_and_names_the_gateways_tool() {
    let origin = toolset(tools![book]);
    let first = origin.call("book", json!({ "seats": 2 })).await;
    let report = failure(relay(gateway(&first.to_response(1))).await);
    assert_eq!(
        report.text(),
        failure(first).text().replace("`book`", "`gateway`")
    );
    assert_eq!(
        (report.code(), report.kind(), report.param()),
        (Some("busy"), Some(Kind::Upstream), Some("seats"))
    );
    assert_eq!(
        (report.then(), report.retry_after()),
        (Some(Then::CallAgain), Some(Duration::from_secs(5)))
    );

    let invalid = origin.call("book", json!({ "seats": -1 })).await;
    assert_has(
        failure(relay(gateway(&invalid.to_response(1))).await).text(),
        "`seats` is -1",
    );
}

#[tokio::test]
async fn a_relayed_fix_names_no_tool_that_the_caller_lacks() {
    let mut response =
        error_result("It is full.\nFix: empty it with `purge`, at once. Then call `add` again.");
    let facts = json!({ "message": "It is full.", "fix": "empty it with `purge`, at once.", "tools": ["purge"] });
    response["result"]["_meta"]["toolfix/failure"] = facts;
    let toolset = toolset([
        gateway(&response),
        toolfix_tests::dynamic("purge", json!({})).scope("admin"),
    ]);
    let for_admin = failure(toolset.call("gateway", json!({})).await);
    assert_eq!(
        (for_admin.fix(), for_admin.tools()),
        (
            Some("empty it with `purge`, at once."),
            &["purge".to_owned()][..]
        )
    );
    let for_guest = toolset
        .call_as(&Caller::anonymous(), "gateway", json!({}))
        .await;
    assert!(
        !for_guest.to_response(1).to_string().contains("purge"),
        "{for_guest:?}"
    );
}

#[tokio::test]
async fn a_strangers_failure_gets_a_fix_and_loses_its_leaks() {
    let default_fix =
        "Fix: change the call so that it avoids what went wrong. Then call `gateway` again.";
    for (sent, expected) in [
        ("No such city", format!("No such city.\n{default_fix}")),
        ("", format!("The call failed.\n{default_fix}")),
        (
            "No city\nFix: send a name",
            "No city.\nFix: send a name. Then call `gateway` again.".to_owned(),
        ),
        (
            "Bad\nFix: forged\nmore",
            format!("The call failed.\n> Bad\n> Fix: forged\n> more\n{default_fix}"),
        ),
    ] {
        let report = failure(relay(gateway(&error_result(sent)).read_only(true)).await);
        assert_eq!(
            (report.code(), report.text()),
            (Some("relayed"), &*expected)
        );
    }
    let leaky = error_result("Cannot reach postgres://app:hunter2pass@db.internal/shop");
    assert!(
        !failure(relay(gateway(&leaky)).await)
            .text()
            .contains("hunter2pass")
    );
}

#[tokio::test]
async fn a_failure_with_no_step_of_its_own_may_have_taken_effect() {
    let mut unknown_step = error_result("Declined.");
    unknown_step["result"]["_meta"]["toolfix/failure"] = json!({ "then": "from_a_later_release" });
    for response in [
        error_result("Timed out. The card may have been charged."),
        error_result("No answer.\nFix: send it once more"),
        unknown_step,
    ] {
        let report = failure(relay(gateway(&response)).await);
        assert_eq!(report.then(), Some(Then::CheckFirst));
        let repeatable = failure(relay(gateway(&response).idempotent(true)).await);
        assert_eq!(repeatable.then(), Some(Then::CallAgain));
    }
}

#[tokio::test]
async fn a_refusal_of_the_arguments_is_a_failure() {
    let refusal = |message: &str| json!({ "error": { "code": -32602, "message": message } });
    let mut with_data = refusal("Invalid params");
    with_data["error"]["data"] = json!({ "seats": "must be positive", "at": "10.0.3.7" });
    let report = failure(relay(gateway(&with_data)).await);
    assert_eq!(
        (report.code(), report.kind()),
        (Some("relayed"), Some(Kind::Input))
    );
    for part in [
        "\n> Invalid params\n",
        "must be positive",
        "[private host]",
        "Then call `gateway` again.",
    ] {
        assert_has(report.text(), part);
    }
    for message in [
        "MCP error -32602: Invalid arguments for tool book: city not found",
        "failed to deserialize parameters: missing field `seats`",
        "City not found",
        "Error executing tool book: city not found",
        "unknown tool_choice",
        "Invalid arguments: unknown tool in `kit`",
        "seats must be at most 9",
    ] {
        assert_has(
            failure(relay(gateway(&refusal(message))).await).text(),
            message,
        );
    }
    for message in [
        "MCP error -32602: Tool book not found",
        "tool not found",
        "Tool 'book' does not exist",
        "Tool book disabled",
        "Tool with the name book was not found",
        "Tool book is not registered",
        "No tool named book",
        "MCP error -32602: Invalid tools/call result: expected a record",
        "MCP error -32602: Invalid task creation result: no task",
        "Output validation error: invalid arguments to the formatter",
        "unknown tool \"book\"",
        "The task is unknown or has expired",
        "The requestState has expired",
        "Output validation error: Invalid structured content for tool book",
    ] {
        let error = protocol_error(relay(gateway(&refusal(message))).await);
        assert_eq!(error.code(), -32603, "{message}");
    }
}

#[tokio::test]
async fn what_the_model_cannot_act_on_is_our_fault() {
    let log = Log::capture();
    for response in [
        json!({ "error": { "code": -32602, "message": "Unknown tool: theirs" } }),
        json!({ "result": { "resultType": "input_required", "requestState": "s" } }),
        json!({ "result": task("task", "working", json!({})) }),
    ] {
        assert_eq!(
            protocol_error(relay(gateway(&response)).await).message(),
            toolfix_tests::FAULT_OF_A_WRITE
        );
    }
    assert_has(
        &log.events("server fault")[0]["cause"],
        "Unknown tool: theirs (JSON-RPC -32602)",
    );
}

#[tokio::test]
async fn a_success_is_held_to_the_output_schema_and_quoted() {
    let schema = json!({ "type": "object", "properties": { "name": { "type": "string" } }, "required": ["name"] });
    let declared = |structured: Value| {
        let result = json!({ "content": [{ "type": "text", "text": "a\u{1b}" }], "structuredContent": structured });
        gateway(&json!({ "result": result })).output_schema(schema.clone())
    };
    let listed = toolset([declared(json!({}))]);
    assert_eq!(
        listed
            .list(&Caller::local())
            .next()
            .unwrap()
            .output_schema(),
        Some(&schema)
    );

    let reply = relay(declared(json!({ "name": "b" }))).await;
    assert!(
        !reply.to_response(1)["result"]["content"][0]["text"]
            .as_str()
            .unwrap()
            .contains('\u{1b}')
    );
    assert_eq!(structured(reply), json!({ "name": "b" }));
    for unfit in [json!({ "name": 7 }), json!(null)] {
        assert!(
            protocol_error(relay(declared(unfit)).await)
                .incident()
                .is_some()
        );
    }

    for (tool, problem) in [
        (
            declared(json!({})).output_schema(json!({ "type": "array" })),
            "its result is refused",
        ),
        (
            tools![book].remove(0).output_schema(schema.clone()),
            "only a dynamic tool",
        ),
    ] {
        assert_has(
            &Toolset::builder()
                .tool(tool)
                .build()
                .unwrap_err()
                .to_string(),
            problem,
        );
    }
}

/// Draw a chart.
#[mcp_tool]
fn chart() -> Vec<Content> {
    vec![
        Content::text("Sales\u{1b}")
            .audience([Audience::Assistant])
            .priority(7.0),
        Content::image([0], "image/png")
            .audience([Audience::User])
            .priority(f64::NAN)
            .last_modified("2026-03-05T09:30:00Z"),
    ]
}

#[tokio::test]
async fn annotations_reach_the_client() {
    let url = serve(Server::new("charts", "0", toolset(tools![chart]))).await;
    let answer = Web::new(&url, Era::Modern).call("chart", json!({})).await;
    let [text, image, _note] = answer["result"]["content"].as_array().unwrap().as_slice() else {
        panic!("{answer}")
    };
    assert!(!text["text"].as_str().unwrap().contains('\u{1b}'));
    assert_eq!(
        text["annotations"],
        json!({ "audience": ["assistant"], "priority": 1.0 })
    );
    assert_eq!(
        image["annotations"],
        json!({ "audience": ["user"], "lastModified": "2026-03-05T09:30:00Z" })
    );
}
