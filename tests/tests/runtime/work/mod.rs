//! Work that outlives its call.

mod limits;
mod questions;
mod random;
mod redis;
mod serving;
mod tasks;
mod tickets;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use toolfix::{HttpService, Reply, Server, Tool, Toolset, ToolsetBuilder};
use toolfix_tests::bank::Bank;

const SECOND: Duration = Duration::from_secs(1);

fn bank(adjust: impl Fn(Tool) -> Tool) -> (Arc<Bank>, Toolset) {
    let bank = Bank::new();
    let toolset = bank.toolset(adjust).build().unwrap();
    (bank, toolset)
}

fn served(adjust: impl Fn(Tool) -> Tool) -> (Arc<Bank>, HttpService) {
    let bank = Bank::new();
    let service = service_of(bank.toolset(adjust));
    (bank, service)
}

fn service_of(toolset: ToolsetBuilder) -> HttpService {
    let server = Server::new("bank", "0", toolset.build().unwrap());
    // rmcp times these by the real clock, and would send them without end once a paused one is ahead.
    let server = server.keep_alive_interval(86_400 * SECOND);
    server.state_key([7; 32]).into_service()
}

/// The `params` of the round that answers the bank's question.
fn round(tool: &str, arguments: Value, asked: &Value, address: &str) -> Value {
    json!({
        "name": tool,
        "arguments": arguments,
        "requestState": asked["result"]["requestState"],
        "inputResponses": { "address": { "action": "accept", "content": { "text": address } } },
    })
}

fn ticket_of(answer: &Value) -> Value {
    let reply = Reply::from_response(answer).unwrap();
    json!({ "ticket": reply.ticket().unwrap_or_else(|| panic!("no ticket in {answer}")) })
}

/// The capabilities of a client that has tasks, and can ask its user.
fn with_tasks() -> Value {
    json!({ "elicitation": {}, "extensions": { "io.modelcontextprotocol/tasks": {} } })
}

fn sure() -> Value {
    json!({ "action": "accept", "content": { "sure": true } })
}

/// Asks until `tasks/get` has this status, and gives the task.
async fn poll_until(status: &str, mut get: impl AsyncFnMut() -> Value) -> Value {
    toolfix_tests::web::eventually(async {
        loop {
            let mut answer = get().await;
            if answer["result"]["status"] == status {
                return answer["result"].take();
            }
            assert!(
                matches!(
                    answer["result"]["status"].as_str(),
                    Some("working" | "input_required")
                ),
                "{answer}"
            );
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await
}

/// Makes the call until its answer has no ticket.
async fn collect(mut call: impl AsyncFnMut() -> Value) -> Value {
    toolfix_tests::web::eventually(async {
        loop {
            let answer = call().await;
            if Reply::from_response(&answer).unwrap().ticket().is_none() {
                return answer;
            }
        }
    })
    .await
}
