//! Servers on loopback, and a client that writes and reads Streamable HTTP itself.

use std::process::Stdio;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderName};
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};
use tokio::process::{Child, Command};
use toolfix::{Caller, Server};

use crate::WATCHDOG;
use crate::data::check_message_if_schema_is_present;
use crate::wire::Era;

pub async fn eventually<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(WATCHDOG, future)
        .await
        .expect("it never happened")
}

pub async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/mcp", listener.local_addr().unwrap());
    (listener, url)
}

/// Serves until the test ends, and gives the URL.
pub async fn serve(server: Server) -> String {
    let (listener, url) = listen().await;
    tokio::spawn(server.serve_http_until(listener, std::future::pending()));
    url
}

pub async fn serve_app(app: axum::Router) -> String {
    let (listener, url) = listen().await;
    tokio::spawn(axum::serve(listener, app).into_future());
    url
}

/// Starts the fixture as a process that serves HTTP, and gives a client that has yet to open. This
/// needs Linux.
pub async fn start_fixture(program: &str, era: Era) -> (Child, Web) {
    // Holding the port on one loopback address keeps other tests from it, and leaves it free on the
    // next.
    let (held, _) = listen().await;
    let address = format!("127.0.0.2:{}", held.local_addr().unwrap().port());
    let server = Command::new(program)
        .arg(format!("http={address}"))
        .env("RUST_BACKTRACE", "0")
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    eventually(async {
        while TcpStream::connect(&address).await.is_err() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    })
    .await;
    let client = Web::new(&format!("http://{address}/mcp"), era);
    (server, client.with("host", "localhost"))
}

/// Takes `ann` and `bob` as tokens. Only Ann has the scope `admin`.
pub fn with_users(server: Server) -> Server {
    server.authenticate(async |credentials| match credentials.bearer()? {
        "ann" => Some(Caller::new("ann").scopes(["admin"])),
        "bob" => Some(Caller::new("bob")),
        _ => None,
    })
}

#[derive(Clone, Debug)]
pub struct Web {
    http: reqwest::Client,
    url: String,
    era: Era,
    capabilities: Value,
    headers: HeaderMap,
}

impl Web {
    pub fn new(url: &str, era: Era) -> Self {
        let http = reqwest::Client::builder()
            .no_proxy()
            .timeout(WATCHDOG)
            .build()
            .unwrap();
        Self {
            http,
            url: url.to_owned(),
            era,
            capabilities: json!({}),
            headers: HeaderMap::new(),
        }
        .with("accept", "application/json, text/event-stream")
        .with("mcp-protocol-version", era.version())
    }

    /// The same client, with a header set.
    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client
            .headers
            .insert(HeaderName::from_static(name), value.parse().unwrap());
        client
    }

    pub fn user(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn declaring(self, capabilities: Value) -> Self {
        Self {
            capabilities,
            ..self
        }
    }

    /// The era's first request.
    pub async fn knock(&self) -> Exchange {
        if self.era == Era::Modern {
            return self.send("server/discover", json!({})).await;
        }
        let info = json!({ "name": "test", "version": "0" });
        let params = json!({ "protocolVersion": self.era.version(), "capabilities": self.capabilities, "clientInfo": info });
        self.send("initialize", params).await
    }

    pub async fn open(&self) -> Self {
        let mut opened = self.knock().await;
        assert!(opened.read().await["result"]["capabilities"]["tools"].is_object());
        let Some(session) = opened.header("mcp-session-id") else {
            return self.clone();
        };
        let client = self.with("mcp-session-id", session);
        assert_eq!(
            client
                .post(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))
                .await
                .status(),
            202
        );
        client
    }

    pub fn bare(&self, method: Method) -> RequestBuilder {
        self.http
            .request(method, &self.url)
            .headers(self.headers.clone())
    }

    pub async fn post(&self, message: &Value) -> Exchange {
        let mut request = self.bare(Method::POST).json(message);
        for (header, value) in [
            ("mcp-method", &message["method"]),
            ("mcp-name", &message["params"]["name"]),
            ("mcp-name", &message["params"]["taskId"]),
        ] {
            if let (Era::Modern, Some(value)) = (self.era, value.as_str()) {
                request = request.header(header, value);
            }
        }
        let method = message["method"].as_str().map(str::to_owned);
        Exchange {
            response: request.send().await.unwrap(),
            era: self.era,
            method,
            unread: Vec::new(),
        }
    }

    /// Every request has the id 1, so that answers can be compared whole. A session takes one at a
    /// time.
    pub async fn send(&self, method: &str, params: Value) -> Exchange {
        self.send_as(1, method, params).await
    }

    /// For requests that are in flight together.
    pub async fn send_as(&self, id: u64, method: &str, params: Value) -> Exchange {
        self.post(&self.era.request(id, method, params, &self.capabilities))
            .await
    }

    /// As an older client does it.
    pub async fn cancel(&self, id: u64) {
        let params = json!({ "requestId": id });
        let note =
            json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params });
        assert_eq!(self.post(&note).await.status(), 202);
    }

    /// Opens the stream on which an older client gets notifications.
    pub async fn notifications(&self) -> Exchange {
        Exchange {
            response: self.bare(Method::GET).send().await.unwrap(),
            era: self.era,
            method: None,
            unread: Vec::new(),
        }
    }

    /// Asks for what followed this event on its stream.
    pub async fn resume(&self, event_id: &str) -> Exchange {
        let request = self.bare(Method::GET).header("last-event-id", event_id);
        Exchange {
            response: request.send().await.unwrap(),
            era: self.era,
            method: None,
            unread: Vec::new(),
        }
    }

    pub async fn start(&self, name: &str, arguments: Value) -> Exchange {
        self.send(
            "tools/call",
            json!({ "name": name, "arguments": arguments }),
        )
        .await
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Value {
        self.start(name, arguments).await.read().await
    }

    pub async fn list(&self) -> Value {
        self.send("tools/list", json!({})).await.read().await
    }

    /// Answers a request of the server's, and gives the status.
    pub async fn reply(&self, request: &Value, result: Value) -> u16 {
        self.post(&json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }))
            .await
            .status()
    }
}

/// The response to one `POST`.
#[derive(Debug)]
pub struct Exchange {
    response: Response,
    era: Era,
    method: Option<String>,
    unread: Vec<u8>,
}

impl Exchange {
    pub fn status(&self) -> u16 {
        self.response.status().as_u16()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.response
            .headers()
            .get(name)
            .map(|value| value.to_str().unwrap())
    }

    /// The next whole line of the body.
    pub async fn line(&mut self) -> Option<Vec<u8>> {
        loop {
            if let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
                return Some(self.unread.drain(..=end).collect());
            }
            self.unread.extend(self.response.chunk().await.unwrap()?);
        }
    }

    /// All that is left of the body.
    pub async fn rest(mut self) -> Vec<u8> {
        self.unread.extend(self.response.bytes().await.unwrap());
        self.unread
    }

    /// The id of the next event that has one.
    pub async fn event_id(&mut self) -> String {
        loop {
            let line = self.line().await.expect("no event has an id");
            if let Some(id) = line.strip_prefix(b"id:") {
                return String::from_utf8_lossy(id).trim().to_owned();
            }
        }
    }

    pub async fn read(&mut self) -> Value {
        let message = self.next().await;
        message.unwrap_or_else(|| panic!("{}: there is no message", self.status()))
    }

    /// The next message, from a JSON body or an event stream, or `None` at its end.
    pub async fn next(&mut self) -> Option<Value> {
        let message = loop {
            let Some(line) = self.line().await else {
                break std::mem::take(&mut self.unread);
            };
            match line.strip_prefix(b"data:").map(<[u8]>::trim_ascii) {
                Some(data) if !data.is_empty() => break data.to_vec(),
                _ => {}
            }
        };
        if message.is_empty() {
            return None;
        }
        let message = serde_json::from_slice(&message).unwrap_or_else(|_| {
            panic!(
                "{}: {:?} is no message",
                self.status(),
                String::from_utf8_lossy(&message)
            )
        });
        check_message_if_schema_is_present(self.era, self.method.as_deref(), &message);
        Some(message)
    }
}
