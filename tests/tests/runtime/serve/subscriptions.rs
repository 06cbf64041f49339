//! Subscribing to news of tasks.

use serde_json::json;
use toolfix_tests::web::start_fixture;
use toolfix_tests::wire::{Client, Era};

use crate::programs::FIXTURE;

const LISTEN: &str = "subscriptions/listen";

#[tokio::test]
async fn task_ids_need_the_tasks_extension() {
    let tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let (_server, web) = start_fixture(FIXTURE, Era::Modern).await;
    for (capabilities, ids, is_refused) in [
        (json!({}), json!(["a"]), true),
        (json!({}), json!([]), false),
        (tasks.clone(), json!(["a"]), false),
    ] {
        let params = json!({ "notifications": { "taskIds": ids } });
        let mut client = Client::start_with(FIXTURE, &[], Era::Modern, capabilities.clone()).await;
        client.send(LISTEN, params.clone()).await;
        let mut exchange = web
            .clone()
            .declaring(capabilities)
            .send(LISTEN, params)
            .await;
        assert_eq!(exchange.status(), if is_refused { 400 } else { 200 });
        for first in [client.read().await, exchange.read().await] {
            if is_refused {
                assert_eq!(first["error"]["code"], -32021);
                assert_eq!(first["error"]["data"]["requiredCapabilities"], tasks);
            } else {
                assert_eq!(first["method"], "notifications/subscriptions/acknowledged");
                assert_eq!(first["params"]["notifications"], json!({}));
            }
        }
    }
}
