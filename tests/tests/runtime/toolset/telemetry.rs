//! The log and the statistics say why a call failed.

use serde_json::json;
use toolfix::prelude::*;
use toolfix_tests::log::Log;
use toolfix_tests::toolset;
use toolfix_tests::web::{Web, serve};
use toolfix_tests::wire::Era;

/// Print.
#[mcp_tool]
async fn print(#[arg(range = 1..=9)] copies: u8) -> Result<(), Failure> {
    if copies == 7 {
        Err(Failure::fault("jam"))
    } else {
        Ok(())
    }
}

#[tokio::test]
async fn each_mistake_is_told_apart_in_the_log_and_in_the_table() {
    let log = Log::capture();
    let toolset = toolset(tools![print]);
    for arguments in [
        json!({}),
        json!({ "copies": 40 }),
        json!({ "copies": 41 }),
        json!({ "copies": "two" }),
        json!({ "copies": 1, "invented": 1 }),
        json!({ "copies": "2" }),
        json!({ "copies": 7 }),
    ] {
        toolset.call("print", arguments).await;
    }
    toolset.call("invented", json!({})).await;

    let failures = log.events("call failed");
    assert_eq!(
        failures
            .iter()
            .map(|event| &event["problems"])
            .collect::<Vec<_>>(),
        [
            "copies:missing",
            "copies:range",
            "copies:range",
            "copies:type",
            "*:unknown"
        ]
    );
    assert_eq!(
        log.events("arguments repaired")[0]["repairs"],
        "copies:unquoted"
    );
    assert_eq!(
        toolset.stats().to_string(),
        "\
tool   calls  succeeded  repaired  cancelled
print  7      1          1         0

calls  tool   argument  what went wrong
2      print  copies    refused: range
1      print  *         refused: unknown
1      print  copies    refused: missing
1      print  copies    refused: type
1      print  copies    repaired: unquoted
1      print            failed: internal
1      *                unknown tool
"
    );
}

#[tokio::test]
async fn each_call_ends_with_an_event_that_has_its_duration() {
    let log = Log::capture();
    let toolset = toolset(tools![print]);
    for (name, copies) in [("print", 1), ("print", 0), ("print", 7), ("other", 1)] {
        toolset.call(name, json!({ "copies": copies })).await;
    }
    let mut ends = Vec::new();
    for event in log.events("call finished") {
        assert_eq!(event["level"], "DEBUG");
        assert!(event["duration_ms"].parse::<f64>().unwrap() >= 0.0);
        ends.push(json!([
            event["outcome"],
            event.get("code"),
            event.get("error.type")
        ]));
    }
    let expected = json!([
        ["success", null, null],
        ["failure", "invalid_arguments", "tool_error"],
        ["failure", "internal", "-32603"],
        ["failure", "unknown_tool", null],
    ]);
    assert_eq!(json!(ends), expected);
}

#[tokio::test]
async fn the_span_has_opentelemetrys_fields_and_a_well_formed_traceparent() {
    const PARENT: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    let log = Log::capture();
    let url = serve(Server::new("print", "0", toolset(tools![print]))).await;
    let client = Web::new(&url, Era::Modern);
    for (copies, traceparent) in [(7, PARENT), (1, "00-x\nforged")] {
        let meta = json!({ "traceparent": traceparent });
        let params = json!({ "name": "print", "arguments": { "copies": copies }, "_meta": meta });
        client.send("tools/call", params).await.read().await;
    }
    let spans = log.spans();
    for (field, value) in [
        ("tool", "print"),
        ("otel.name", "tools/call print"),
        ("otel.kind", "server"),
        ("otel.status_code", "ERROR"),
        ("mcp.method.name", "tools/call"),
        ("mcp.protocol.version", "2026-07-28"),
        ("gen_ai.tool.name", "print"),
        ("gen_ai.operation.name", "execute_tool"),
        ("error.type", "-32603"),
        ("rpc.response.status_code", "-32603"),
        ("traceparent", PARENT),
    ] {
        assert_eq!(spans[0][field], value, "{field}");
    }
    assert!(spans[0]["jsonrpc.request.id"].parse::<u64>().is_ok());
    assert!(!spans[1].contains_key("traceparent") && !spans[1].contains_key("error.type"));
}

#[tokio::test]
async fn a_callers_mistake_has_its_code_in_the_span_and_is_no_error() {
    let log = Log::capture();
    let toolset = toolset(tools![print]);
    toolset.call("invented", json!({})).await;
    toolset.call("print", json!([])).await;
    let spans = log.spans();
    assert_eq!(spans.len(), 2);
    for span in spans {
        assert_eq!(span["rpc.response.status_code"], "-32602");
        assert!(!span.contains_key("otel.status_code") && !span.contains_key("error.type"));
    }
}
