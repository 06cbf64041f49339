//! `--url`, against servers on loopback.

use axum::Router;
use axum::extract::{Path, Request};
use axum::http::StatusCode;
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Redirect};
use axum::routing::{any, post};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use toolfix::Server;
use toolfix_examples::flights;
use toolfix_tests::assert_has;
use toolfix_tests::script::{listed, result};

use crate::programs::{Run, command};

/// The flights server at `/mcp`, for those who send the key. It returns its origin.
async fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let guard =
        from_fn(
            async |request: Request, next: Next| match request.headers().get("x-key") {
                Some(key) if key == "open sesame" => next.run(request).await,
                _ => (StatusCode::UNAUTHORIZED, [("www-authenticate", "Bearer")]).into_response(),
            },
        );
    // Another port is another origin.
    let other = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let elsewhere = Redirect::temporary(&format!("http://{}/mcp", other.local_addr().unwrap()));
    let app = Router::new()
        .nest_service(
            "/mcp",
            Server::new("flights", "1", flights::toolset().build().unwrap()).into_service(),
        )
        .route("/moved", any(async || Redirect::temporary("/mcp")))
        .route("/away", any(async move || elsewhere))
        .layer(guard);
    tokio::spawn(axum::serve(other, app.clone()).into_future());
    tokio::spawn(axum::serve(listener, app).into_future());
    format!("http://{address}")
}

async fn audit(url: String, options: &'static [&str]) -> Run {
    tokio::task::spawn_blocking(move || Run::of(command(options).args(["--url", &url])))
        .await
        .unwrap()
}

const WITH_KEY: &[&str] = &["--header", "X-Key: open sesame", "--trust-hints"];

#[tokio::test]
async fn a_server_is_audited_at_its_url() {
    let run = audit(serve().await + "/mcp", WITH_KEY).await;
    assert_eq!(run.code, Some(0), "{run:#?}");
    assert_eq!(run.stdout.matches("isError ARS").count(), 6);
    assert_has(&run.stdout, "rightly answered a call with no `name`");
}

#[tokio::test]
async fn headers_follow_a_redirect_only_within_the_origin() {
    let origin = serve().await;
    assert_eq!(
        audit(format!("{origin}/moved"), WITH_KEY).await.code,
        Some(0)
    );
    audit(format!("{origin}/away"), WITH_KEY)
        .await
        .assert_stopped("307");
}

#[tokio::test]
async fn a_refusal_says_what_to_do_and_repeats_no_secret() {
    let url = serve().await + "/mcp";
    audit(url.clone(), &[])
        .await
        .assert_stopped("pass them with --header");
    let run = audit(url, &["--header", "Bearer hunter2"]).await;
    run.assert_stopped("'Name: value'");
    assert!(!run.stderr.contains("hunter2"));
}

#[tokio::test]
async fn a_port_that_never_answers_stops_the_audit() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    audit(url, &["--timeout", "0.2"])
        .await
        .assert_stopped("did not answer within");
}

#[tokio::test]
async fn half_a_surrogate_pair_is_no_hang() {
    let answer = async |Path(form): Path<String>, request: String| {
        let request: Value = serde_json::from_str(&request).unwrap_or_default();
        let result = match request["method"].as_str() {
            Some("initialize") => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "cut", "version": "1" },
            }),
            Some("tools/list") => json!({ "tools": [listed("book")] }),
            Some("tools/call") => result("Sold out HALF", true)["result"].take(),
            _ => return StatusCode::ACCEPTED.into_response(),
        };
        let response = json!({ "jsonrpc": "2.0", "id": request["id"], "result": result });
        let response = response.to_string().replace("HALF", r"\ud83d");
        if form == "events" {
            (
                [("content-type", "text/event-stream")],
                format!("data: {response}\n\n"),
            )
                .into_response()
        } else {
            ([("content-type", "application/json")], response).into_response()
        }
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().route("/{form}", post(answer))).into_future());
    let options = &["--run", r#"--example=book={"seats":2}"#];
    assert_has(
        &audit(format!("{origin}/events"), options).await.stdout,
        "| Sold out \u{FFFD}",
    );
    // rmcp reads a plain body itself, and says why it cannot.
    assert_has(
        &audit(format!("{origin}/plain"), options).await.stdout,
        "hex escape",
    );
}
