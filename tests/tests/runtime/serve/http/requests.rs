//! Who gets in over HTTP, and what they get.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use axum::extract::Request;
use reqwest::Method;
use serde_json::json;
use toolfix::prelude::*;
use toolfix_tests::response::{failure_code, names, text};
use toolfix_tests::web::{Web, serve, serve_app, with_users};
use toolfix_tests::wire::Era;

#[derive(Clone)]
struct Trace(u32);

/// Count characters.
#[mcp_tool]
fn length(text: &str) -> String {
    text.chars().count().to_string()
}

/// Say what came with the request.
#[mcp_tool]
fn request(#[context] cx: &ToolContext) -> String {
    format!(
        "{:?} {:?} {:?}",
        cx.caller().id(),
        cx.header("X-Team"),
        cx.extension::<Trace>().map(|trace| trace.0)
    )
}

/// Work once an hour.
#[mcp_tool(rate_limit = "1/h")]
fn rare() {}

/// Work for administrators.
#[mcp_tool(scope = "admin")]
fn purge() {}

fn server(tools: Vec<Tool>) -> Server {
    Server::new("web", "0", Toolset::builder().tools(tools).build().unwrap())
}

#[tokio::test]
async fn only_loopback_hosts_and_origins_are_served_by_default() {
    let url = serve(server(tools![length])).await;
    for era in Era::BOTH {
        for (header, value, status) in [
            ("host", "localhost:8080", 200),
            ("host", "[::1]", 200),
            ("host", "example.com", 403),
            ("host", "localhost.example.com", 403),
            ("origin", "http://localhost:6274", 200),
            ("origin", "https://127.0.0.1", 200),
            ("origin", "http://[::1]:3000", 200),
            ("origin", "https://example.com", 403),
            ("origin", "null", 403),
        ] {
            assert_eq!(
                Web::new(&url, era)
                    .with(header, value)
                    .knock()
                    .await
                    .status(),
                status,
                "{header}: {value}"
            );
        }
    }
}

#[tokio::test]
async fn allowed_hosts_and_origins_replace_the_defaults_and_an_empty_list_opens_nothing() {
    let listed = server(tools![length])
        .allowed_hosts(["example.com"])
        .allow_anonymous()
        .allowed_origins(["https://app.example.com:443"]);
    let empty = server(tools![length])
        .allowed_hosts([""; 0])
        .allowed_origins([""; 0]);
    let (listed, empty) = (serve(listed).await, serve(empty).await);
    for era in Era::BOTH {
        let (loopback, empty) = (Web::new(&listed, era), Web::new(&empty, era));
        let public = loopback.with("host", "example.com");
        assert_eq!(loopback.knock().await.status(), 403);
        assert_eq!(
            public
                .with("origin", "https://app.example.com")
                .knock()
                .await
                .status(),
            200
        );
        assert_eq!(
            public
                .with("origin", "http://localhost")
                .knock()
                .await
                .status(),
            403
        );
        assert_eq!(empty.knock().await.status(), 200);
        assert_eq!(
            empty.with("host", "example.com").knock().await.status(),
            403
        );
        assert_eq!(
            empty
                .with("origin", "https://example.com")
                .knock()
                .await
                .status(),
            403
        );
    }
}

#[tokio::test]
async fn a_foreign_page_is_refused_before_its_credentials_are_looked_at() {
    let looks = Arc::new(AtomicU32::new(0));
    let counter = Arc::clone(&looks);
    let url = serve(server(tools![length]).authenticate(move |_| {
        counter.fetch_add(1, Ordering::SeqCst);
        std::future::ready(None)
    }))
    .await;
    for era in Era::BOTH {
        assert_eq!(
            Web::new(&url, era)
                .with("origin", "https://example.com")
                .knock()
                .await
                .status(),
            403
        );
        assert_eq!(
            Web::new(&url, era)
                .with("host", "example.com")
                .knock()
                .await
                .status(),
            403
        );
    }
    assert_eq!(looks.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn a_failed_authentication_is_a_401_with_a_challenge() {
    let plain = serve(with_users(server(tools![length]))).await;
    let oauth =
        serve(with_users(server(tools![length])).resource_metadata("https://example.com/a \"b\""))
            .await;
    let metadata = r#"resource_metadata="https://example.com/a%20%22b%22""#;
    for era in Era::BOTH {
        let (plain, oauth) = (Web::new(&plain, era), Web::new(&oauth, era));
        for (client, challenge) in [
            (
                plain.user("eve"),
                r#"Bearer error="invalid_token""#.to_owned(),
            ),
            (
                plain.with("authorization", "Basic ann"),
                r#"Bearer realm="mcp""#.to_owned(),
            ),
            (plain.clone(), r#"Bearer realm="mcp""#.to_owned()),
            (
                oauth.user("eve"),
                format!(r#"Bearer error="invalid_token", {metadata}"#),
            ),
            (oauth, format!("Bearer {metadata}")),
        ] {
            let refused = client.knock().await;
            assert_eq!(
                (refused.status(), refused.header("www-authenticate")),
                (401, Some(&*challenge))
            );
        }
        let opened = plain.with("authorization", "bEARER ann").open().await;
        assert_eq!(
            opened
                .user("eve")
                .send("tools/list", json!({}))
                .await
                .status(),
            401,
            "each request is checked"
        );
    }
}

#[tokio::test]
async fn an_authenticator_that_panics_lets_nobody_in() {
    let url =
        serve(server(tools![length]).authenticate(async |_| panic!("the directory is down"))).await;
    for era in Era::BOTH {
        assert_eq!(Web::new(&url, era).knock().await.status(), 500);
    }
}

#[tokio::test]
async fn a_session_is_for_the_caller_who_opened_it() {
    let ann = Web::new(
        &serve(with_users(server(tools![length]))).await,
        Era::Legacy,
    )
    .user("ann")
    .open()
    .await;
    let bob = ann.user("bob");
    assert_eq!(bob.send("tools/list", json!({})).await.status(), 404);
    for method in [Method::GET, Method::DELETE] {
        assert_eq!(bob.bare(method).send().await.unwrap().status(), 404);
    }
    assert_eq!(names(&ann.list().await), ["length"]);
    assert_eq!(ann.bare(Method::DELETE).send().await.unwrap().status(), 204);
    assert_eq!(ann.send("tools/list", json!({})).await.status(), 404);
}

#[tokio::test]
async fn failures_and_unknown_tools_are_200() {
    let url = serve(server(tools![length])).await;
    for era in Era::BOTH {
        let client = Web::new(&url, era).open().await;
        let mut failed = client.start("length", json!({})).await;
        assert_eq!(
            (failed.status(), &failed.read().await["result"]["isError"]),
            (200, &json!(true))
        );
        let mut unknown = client.start("width", json!({})).await;
        assert_eq!(
            (unknown.status(), &unknown.read().await["error"]["code"]),
            (200, &json!(-32602))
        );
    }
}

#[tokio::test]
async fn scopes_decide_the_list_and_the_call() {
    let scoped = serve(with_users(server(tools![length, purge]))).await;
    let lacking = serve(server(tools![length])).await;
    for era in Era::BOTH {
        let (ann, bob) = (
            Web::new(&scoped, era).user("ann").open().await,
            Web::new(&scoped, era).user("bob").open().await,
        );
        assert_eq!(names(&ann.list().await), ["length", "purge"]);
        assert_eq!(names(&bob.list().await), ["length"]);
        assert_eq!(
            ann.call("purge", json!({})).await["result"]["isError"],
            false
        );
        let unknown = Web::new(&lacking, era)
            .open()
            .await
            .call("purge", json!({}))
            .await;
        assert_eq!(bob.call("purge", json!({})).await, unknown);
    }
}

#[tokio::test]
async fn a_list_that_depends_on_the_caller_is_private() {
    let tested = Toolset::builder()
        .tools(tools![length])
        .visible_when(|_, caller| caller.id().is_none());
    for (server, scope) in [
        (server(tools![length]), "public"),
        (server(tools![length, purge]), "private"),
        (Server::new("web", "0", tested.build().unwrap()), "private"),
    ] {
        assert_eq!(
            Web::new(&serve(server).await, Era::Modern).list().await["result"]["cacheScope"],
            scope
        );
    }
}

#[tokio::test]
async fn anonymous_callers_have_the_rate_limit_of_their_address() {
    // As behind a proxy, since a test has only one address to call from.
    async fn forwarded(mut request: Request) -> Request {
        let address = request.headers()["x-peer"]
            .to_str()
            .unwrap()
            .parse::<SocketAddr>()
            .unwrap();
        request.extensions_mut().insert(address);
        request
    }
    for era in Era::BOTH {
        let app = axum::Router::new().route_service("/mcp", server(tools![rare]).into_service());
        let url = serve_app(app.layer(axum::middleware::map_request(forwarded))).await;
        for (peer, code) in [
            ("192.0.2.1:1", None),
            ("192.0.2.1:2", Some("rate_limited")),
            ("192.0.2.2:1", None),
            ("[2001:db8::1]:1", None),
            ("[2001:db8::2]:1", Some("rate_limited")),
        ] {
            let answer = Web::new(&url, era)
                .with("x-peer", peer)
                .open()
                .await
                .call("rare", json!({}))
                .await;
            assert_eq!(failure_code(&answer).as_str(), code, "{peer}: {answer}");
        }
    }
}

#[tokio::test]
async fn serve_http_knows_the_peer() {
    let seen = Toolset::builder().tools(tools![rare]);
    let seen =
        seen.visible_when(|_, caller| *caller == Caller::anonymous_at([127, 0, 0, 1].into()));
    let url = serve(Server::new("web", "0", seen.build().unwrap())).await;
    for era in Era::BOTH {
        assert_eq!(
            names(&Web::new(&url, era).open().await.list().await),
            ["rare"]
        );
    }
}

#[tokio::test]
async fn arguments_over_the_limit_get_our_failure() {
    let url = serve(server(tools![length])).await;
    for era in Era::BOTH {
        let client = Web::new(&url, era).open().await;
        let fitting = (4 << 20) - 100;
        assert_eq!(
            text(
                &client
                    .call("length", json!({ "text": "a".repeat(fitting) }))
                    .await
            ),
            fitting.to_string()
        );
        let answer = client
            .call("length", json!({ "text": "a".repeat(5 << 20) }))
            .await;
        assert_eq!(failure_code(&answer), "arguments_too_large");
        assert_eq!(
            client
                .start("length", json!({ "text": "a".repeat(16 << 20) }))
                .await
                .status(),
            413
        );
    }
}

#[tokio::test]
async fn a_tool_reads_the_headers_and_extensions_of_its_own_request() {
    let app = axum::Router::new()
        .nest_service("/mcp", with_users(server(tools![request])).into_service());
    let url = serve_app(app.layer(axum::Extension(Trace(7)))).await;
    for era in Era::BOTH {
        let client = Web::new(&url, era).user("bob").open().await;
        assert_eq!(
            text(
                &client
                    .with("x-team", "red")
                    .call("request", json!({}))
                    .await
            ),
            r#"Some("bob") Some("red") Some(7)"#
        );
        assert_eq!(
            text(&client.call("request", json!({})).await),
            r#"Some("bob") None Some(7)"#
        );
    }
}
