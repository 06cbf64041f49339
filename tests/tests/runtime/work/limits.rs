//! How much work, and how much of its results, is kept. Each test runs in memory and in Redis.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::Semaphore;
use toolfix::prelude::*;
use toolfix::{HttpService, Limits};
use toolfix_tests::direct::Direct;
use toolfix_tests::response::failure_code;
use toolfix_tests::web::eventually;
use toolfix_tests::wire::Era;

use super::{poll_until, with_tasks};
use crate::redis::store::Store;

/// Give some text, once the test has a permit for it.
#[mcp_tool(task)]
async fn render(#[state] gate: &Arc<Semaphore>, kilobytes: usize) -> String {
    gate.acquire().await.unwrap().forget();
    "x".repeat(kilobytes * 1000)
}

struct Studio {
    gate: Arc<Semaphore>,
    toolset: Toolset,
    service: HttpService,
}

impl Studio {
    fn new(limits: Limits, store: Option<&Store>) -> Self {
        let gate = Arc::new(Semaphore::new(0));
        let mut builder = Toolset::builder().state(Arc::clone(&gate)).limits(limits);
        if let Some(store) = store {
            builder = builder.redis(&store.redis());
        }
        let toolset = builder.tools(tools![render]).build().unwrap();
        let service = Server::new("studio", "0", toolset.clone()).into_service();
        Self {
            gate,
            toolset,
            service,
        }
    }

    async fn client(&self, name: &str) -> Direct {
        let client = Direct::open(&self.service, Era::Modern, Some(Caller::new(name)), "");
        client.await.declaring(with_tasks())
    }

    /// Lets the oldest work end, and waits until its result is kept.
    async fn finish_one(&self, store: Option<&Store>) {
        let ended = || self.toolset.stats().tools()["render"].successes();
        let is_working = |key: &str| store.unwrap().command(&["HGET", key, "status"]) == "working";
        let working = || match store {
            Some(store) => {
                let keys = store.command(&["KEYS", "toolfix:tasks:1:work:*"]);
                keys.lines().filter(|key| is_working(key)).count() as u64
            }
            None => u64::MAX - ended(),
        };
        let before = working();
        self.gate.add_permits(1);
        eventually(async {
            while working() == before {
                tokio::task::yield_now().await;
            }
        })
        .await;
    }
}

async fn start(client: &Direct, kilobytes: usize) -> Value {
    client
        .call("render", json!({ "kilobytes": kilobytes }))
        .await
}

async fn fetch(client: &Direct, started: &Value) -> Value {
    let task = json!({ "taskId": started["result"]["taskId"] });
    poll_until("completed", async || {
        client.request("tasks/get", task.clone()).await
    })
    .await
}

async fn fetched_results_give_way_and_others_say_when_they_will(store: Option<&Store>) {
    let studio = Studio::new(Limits::default().tasks(2), store);
    let ann = studio.client("ann").await;
    studio.gate.add_permits(5);
    for _ in 0..5 {
        let task = start(&ann, 1).await;
        assert_eq!(fetch(&ann, &task).await, fetch(&ann, &task).await);
    }
    for _ in 0..2 {
        start(&ann, 1).await;
        studio.finish_one(store).await;
    }
    let refused = start(&ann, 1).await;
    assert_eq!(failure_code(&refused), "too_many_tasks");
    let wait = &refused["result"]["_meta"]["toolfix/failure"]["retryAfterMs"];
    assert!(
        (150_000..=300_000).contains(&wait.as_u64().unwrap()),
        "{wait}"
    );
}

async fn the_caller_with_most_pays_for_too_many_bytes(store: Option<&Store>) {
    let studio = Studio::new(Limits::default().kept_result_bytes(400_000), store);
    let (ann, bob) = (studio.client("ann").await, studio.client("bob").await);
    let modest = start(&bob, 150).await;
    studio.finish_one(store).await;
    assert_eq!(failure_code(&start(&bob, 1).await), "too_many_tasks");

    let mut tasks = Vec::new();
    for kilobytes in [100, 120, 110] {
        tasks.push(start(&ann, kilobytes).await);
    }
    for _ in &tasks {
        studio.finish_one(store).await;
    }
    let mut lost = Vec::new();
    for task in &tasks {
        lost.push(failure_code(&fetch(&ann, task).await) == "work_lost");
    }
    assert_eq!(lost, [false, true, false]);
    assert_eq!(fetch(&bob, &modest).await["result"]["isError"], false);
}

#[tokio::test]
async fn in_memory() {
    fetched_results_give_way_and_others_say_when_they_will(None).await;
    the_caller_with_most_pays_for_too_many_bytes(None).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn in_redis() {
    fetched_results_give_way_and_others_say_when_they_will(Some(&Store::start())).await;
    the_caller_with_most_pays_for_too_many_bytes(Some(&Store::start())).await;
}
