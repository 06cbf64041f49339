//! A task reads as it did, and work that was handed off is joined and not done again.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::http::Request;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Notify;
use toolfix::prelude::*;
use toolfix::{HttpService, Limits, Redis};
use tower_service::Service;

use crate::ROLE;

const HOUR: Duration = Duration::from_secs(60 * 60);

#[derive(Deserialize, Serialize)]
pub struct Written {
    /// What `tasks/get` gave for each task.
    tasks: Vec<Value>,
    /// The id of a task whose lease runs out once the writer has gone.
    lost: Value,
}

#[derive(Debug, thiserror::Error, ToolFailure)]
#[error("There are no tables.")]
#[fix = "ask for at least one table"]
struct NoTables;

/// Count some tables.
#[mcp_tool(task)]
async fn count(tables: u8) -> Result<Vec<u8>, NoTables> {
    if tables == 0 {
        return Err(NoTables);
    }
    Ok((1..=tables).collect())
}

/// Work without end.
#[mcp_tool(task)]
async fn endless(#[context] cx: &ToolContext) {
    cx.progress(3, 12, "exporting tables");
    cx.cancelled().await;
}

/// Say which program did the work, once that lets it finish.
#[mcp_tool(task, hand_off_after = "1s")]
async fn export(name: String, #[state] finish: &Arc<Notify>) -> String {
    finish.notified().await;
    format!("The {ROLE} exported {name}.")
}

struct Replica {
    service: HttpService,
    finish: Arc<Notify>,
}

impl Replica {
    fn new(redis: &Redis, lease: Duration) -> Self {
        let finish = Arc::new(Notify::new());
        let toolset = Toolset::builder()
            .tools(tools![count, endless, export])
            .state(Arc::clone(&finish))
            .limits(Limits::default().task_lease(lease))
            .redis(redis)
            .build()
            .unwrap();
        let service = Server::new("records", "0", toolset).into_service();
        Self { service, finish }
    }

    /// Gives the response's `result`.
    async fn send(&self, method: &str, mut params: Value, capabilities: Value) -> Value {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        let name = params.get("name").unwrap_or(&params["taskId"]);
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let request = Request::post("/mcp")
            .header("host", "localhost")
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", "2026-07-28")
            .header("mcp-method", method)
            .header("mcp-name", name.as_str().unwrap())
            .extension(Caller::new("dan"))
            .body(Body::from(message.to_string()))
            .unwrap();
        let Ok(response) = self.service.clone().call(request).await;
        let body = to_bytes(Body::new(response.into_body()), usize::MAX).await;
        let response: Value = serde_json::from_slice(&body.unwrap()).unwrap();
        assert!(response["result"].is_object(), "{response}");
        response["result"].clone()
    }

    async fn send_with_tasks(&self, method: &str, params: Value) -> Value {
        let capabilities = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
        self.send(method, params, capabilities).await
    }

    /// Gives the task's id.
    async fn start(&self, tool: &str, arguments: Value) -> Value {
        let params = json!({ "name": tool, "arguments": arguments });
        self.send_with_tasks("tools/call", params).await["taskId"].clone()
    }

    async fn task(&self, id: &Value) -> Value {
        self.send_with_tasks("tasks/get", json!({ "taskId": id }))
            .await
    }

    async fn task_once(&self, id: &Value, is_ready: fn(&Value) -> bool) -> Value {
        for _ in 0..600 {
            let task = self.task(id).await;
            if is_ready(&task) {
                return task;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        panic!("the task is stuck at {}", self.task(id).await);
    }

    async fn export_without_tasks(&self) -> Value {
        let params = json!({ "name": "export", "arguments": { "name": "orders" } });
        self.send("tools/call", params, json!({})).await
    }
}

fn is_completed(task: &Value) -> bool {
    task["status"] == "completed"
}

fn has_progress(task: &Value) -> bool {
    task["statusMessage"].is_string()
}

pub async fn write(redis: &Redis) -> Written {
    let exporter = Replica::new(redis, HOUR);
    assert_eq!(exporter.export_without_tasks().await["isError"], true);
    exporter.finish.notify_one();
    exporter.service.shutdown().await;

    let worker = Replica::new(redis, HOUR);
    let succeeded = worker.start("count", json!({ "tables": 3 })).await;
    let failed = worker.start("count", json!({ "tables": 0 })).await;
    let running = worker.start("endless", json!({})).await;
    // Another replica sees only what has reached Redis.
    let observer = Replica::new(redis, HOUR);
    let tasks = vec![
        observer.task_once(&succeeded, is_completed).await,
        observer.task_once(&failed, is_completed).await,
        observer.task_once(&running, has_progress).await,
    ];

    let short_lived = Replica::new(redis, Duration::from_millis(200));
    let lost = short_lived.start("endless", json!({})).await;
    Written { tasks, lost }
}

pub async fn read(redis: &Redis, written: Written) {
    let replica = Replica::new(redis, HOUR);
    for before in written.tasks {
        let after = replica.task(&before["taskId"]).await;
        for key in [
            "status",
            "statusMessage",
            "createdAt",
            "lastUpdatedAt",
            "result",
        ] {
            assert_eq!(after[key], before[key], "`{key}` of {before}");
        }
    }

    let lost = replica.task_once(&written.lost, is_completed).await;
    assert!(lost["result"].to_string().contains("work_lost"), "{lost}");

    replica.finish.notify_one();
    let joined = replica.export_without_tasks().await;
    assert_eq!(joined["content"][0]["text"], "The writer exported orders.");
}
