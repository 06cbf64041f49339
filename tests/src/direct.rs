//! A client of the HTTP service with no socket between, so that a test can pause the clock.
//! Dropping a request's future is hanging up.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request};
use serde_json::{Value, json};
use toolfix::{Caller, HttpService};
use tower_service::Service;

use crate::wire::Era;

#[derive(Clone, Debug)]
pub struct Direct {
    service: HttpService,
    era: Era,
    /// With none, the client is anonymous. All have one address, as behind a proxy.
    caller: Option<Caller>,
    capabilities: Value,
    headers: HeaderMap,
}

/// An id that no other request has.
pub fn fresh_id() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::SeqCst) + 1
}

impl Direct {
    /// It can ask its user. `who` goes in the header `x-who`.
    pub async fn open(service: &HttpService, era: Era, caller: Option<Caller>, who: &str) -> Self {
        let mut client = Self {
            service: service.clone(),
            era,
            caller,
            capabilities: json!({ "elicitation": {} }),
            headers: HeaderMap::new(),
        };
        client.headers.insert("x-who", who.parse().unwrap());
        if era == Era::Legacy {
            let params = json!({
                "protocolVersion": era.version(),
                "capabilities": client.capabilities,
                "clientInfo": { "name": "test", "version": "0" },
            });
            let opening = era.request(fresh_id(), "initialize", params, &Value::Null);
            let (headers, _) = client.post(&opening).await;
            let session = headers["mcp-session-id"].clone();
            client.headers.insert("mcp-session-id", session);
            client.notify("notifications/initialized", json!({})).await;
        }
        client
    }

    pub fn declaring(self, capabilities: Value) -> Self {
        Self {
            capabilities,
            ..self
        }
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Value {
        let params = json!({ "name": name, "arguments": arguments });
        self.request("tools/call", params).await
    }

    pub async fn request(&self, method: &str, params: Value) -> Value {
        self.request_as(fresh_id(), method, params).await
    }

    /// Gives the last message of the response.
    pub async fn request_as(&self, id: u64, method: &str, params: Value) -> Value {
        let request = self.era.request(id, method, params, &self.capabilities);
        let (_, body) = self.post(&request).await;
        let mut events = body.lines().filter_map(|line| line.strip_prefix("data:"));
        serde_json::from_str(events.next_back().unwrap_or(&body))
            .unwrap_or_else(|_| panic!("{body}"))
    }

    /// In a session, hanging up is not enough.
    pub async fn cancel(&self, id: u64) {
        if self.era == Era::Legacy {
            let params = json!({ "requestId": id });
            self.notify("notifications/cancelled", params).await;
        }
    }

    async fn notify(&self, method: &str, params: Value) {
        let message = json!({ "jsonrpc": "2.0", "method": method, "params": params });
        self.post(&message).await;
    }

    async fn post(&self, message: &Value) -> (HeaderMap, String) {
        let mut request = Request::post("/mcp")
            .header("host", "localhost")
            .header("content-type", "application/json")
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", self.era.version())
            .header("mcp-method", message["method"].as_str().unwrap())
            .extension(SocketAddr::from(([192, 0, 2, 1], 443)));
        let params = &message["params"];
        if let Some(name) = params["name"].as_str().or(params["taskId"].as_str()) {
            request = request.header("mcp-name", name);
        }
        if let Some(caller) = &self.caller {
            request = request.extension(caller.clone());
        }
        let mut request = request.body(Body::from(message.to_string())).unwrap();
        request.headers_mut().extend(self.headers.clone());
        let Ok(response) = self.service.clone().call(request).await;
        let (head, body) = response.into_parts();
        let body = to_bytes(Body::new(body), usize::MAX).await.unwrap();
        (head.headers, String::from_utf8(body.into()).unwrap())
    }
}
