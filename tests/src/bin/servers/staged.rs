//! The examples, with the data and the outages that the cases under `examples/cases` meet. Their
//! tools and their texts are unchanged.

use std::fs;
use std::time::Duration;

use anyhow::bail;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use serde_json::json;
use toolfix::Server;
use toolfix::testing::assert_success;
use tracker::api::Api;
use tracker::{App, AuditLog, stand_in};

#[tokio::main]
pub async fn serve(example: &str) -> anyhow::Result<()> {
    match example {
        "tour" => {
            let toolset = toolfix_examples::tour::toolset(Duration::from_secs(60)).build()?;
            Ok(Server::new("tour", "1", toolset).serve_stdio().await?)
        }
        "tracker" => serve_tracker().await,
        "workbench" => serve_workbench().await,
        _ => bail!("the examples are tour, tracker and workbench"),
    }
}

async fn serve_tracker() -> anyhow::Result<()> {
    let url = stand_in::spawn(stand_in::router().layer(from_fn(with_outages))).await?;
    let app = App::new(Api::new(url, None)?, AuditLog::new(tokio::io::sink()))?;
    // This hour's exports are used up.
    for _ in 0..10 {
        let project = json!({ "project": "WEB" });
        app.toolset().call("export_project", project).await;
    }
    Ok(app.server().serve_stdio().await?)
}

/// Each ten issues, from number 20 on, have an outage of their own.
async fn with_outages(request: Request, next: Next) -> Response {
    let path = request.uri().path().to_owned();
    let number = path.split('/').nth(2).and_then(|it| it.parse().ok());
    let wait = |seconds| [("retry-after", seconds)];
    match number {
        Some(20..30) => (StatusCode::UNAUTHORIZED, "token expired").into_response(),
        Some(30..40) => StatusCode::FORBIDDEN.into_response(),
        Some(40..50) => (StatusCode::TOO_MANY_REQUESTS, wait("1")).into_response(),
        Some(50..60) => (StatusCode::TOO_MANY_REQUESTS, wait("3600")).into_response(),
        Some(60..70) => StatusCode::GATEWAY_TIMEOUT.into_response(),
        _ => {
            let response = next.run(request).await;
            // A new issue is filed, and the answer is lost.
            if path == "/issues" && response.status().is_success() {
                return StatusCode::GATEWAY_TIMEOUT.into_response();
            }
            response
        }
    }
}

async fn serve_workbench() -> anyhow::Result<()> {
    let home = tempfile::tempdir()?;
    let (toolset, _) = workbench::open(home.path())?;
    // A line that fills a page keeps the page before it short, for a model on a small machine.
    let filler = "x".repeat(50_000);
    for (path, text) in [
        ("notes/monday.md", "Call the printer.\n".to_owned()),
        ("notes/plan.md", "Ship in March.\n".to_owned()),
        ("report.txt", "Sales rose.\n".to_owned()),
        ("build.log", format!("started\nfetched\n{filler}\nfailed\n")),
        ("guests.txt", format!("Ada\nBo\n{filler}\nZed\n")),
        (
            "todo.txt",
            format!("TODO: paint\nTODO: {filler}\nTODO: sand\n"),
        ),
    ] {
        let file = json!({ "path": path, "text": text });
        toolset.call("write_file", file).await;
    }
    fs::write(home.path().join("files/logo.png"), b"\x89PNG\r\n\xff\xfe")?;

    let begun = toolset.call("begin", json!({})).await;
    let transaction: String = assert_success(&begun);
    let statements = [
        "CREATE TABLE customers (id INTEGER PRIMARY KEY, full_name TEXT, city TEXT)",
        "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, cents INTEGER)",
        "CREATE TABLE memos (body TEXT)",
        &format!("INSERT INTO memos VALUES ('Buy stamps'), ('{filler}'), ('Pay the rent')"),
    ];
    let changes = json!({ "transaction": transaction, "statements": statements });
    toolset.call("execute", changes).await;
    let handle = json!({ "transaction": transaction });
    toolset.call("commit", handle).await;
    Ok(Server::new("workbench", "1", toolset).serve_stdio().await?)
}
