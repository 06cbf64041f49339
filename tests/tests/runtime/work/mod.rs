//! Work that outlives its call.

mod hand_off;
mod redis;
mod serving;
mod tasks;

use serde_json::{Value, json};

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
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
    })
    .await
}

/// Follows the fix of `still_running` until the answer is another.
async fn collect(mut call: impl AsyncFnMut() -> Value) -> Value {
    toolfix_tests::web::eventually(async {
        loop {
            let answer = call().await;
            if toolfix_tests::response::failure_code(&answer) != "still_running" {
                return answer;
            }
        }
    })
    .await
}
