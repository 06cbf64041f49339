//! Which tokens get in, over real HTTP.

use std::time::Duration;

use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp};
use reqwest::{Client, Response, StatusCode};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tracker::auth::{self, scope};

use crate::fixture::{Fixture, skip};
use crate::issuer::{Issuer, Key};

/// Just over the least time between two fetches of the keys.
const FETCH_INTERVAL: Duration = Duration::from_secs(11);

struct Site {
    fixture: Fixture,
    issuer: Issuer,
    key: Key,
    url: String,
    client: Client,
}

impl Site {
    async fn start() -> Self {
        Self::with_issuer("", "/.well-known/openid-configuration").await
    }

    async fn with_issuer(path: &str, metadata_path: &str) -> Self {
        let fixture = Fixture::start().await;
        let key = Key::new("first");
        let issuer = Issuer::start(&key, path, metadata_path).await;
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let server = auth::protect(fixture.app.server(), &issuer.state().url, &url).unwrap();
        tokio::spawn(server.serve_http_until(listener, std::future::pending()));
        let client = Client::builder()
            .no_proxy()
            .tls_certs_only([])
            // The server closes idle connections when a test moves the clock, so none is kept.
            .pool_max_idle_per_host(0);
        Self {
            fixture,
            issuer,
            key,
            url,
            client: client.build().unwrap(),
        }
    }

    /// Those of a good token.
    fn claims(&self) -> Value {
        json!({
            "iss": self.issuer.state().url,
            "aud": self.url,
            "exp": get_current_timestamp() + 600,
            "sub": "designer",
            "scope": format!("openid {}", scope::READ),
        })
    }

    async fn call(&self, token: &str, tool: &str, arguments: Value) -> Response {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({ "name": tool, "arguments": arguments, "_meta": meta });
        self.client
            .post(&self.url)
            .bearer_auth(token)
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", "2026-07-28")
            .header("mcp-method", "tools/call")
            .header("mcp-name", tool)
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }))
            .send()
            .await
            .unwrap()
    }

    async fn status(&self, token: &str) -> StatusCode {
        self.call(token, "list_projects", json!({})).await.status()
    }

    /// The status for good claims that this key has signed.
    async fn status_of(&self, key: &Key) -> StatusCode {
        self.status(&key.sign(&self.claims())).await
    }
}

#[tokio::test]
async fn a_good_token_gives_the_caller_and_the_scopes() {
    let mut site = Site::start().await;
    let mut claims = site.claims();
    let close = json!({ "issue": 1, "status": "closed" });

    let reader = site.key.sign(&claims);
    let response = site.call(&reader, "set_status", close.clone()).await;
    assert_eq!(response.status(), StatusCode::FORBIDDEN);
    let challenge = response.headers()["www-authenticate"].to_str().unwrap();
    assert!(
        challenge.contains(r#"scope="tracker:write""#),
        "{challenge}"
    );

    claims["scope"] = scope::ADMIN.into();
    let response = site
        .call(&site.key.sign(&claims), "set_status", close)
        .await;
    let body: Value = response.json().await.unwrap();
    assert_eq!(body["result"]["structuredContent"]["status"], "closed");
    let entries = site.fixture.audit_log().await;
    assert_eq!(entries.last().unwrap()["caller"], "designer");
}

#[tokio::test]
async fn a_token_with_a_wrong_or_absent_claim_is_refused() {
    let site = Site::start().await;
    assert_eq!(site.status_of(&site.key).await, StatusCode::OK);
    for (claim, wrong) in [
        ("exp", json!(get_current_timestamp() - 600)),
        ("nbf", json!(get_current_timestamp() + 600)),
        ("aud", json!("https://wiki.example.com/mcp")),
        ("iss", json!("https://login.example.com")),
    ] {
        let mut claims = site.claims();
        claims[claim] = wrong;
        let status = site.status(&site.key.sign(&claims)).await;
        assert_eq!(status, StatusCode::UNAUTHORIZED, "a wrong {claim}");
    }
    for claim in ["exp", "aud", "iss", "sub"] {
        let mut claims = site.claims();
        claims.as_object_mut().unwrap().remove(claim);
        let status = site.status(&site.key.sign(&claims)).await;
        assert_eq!(status, StatusCode::UNAUTHORIZED, "no {claim}");
    }
}

#[tokio::test]
async fn a_token_that_the_issuer_did_not_sign_is_refused() {
    let site = Site::start().await;
    // A shared secret that is published is no secret, so it proves nothing.
    let secret = EncodingKey::from_secret(&[7; 32]).unwrap();
    let mut published = Jwk::from_encoding_key(&secret, Algorithm::HS256).unwrap();
    published.common.key_id = Some("shared".into());
    site.issuer.state().keys.push(published);
    let mut header = Header::new(Algorithm::HS256);
    header.kid = Some("shared".into());

    let with_the_secret = jsonwebtoken::encode(&header, &site.claims(), &secret).unwrap();
    let with_another_key = Key::new("first").sign(&site.claims());
    for token in [&with_the_secret, &with_another_key, "not a token"] {
        let status = site.status(token).await;
        assert_eq!(status, StatusCode::UNAUTHORIZED, "{token}");
    }
}

#[tokio::test]
async fn an_unknown_key_is_looked_for_at_a_bounded_rate() {
    let site = Site::start().await;
    let next = Key::new("next");
    for _ in 0..3 {
        assert_eq!(site.status_of(&next).await, StatusCode::UNAUTHORIZED);
    }
    assert_eq!(site.issuer.state().fetches, 1);

    site.issuer.state().keys.push(next.public());
    skip(FETCH_INTERVAL).await;
    assert_eq!(site.status_of(&site.key).await, StatusCode::OK);
    assert_eq!(site.issuer.state().fetches, 1);
    assert_eq!(site.status_of(&next).await, StatusCode::OK);
    assert_eq!(site.issuer.state().fetches, 2);
}

#[tokio::test]
async fn a_withdrawn_key_stops_working() {
    let site = Site::start().await;
    assert_eq!(site.status_of(&site.key).await, StatusCode::OK);
    site.issuer.state().keys.clear();
    skip(Duration::from_secs(16 * 60)).await;
    assert_eq!(site.status_of(&site.key).await, StatusCode::UNAUTHORIZED);
}

#[tokio::test]
async fn an_outage_of_the_issuer_signs_nobody_out() {
    let site = Site::start().await;
    assert_eq!(site.status_of(&site.key).await, StatusCode::OK);
    let next = Key::new("next");
    site.issuer.state().keys.push(next.public());
    site.issuer.state().is_down = true;
    skip(FETCH_INTERVAL).await;

    for _ in 0..3 {
        assert_eq!(site.status_of(&next).await, StatusCode::SERVICE_UNAVAILABLE);
    }
    assert_eq!(site.issuer.state().fetches, 2);
    assert_eq!(site.status_of(&site.key).await, StatusCode::OK);

    site.issuer.state().is_down = false;
    skip(FETCH_INTERVAL).await;
    assert_eq!(site.status_of(&next).await, StatusCode::OK);
}

#[tokio::test]
async fn keys_are_renewed_before_they_run_out() {
    let site = Site::start().await;
    assert_eq!(site.status_of(&site.key).await, StatusCode::OK);
    skip(Duration::from_secs(10 * 60)).await;
    assert_eq!(site.status_of(&site.key).await, StatusCode::OK);
    // This waits for the fetch that the last request began, and makes none of its own.
    assert_eq!(
        site.status_of(&Key::new("unknown")).await,
        StatusCode::UNAUTHORIZED
    );

    site.issuer.state().is_down = true;
    skip(Duration::from_secs(10 * 60)).await;
    assert_eq!(site.status_of(&site.key).await, StatusCode::OK);
}

#[tokio::test]
async fn scopes_may_be_in_scp_as_a_list_or_as_text() {
    let site = Site::start().await;
    for (scp, status) in [
        (json!(["openid", scope::READ]), StatusCode::OK),
        (json!(format!("openid {}", scope::READ)), StatusCode::OK),
        (json!(["openid"]), StatusCode::FORBIDDEN),
    ] {
        let mut claims = site.claims();
        claims.as_object_mut().unwrap().remove("scope");
        claims["scp"] = scp;
        assert_eq!(site.status(&site.key.sign(&claims)).await, status);
    }
}

#[tokio::test]
async fn the_issuers_metadata_is_found_wherever_a_client_would_look() {
    for (path, metadata_path) in [
        ("", "/.well-known/oauth-authorization-server"),
        ("acme", "/.well-known/oauth-authorization-server/acme"),
        ("acme", "/.well-known/openid-configuration/acme"),
        ("acme/", "/acme/.well-known/openid-configuration"),
    ] {
        let site = Site::with_issuer(path, metadata_path).await;
        let status = site.status_of(&site.key).await;
        assert_eq!(status, StatusCode::OK, "{metadata_path}");
    }
}
