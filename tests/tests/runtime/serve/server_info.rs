//! Under 2026-07-28, each result names the server.

use serde_json::{Value, json};
use toolfix::Reply;
use toolfix::prelude::*;
use toolfix_tests::web::{Web, serve, start_fixture};
use toolfix_tests::wire::{Client, Era};

use crate::programs::FIXTURE;

const KEY: &str = "io.modelcontextprotocol/serverInfo";

/// Both the direct way and rmcp's, with and without a `_meta` of the result's own.
fn requests() -> Vec<(&'static str, Value)> {
    let mut requests = vec![("tools/list", json!({})), ("prompts/list", json!({}))];
    for name in ["echo", "blocks", "fail"] {
        let with_progress = json!({ "name": name, "_meta": { "progressToken": 1 } });
        requests.push(("tools/call", json!({ "name": name })));
        requests.push(("tools/call", with_progress));
    }
    requests
}

#[tokio::test]
async fn only_the_latest_revision_is_told() {
    for era in Era::BOTH {
        let expected = json!({ "name": "fixture", "version": "1.2.3" });
        let expected = (era == Era::Modern).then_some(&expected);
        let mut on_stdio = Client::start(FIXTURE, &[], era).await;
        let (_server, over_http) = start_fixture(FIXTURE, era).await;
        let over_http = over_http.open().await;
        for (method, params) in requests() {
            for answer in [
                on_stdio.request(method, params.clone()).await,
                over_http.send(method, params).await.read().await,
            ] {
                assert!(answer["result"].is_object(), "{answer}");
                assert_eq!(answer["result"]["_meta"].get(KEY), expected, "{answer}");
            }
        }
    }
}

async fn relay() -> Result<Reply, Failure> {
    let meta = json!({ KEY: { "name": "inner", "version": "9" }, "example.com/kept": 1 });
    let result = json!({ "content": [{ "type": "text", "text": "Hi" }], "_meta": meta });
    Reply::from_response(&json!({ "jsonrpc": "2.0", "id": 1, "result": result }))
        .map_err(Failure::fault)
}

#[tokio::test]
async fn a_gateway_names_itself_and_not_the_server_behind_it() {
    let schema = json!({ "type": "object" });
    let relay = toolfix::Tool::dynamic("relay", "Pass an answer on.", schema, |_, _| relay());
    let toolset = Toolset::builder().tool(relay.unwrap()).build().unwrap();
    let url = serve(Server::new("gateway", "2", toolset)).await;
    let answer = Web::new(&url, Era::Modern).call("relay", json!({})).await;
    let expected = json!({ KEY: { "name": "gateway", "version": "2" }, "example.com/kept": 1 });
    assert_eq!(answer["result"]["_meta"], expected);
}
