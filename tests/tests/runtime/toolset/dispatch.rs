//! Every way out of a call is answered, counted and logged, whatever panics on the way.

use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{Reply, ToolStats};
use toolfix_tests::log::Log;
use toolfix_tests::response::failure_code;
use toolfix_tests::web::{Web, serve};
use toolfix_tests::wire::Era;
use toolfix_tests::{failure, protocol_error, toolset};

/// Take a region.
#[mcp_tool]
fn query(#[arg(header = "Region")] region: Option<String>) -> String {
    region.unwrap_or_default()
}

/// Never finish.
#[mcp_tool(cancel_safe)]
async fn hang() {
    std::future::pending().await
}

fn stats_of(toolset: &Toolset, tool: &str) -> ToolStats {
    toolset.stats().tools()[tool].clone()
}

async fn client(toolset: &Toolset) -> Web {
    let url = serve(Server::new("dispatch", "0", toolset.clone())).await;
    Web::new(&url, Era::Modern)
}

/// Asserts that this is a `-32603` whose incident id is in the log, and returns that entry's code.
#[track_caller]
fn logged_fault(log: &Log, error: &Value) -> String {
    assert_eq!(error["code"], -32603, "{error}");
    let faults = log.events("server fault");
    let entry = faults
        .iter()
        .find(|entry| error["data"]["incident"] == *entry["incident"]);
    entry.unwrap_or_else(|| panic!("{error} is not in {faults:?}"))["code"].clone()
}

#[tokio::test]
async fn a_panic_in_the_log_is_answered_and_counted_once() {
    for (message, arguments) in [
        (&["call failed"], json!({ "region": [] })),
        (&["arguments repaired"], json!({ "region": 7 })),
        (&["call finished"], json!({})),
        (&["malformed request"], json!([])),
    ] {
        let log = Log::panicking_on(message);
        let toolset = toolset(tools![query]);
        let error = protocol_error(toolset.call("query", arguments).await);
        assert_eq!(
            log.events("server fault")[0]["incident"],
            error.incident().unwrap()
        );
        let stats = stats_of(&toolset, "query");
        assert_eq!((stats.calls(), stats.successes()), (1, 0), "{message:?}");
        assert_eq!(json!(stats.failures()), json!({ "panic": 1 }));
    }
}

#[tokio::test]
async fn a_log_that_cannot_even_take_the_fault_leaves_no_call_unanswered() {
    let _log = Log::panicking_on(&["call failed", "unknown tool", "server fault"]);
    let toolset = toolset(tools![query]);
    for name in ["query", "nothing"] {
        let error = protocol_error(toolset.call(name, json!({ "region": [] })).await);
        assert!(error.incident().is_some(), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn unknown_tools_count_against_the_limit_and_are_not_logged_past_it() {
    let log = Log::capture();
    let builder = Toolset::builder().tools(tools![query]);
    let toolset = builder.rate_limit(Rate::per_hour(2)).build().unwrap();
    let mut messages = Vec::new();
    for _ in 0..4 {
        let error = protocol_error(toolset.call("queryy", json!({})).await);
        assert_eq!(error.code(), -32602);
        messages.push(error.message().to_owned());
    }
    assert_eq!(
        messages[..2],
        ["Unknown tool: queryy. Did you mean `query`?"; 2]
    );
    assert_eq!(messages[2..], ["Unknown tool: queryy"; 2]);
    assert_eq!(log.events("unknown tool").len(), 2);
    assert_eq!(log.events("call finished").len(), 2);
    assert_eq!(toolset.stats().unknown_tool_calls(), 4);
    let refusal = failure(toolset.call("query", json!({})).await);
    assert_eq!(refusal.code(), Some("rate_limited"));
}

#[tokio::test]
async fn a_header_mismatch_is_limited_counted_and_logged() {
    let log = Log::capture();
    let builder = Toolset::builder().tools(tools![query]);
    let toolset = builder.rate_limit(Rate::per_hour(1)).build().unwrap();
    let client = client(&toolset).await.with("mcp-param-region", "eu");
    let arguments = json!({ "region": "us" });
    assert_eq!(
        client.call("query", arguments.clone()).await["error"]["code"],
        -32020
    );
    assert_eq!(
        failure_code(&client.call("query", arguments).await),
        "rate_limited"
    );
    assert_eq!(
        log.events("malformed request")[0]["code"],
        "header_mismatch"
    );
    let failures = json!({ "header_mismatch": 1, "rate_limited": 1 });
    assert_eq!(json!(stats_of(&toolset, "query").failures()), failures);
}

#[tokio::test]
async fn a_forged_request_state_is_counted_and_logged() {
    let log = Log::capture();
    let toolset = toolset(tools![query]);
    let params = json!({ "name": "query", "requestState": "forged" });
    let mut exchange = client(&toolset).await.send("tools/call", params).await;
    assert_eq!(exchange.read().await["error"]["code"], -32602);
    assert_eq!(
        log.events("malformed request")[0]["code"],
        "invalid_request_state"
    );
    assert_eq!(
        stats_of(&toolset, "query").failures()["invalid_request_state"],
        1
    );
}

#[tokio::test]
async fn a_result_that_the_protocol_cannot_carry_is_a_fault_with_an_incident() {
    let log = Log::capture();
    let relay = |_, _| async {
        let response = json!({ "result": { "content": [{ "type": "hologram" }] } });
        let Ok(Reply::Success(success)) = Reply::from_response(&response) else {
            panic!("it is a success")
        };
        success.content().to_vec()
    };
    let toolset = toolset(Tool::dynamic(
        "relay",
        "Relay.",
        json!({ "type": "object" }),
        relay,
    ));
    let answer = client(&toolset).await.call("relay", json!({})).await;
    assert_eq!(logged_fault(&log, &answer["error"]), "unsendable");
    let stats = stats_of(&toolset, "relay");
    assert_eq!((stats.calls(), stats.successes()), (1, 0));
}

#[tokio::test]
async fn an_authenticator_that_panics_gives_an_incident() {
    let log = Log::capture();
    let server = Server::new("dispatch", "0", toolset(tools![query]));
    let url = serve(server.authenticate(async |_| panic!("the directory is down"))).await;
    let answer = Web::new(&url, Era::Modern).call("query", json!({})).await;
    assert_eq!(logged_fault(&log, &answer["error"]), "panic");
}

#[tokio::test]
async fn a_cancelled_call_is_logged() {
    let log = Log::capture();
    let toolset = toolset(tools![hang]);
    tokio::select! {
        biased;
        reply = toolset.call("hang", json!({})) => panic!("{reply:?}"),
        () = std::future::ready(()) => {}
    }
    assert_eq!(log.events("call finished")[0]["outcome"], "cancelled");
    assert_eq!(stats_of(&toolset, "hang").cancelled(), 1);
}
