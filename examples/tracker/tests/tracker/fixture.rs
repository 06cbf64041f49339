//! The app, in front of a stand-in that a test can make misbehave.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::extract::{Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tokio::io::{AsyncReadExt, DuplexStream};
use tokio::sync::Notify;
use toolfix::{Caller, Toolset};
use tracker::api::Api;
use tracker::{App, AuditLog, stand_in};

const LOG_BYTES: usize = 1 << 20;

pub struct Fixture {
    pub app: App,
    pub upstream: Arc<Interceptor>,
    audit_log: DuplexStream,
}

impl Fixture {
    pub async fn start() -> Self {
        let upstream = Arc::new(Interceptor::default());
        let router = stand_in::router().layer(from_fn_with_state(Arc::clone(&upstream), intercept));
        let api = Api::new(stand_in::spawn(router).await.unwrap(), None).unwrap();
        let (writer, audit_log) = tokio::io::duplex(LOG_BYTES);
        Self {
            app: App::new(api, AuditLog::new(writer)).unwrap(),
            upstream,
            audit_log,
        }
    }

    /// The entries since this was last called. There must be some.
    pub async fn audit_log(&mut self) -> Vec<Value> {
        let mut bytes = Vec::with_capacity(LOG_BYTES);
        self.audit_log.read_buf(&mut bytes).await.unwrap();
        let text = String::from_utf8(bytes).unwrap();
        let parse = |line| serde_json::from_str(line).unwrap();
        text.lines().map(parse).collect()
    }
}

/// Sees each request to the stand-in, and spoils those that it was told to.
#[derive(Default)]
pub struct Interceptor {
    faults: Mutex<HashMap<String, Fault>>,
    paths: Mutex<Vec<String>>,
    held: Notify,
    released: Notify,
}

enum Fault {
    Answer(Response),
    Hold,
}

impl Interceptor {
    /// The next request for this path gets this answer.
    pub fn answer(&self, path: &str, answer: impl IntoResponse) {
        let fault = Fault::Answer(answer.into_response());
        self.faults.lock().unwrap().insert(path.into(), fault);
    }

    /// The next request for this path takes effect, but its answer is held until
    /// [`release`](Self::release).
    pub fn hold(&self, path: &str) {
        self.faults.lock().unwrap().insert(path.into(), Fault::Hold);
    }

    /// Waits until an answer is being held, and then lets this much time go by.
    pub async fn stall(&self, time: Duration) {
        let held = tokio::time::timeout(Duration::from_secs(60), self.held.notified());
        held.await.expect("the request should have been made");
        skip(time).await;
    }

    pub fn release(&self) {
        self.released.notify_one();
    }

    pub fn requests_for(&self, path: &str) -> usize {
        let paths = self.paths.lock().unwrap();
        paths.iter().filter(|seen| *seen == path).count()
    }
}

async fn intercept(interceptor: State<Arc<Interceptor>>, request: Request, next: Next) -> Response {
    let path = request.uri().path().to_owned();
    let fault = interceptor.faults.lock().unwrap().remove(&path);
    interceptor.paths.lock().unwrap().push(path);
    match fault {
        None => next.run(request).await,
        Some(Fault::Answer(answer)) => answer,
        Some(Fault::Hold) => {
            let answer = next.run(request).await;
            interceptor.held.notify_one();
            interceptor.released.notified().await;
            answer
        }
    }
}

/// Moves Tokio's clock on. It does not stay paused, since it would then run ahead whenever a socket
/// is slow.
pub async fn skip(time: Duration) {
    tokio::time::pause();
    tokio::time::advance(time).await;
    tokio::time::resume();
}

pub fn member(scope: &str) -> Caller {
    Caller::new("designer").scopes([scope])
}

pub fn names(toolset: &Toolset, caller: &Caller) -> Vec<String> {
    let listed = toolset.list(caller);
    listed.map(|tool| tool.name().to_owned()).collect()
}
