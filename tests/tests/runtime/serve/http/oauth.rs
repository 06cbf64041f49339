//! OAuth's metadata and challenges, step-up, and browsers.

use reqwest::Method;
use serde_json::{Value, json};
use toolfix::prelude::*;
use toolfix::{AuthError, OAuth};
use toolfix_tests::log::Log;
use toolfix_tests::response::{code_and_text, names};
use toolfix_tests::web::{Web, listen, serve, serve_app};
use toolfix_tests::wire::Era;
use toolfix_tests::{assert_has, dynamic, toolset};

const METADATA: &str =
    r#"resource_metadata="https://shop.example.com/.well-known/oauth-protected-resource/mcp""#;

#[derive(Debug, ToolFailure)]
#[message = "The order is paid"]
#[fix = "undo it with [`refund`]"]
struct Paid;

/// Cancel an order.
#[mcp_tool]
fn cancel() -> Result<(), Paid> {
    Err(Paid)
}

/// Refund an order.
#[mcp_tool(scope = ["billing", "write"])]
fn refund(#[arg(default)] padding: String) -> usize {
    padding.len()
}

fn oauth() -> OAuth {
    OAuth::new("https://shop.example.com/mcp", "https://login.example.com")
        .scopes(["read", "orders"])
}

/// A token is its own scope, but for `expired` and `outage`.
fn shop(oauth: OAuth) -> Server {
    let toolset = Toolset::builder()
        .tools(tools![cancel, refund])
        .tool(dynamic("hidden", json!({})).scope("write"))
        .scope_implies("admin", ["billing", "write"])
        .visible_when(|tool, _| tool.name() != "hidden");
    let server = Server::new("shop", "0", toolset.build().unwrap()).oauth(oauth);
    server.try_authenticate(async |credentials| match credentials.bearer() {
        None | Some("expired") => Err(AuthError::invalid()),
        Some("outage-token") => Err(AuthError::unavailable(
            "no keys for outage-token at 10.0.0.7",
        )),
        Some(scope) => Ok(Caller::new("ann").scopes([scope])),
    })
}

#[tokio::test]
async fn a_401_leads_to_the_metadata_which_needs_no_token() {
    let url = serve(shop(oauth())).await;
    for era in Era::BOTH {
        let web = Web::new(&url, era).with("host", "shop.example.com");
        for (client, error) in [
            (web.user("expired"), r#"error="invalid_token", "#),
            (web, ""),
        ] {
            let refused = client.knock().await;
            assert_eq!(refused.status(), 401);
            assert_eq!(
                refused.header("www-authenticate").unwrap(),
                format!(r#"Bearer {error}{METADATA}, scope="read orders""#)
            );
        }
    }
    let nested =
        axum::Router::new().route_service(&oauth().metadata_path(), shop(oauth()).into_service());
    let nested = serve_app(nested).await;
    let well_known = "/.well-known/oauth-protected-resource";
    let get = async |url: &str, path: &str| {
        let web = Web::new(
            &url.replace("/mcp", &format!("{well_known}{path}")),
            Era::Modern,
        );
        web.with("origin", "https://any.example")
            .bare(Method::GET)
            .send()
            .await
            .unwrap()
    };
    for (url, path) in [(&url, "/mcp"), (&url, ""), (&nested, "/mcp")] {
        let response = get(url, path).await;
        assert_eq!(response.headers()["access-control-allow-origin"], "*");
        assert_eq!(
            response.json::<Value>().await.unwrap(),
            json!({
                "resource": "https://shop.example.com/mcp",
                "authorization_servers": ["https://login.example.com"],
                "scopes_supported": ["read", "orders"],
                "bearer_methods_supported": ["header"],
            })
        );
    }
    assert_eq!(get(&url, "/other").await.status(), 404);
}

#[tokio::test]
async fn an_outage_is_a_503_whose_cause_is_only_in_the_log() {
    let log = Log::capture();
    let mut refused = Web::new(&serve(shop(oauth())).await, Era::Modern)
        .user("outage-token")
        .knock()
        .await;
    assert_eq!(
        (refused.status(), refused.header("www-authenticate")),
        (503, None)
    );
    assert_eq!(refused.header("retry-after"), Some("5"));
    let fault = &log.events("server fault")[0];
    assert_eq!(fault["cause"], r#""no keys for [secret] at 10.0.0.7""#);
    let error = json!({ "code": -32603, "message": "Internal error", "data": { "incident": fault["incident"] } });
    assert_eq!(refused.read().await["error"], error);
}

#[tokio::test]
async fn step_up_lists_a_scoped_tool_and_names_all_its_scopes() {
    let url = serve(shop(oauth().step_up())).await;
    for era in Era::BOTH {
        let writer = Web::new(&url, era).user("write").open().await;
        assert_eq!(names(&writer.list().await), ["cancel", "refund"]);
        assert_has(
            code_and_text(&writer.call("cancel", json!({})).await).1,
            "undo it with `refund`",
        );
        for padding in [0, 100_000] {
            let refused = writer
                .start("refund", json!({ "padding": "x".repeat(padding) }))
                .await;
            assert_eq!(refused.status(), 403);
            let challenge =
                format!(r#"Bearer error="insufficient_scope", {METADATA}, scope="billing write""#);
            assert_eq!(refused.header("www-authenticate").unwrap(), challenge);
        }
        assert_eq!(
            writer.user("read").call("hidden", json!({})).await["error"]["message"],
            "Unknown tool: hidden"
        );
        assert_eq!(
            writer.user("admin").call("refund", json!({})).await["result"]["isError"],
            false
        );
    }
}

#[tokio::test]
async fn a_refused_step_up_is_counted_and_reported() {
    let (journal, mut entries) = tokio::sync::mpsc::unbounded_channel();
    let toolset = Toolset::builder().tools(tools![refund]).after(move |done| {
        journal.send(done).unwrap();
        async {}
    });
    let toolset = toolset.build().unwrap();
    let server = Server::new("shop", "0", toolset.clone()).oauth(oauth().step_up());
    let bob = Web::new(
        &serve(toolfix_tests::web::with_users(server)).await,
        Era::Modern,
    )
    .user("bob");
    assert_eq!(bob.start("refund", json!({})).await.status(), 403);
    let done = entries.try_recv().unwrap();
    assert_eq!((done.tool(), done.caller().id()), ("refund", Some("bob")));
    assert_eq!(toolset.stats().unknown_tool_calls(), 1);
}

#[tokio::test]
async fn without_step_up_a_scoped_tool_stays_unknown() {
    let writer = Web::new(&serve(shop(oauth())).await, Era::Modern).user("write");
    assert_eq!(names(&writer.list().await), ["cancel"]);
    assert_eq!(
        writer.call("refund", json!({})).await["error"]["message"],
        "Unknown tool: refund"
    );
}

#[tokio::test]
async fn oauth_that_is_incomplete_or_malformed_lets_nobody_in() {
    let unverified = Server::new("shop", "0", toolset([])).oauth(oauth());
    assert_eq!(
        Web::new(&serve(unverified).await, Era::Modern)
            .user("any")
            .knock()
            .await
            .status(),
        401
    );

    let issuer = "https://login.example.com";
    for (oauth, mistake) in [
        (
            OAuth::new("shop.example.com/mcp", issuer),
            "the OAuth resource",
        ),
        (
            OAuth::new("https://shop.example.com/#a", issuer),
            "the OAuth resource",
        ),
        (
            OAuth::new("https://shop.example.com", ""),
            "the OAuth issuer",
        ),
        (oauth().scopes(["read write"]), "the OAuth scope"),
    ] {
        let serving =
            shop(oauth.clone()).serve_http_until(listen().await.0, std::future::pending());
        assert_has(&serving.await.unwrap_err().to_string(), mistake);
        let log = Log::capture();
        let url =
            serve_app(axum::Router::new().route_service("/mcp", shop(oauth).into_service())).await;
        assert_has(&log.events("server fault")[0]["cause"], mistake);
        assert_eq!(
            Web::new(&url, Era::Modern)
                .user("admin")
                .knock()
                .await
                .status(),
            500
        );
    }
}

#[tokio::test]
async fn a_list_for_an_authenticated_caller_is_private_though_it_is_the_same_for_all() {
    let server = || Server::new("shop", "0", toolset([dynamic("read", json!({}))]));
    let by_key = server().authenticate(async |_| Some(Caller::anonymous()));
    for (server, scope) in [(server(), "public"), (by_key, "private")] {
        let list = Web::new(&serve(server).await, Era::Modern).list().await;
        assert_eq!(list["result"]["cacheScope"], scope);
    }
}

#[tokio::test]
async fn an_allowed_origin_gets_its_preflight_and_may_read_the_headers() {
    let origin = "https://app.example.com";
    let url = serve(shop(oauth()).allowed_origins([format!("{origin}:443")])).await;
    let preflight = async |url: &str, origin| {
        let request = Web::new(url, Era::Legacy)
            .with("origin", origin)
            .bare(Method::OPTIONS);
        let request = request.header("access-control-request-method", "POST");
        request
            .header(
                "access-control-request-headers",
                "authorization,mcp-param-region",
            )
            .send()
            .await
            .unwrap()
    };
    let allowed = preflight(&url, origin).await;
    assert_eq!(allowed.status(), 200);
    assert_eq!(allowed.headers()["access-control-allow-origin"], origin);
    assert_eq!(
        allowed.headers()["access-control-allow-headers"],
        "authorization,mcp-param-region"
    );
    assert_eq!(
        allowed.headers()["access-control-allow-methods"],
        "GET,POST,DELETE"
    );

    let page = Web::new(&url, Era::Legacy).with("origin", origin);
    for (client, status, header) in [
        (page.user("read"), 200, "mcp-session-id"),
        (page, 401, "www-authenticate"),
    ] {
        let answer = client.knock().await;
        assert_eq!(
            (
                answer.status(),
                answer.header("access-control-allow-origin")
            ),
            (status, Some(origin))
        );
        assert_has(
            answer.header("access-control-expose-headers").unwrap(),
            header,
        );
    }

    let by_default = serve(shop(oauth())).await;
    for (url, origin, status) in [
        (&url, "https://evil.example.com", 403),
        (&by_default, "http://localhost:3000", 401),
    ] {
        let refused = preflight(url, origin).await;
        assert_eq!(refused.status(), status);
        assert!(
            !refused
                .headers()
                .contains_key("access-control-allow-origin")
        );
    }
}

#[tokio::test]
async fn an_origin_with_no_port_has_the_default_one() {
    for (allowed, origin, status) in [
        ("https://app.example", "https://app.example", 200),
        ("https://app.example", "https://app.example:443", 200),
        ("https://app.example", "https://app.example:8443", 403),
        ("HTTPS://App.example/", "https://app.example:8443", 403),
        ("http://[::1]", "http://[::1]", 200),
        ("http://[::1]", "http://[::1]:3000", 403),
        ("https://app.example:8443", "https://app.example:8443", 200),
        ("https://app.example:*", "https://app.example:8443", 200),
        ("chrome-extension://abc", "chrome-extension://abc", 200),
    ] {
        let server = Server::new("shop", "0", toolset([])).allowed_origins([allowed]);
        let page = Web::new(&serve(server).await, Era::Modern).with("origin", origin);
        assert_eq!(page.knock().await.status(), status, "{allowed} {origin}");
    }
}

#[tokio::test]
async fn by_default_a_401_names_the_scopes_that_the_tools_need() {
    let plain = || OAuth::new("https://shop.example.com/mcp", "https://login.example.com");
    for (oauth, hides, scopes) in [
        (plain(), false, r#", scope="billing write""#),
        (plain().step_up(), false, r#", scope="write""#),
        (plain().scopes([""; 0]), false, ""),
        (plain(), true, ""),
    ] {
        let edit = dynamic("edit", json!({})).scope("write");
        let mut toolset = Toolset::builder().tools(tools![refund]).tool(edit);
        if hides {
            toolset = toolset.visible_when(|tool, _| tool.name() != "refund");
        }
        let server = Server::new("shop", "0", toolset.build().unwrap()).oauth(oauth);
        let refused = Web::new(&serve(server).await, Era::Modern).knock().await;
        let challenge = format!("Bearer {METADATA}{scopes}");
        assert_eq!(refused.header("www-authenticate").unwrap(), challenge);
    }
}
