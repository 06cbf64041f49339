//! A server that others could reach does not start until it is told who may call it.

use std::future::ready;

use tokio::net::TcpListener;
use toolfix::OAuth;
use toolfix::prelude::*;
use toolfix_tests::web::{Web, eventually, listen, serve, with_users};
use toolfix_tests::wire::Era;
use toolfix_tests::{assert_has, toolset};

fn server() -> Server {
    Server::new("open", "0", toolset([]))
}

/// Nothing connects to it: each server is refused, or stops at once.
async fn on_every_address() -> TcpListener {
    TcpListener::bind("0.0.0.0:0").await.unwrap()
}

#[tokio::test]
async fn each_way_of_serving_refuses_a_public_address_and_gives_the_step() {
    let named_metadata = server().resource_metadata("https://example.com/metadata");
    for refused in [
        eventually(server().serve_http("0.0.0.0:0")).await,
        eventually(server().serve_http_on(on_every_address().await)).await,
        server()
            .serve_http_until(on_every_address().await, ready(()))
            .await,
        named_metadata
            .serve_http_until(on_every_address().await, ready(()))
            .await,
    ] {
        let error = refused.unwrap_err().to_string();
        for part in [
            "listens on 0.0.0.0:",
            "`.authenticate(…)`",
            "`.allow_anonymous()`",
        ] {
            assert_has(&error, part);
        }
    }
}

#[tokio::test]
async fn an_allowed_host_counts_unless_it_is_loopback() {
    let start = async |host: &str| {
        let server = server().allowed_hosts(["localhost", host]);
        server.serve_http_until(listen().await.0, ready(())).await
    };
    for local in [
        "LocalHost:80",
        "app.localhost",
        "127.0.0.2:8080",
        "::1",
        "[::1]:80",
        "::ffff:127.0.0.1",
    ] {
        start(local).await.unwrap();
    }
    for public in [
        "example.com",
        "localhost.example.com",
        "127.0.0.1.example.com",
        "192.0.2.1:80",
        "[2001:db8::1]",
        "mcp",
    ] {
        assert_has(&start(public).await.unwrap_err().to_string(), public);
    }
}

#[tokio::test]
async fn authenticating_or_saying_so_lets_it_start() {
    let oauth = OAuth::new("https://example.com/mcp", "https://login.example.com");
    for server in [
        with_users(server()),
        server().oauth(oauth),
        server().allow_anonymous(),
    ] {
        let server = server.allowed_hosts(["example.com"]);
        let served = server.serve_http_until(on_every_address().await, ready(()));
        served.await.unwrap();
    }
}

#[tokio::test]
async fn allowing_anonymous_callers_does_not_turn_authentication_off() {
    for (server, status) in [(server(), 200), (with_users(server()), 401)] {
        let url = serve(server.allowed_hosts(["example.com"]).allow_anonymous()).await;
        let client = Web::new(&url, Era::Modern).with("host", "example.com");
        assert_eq!(client.knock().await.status(), status);
    }
}
