//! The basket server inside an axum application, behind a bearer token.
//!
//! ```sh
//! SHOP_TOKEN=$(openssl rand -hex 32) cargo run --bin bearer -- 127.0.0.1:8080
//! ```

use std::future::ready;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use axum::routing::get;
use axum::serve::ListenerExt;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;
use tokio::signal;
use tokio::sync::oneshot;
use toolfix::prelude::*;

/// How long calls in flight get to finish.
const GRACE: Duration = Duration::from_secs(30);

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    toolfix_examples::log_to_stderr();
    let address = std::env::args()
        .nth(1)
        .context("usage: bearer ADDRESS, such as 127.0.0.1:8080")?;
    let token = std::env::var("SHOP_TOKEN")
        .ok()
        .filter(|token| !token.is_empty())
        .context("SHOP_TOKEN is not set")?;

    let toolset = toolfix_examples::basket::toolset().build()?;
    let mcp = Server::new("basket", env!("CARGO_PKG_VERSION"), toolset)
        .authenticate(move |credentials| {
            ready(credentials.bearer().and_then(|sent| customer(sent, &token)))
        })
        .into_service();
    let app = Router::new()
        .route("/health", get(async || "ok"))
        .nest_service("/mcp", mcp.clone());

    let interrupted = interruption()?;
    let listener = TcpListener::bind(&address)
        .await
        .with_context(|| format!("cannot listen on {address}"))?;
    println!("http://{}/mcp", listener.local_addr()?);
    // A stream's events are small writes, which Nagle's algorithm would hold back.
    let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));

    let (stop, stopped) = oneshot::channel::<()>();
    let serving = axum::serve(
        listener,
        app.into_make_service_with_connect_info::<SocketAddr>(),
    );
    let serving = tokio::spawn(
        serving
            .with_graceful_shutdown(async { drop(stopped.await) })
            .into_future(),
    );

    interrupted.await;
    // Dropping the sender completes `stopped`, which starts axum's shutdown.
    drop(stop);
    // axum waits for every connection, and an older client's stream stays open until its session is
    // ended.
    let draining = async { tokio::join!(serving, mcp.shutdown()) };
    let (task, _) = tokio::time::timeout(GRACE, draining)
        .await
        .context("calls were still running at the end of the grace period")?;
    let served = task?;
    Ok(served?)
}

/// The caller who holds the token. The comparison takes constant time, so it does not show how
/// close a guess was.
fn customer(sent: &str, token: &str) -> Option<Caller> {
    let is_right = bool::from(sent.as_bytes().ct_eq(token.as_bytes()));
    if is_right {
        Some(Caller::new("customer").scopes(["shop:buy"]))
    } else {
        None
    }
}

/// Ctrl-C, or the `SIGTERM` of a process manager.
#[cfg(unix)]
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    let mut terminate = signal::unix::signal(signal::unix::SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = signal::ctrl_c() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(signal::ctrl_c().await) })
}
