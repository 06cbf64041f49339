//! The servers that are measured, each in a process of its own.

use std::io;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use axum::serve::ListenerExt;
use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use serde::{Deserialize, Serialize};
use tokio::net::TcpListener;
use toolfix::Server;

use crate::booking::{self, Plain};
use crate::measure::this_program;

/// A server.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Subject {
    pub library: Library,
    pub transport: Transport,
    pub runtime: Runtime,
    /// How many tools for booking toolfix has.
    pub tools: usize,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Library {
    Rmcp,
    /// By default a session of rmcp keeps each answer for a minute, and every request looks through all that it keeps.
    /// This keeps none, and so cannot give a client the answer that a broken stream has lost.
    RmcpKeepingNoAnswers,
    Toolfix,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Transport {
    Pipes,
    Sockets,
    Http,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Runtime {
    OneThread,
    MultiThread,
}

impl Transport {
    pub const ALL: [Self; 3] = [Self::Pipes, Self::Sockets, Self::Http];
}

impl Subject {
    /// It has one thread, so that idle workers add no instructions.
    pub const fn new(library: Library, transport: Transport) -> Self {
        Self {
            library,
            transport,
            runtime: Runtime::OneThread,
            tools: 1,
        }
    }

    pub fn command(&self) -> anyhow::Result<Command> {
        this_program(&["serve", &serde_json::to_string(self)?])
    }
}

pub fn serve(subject: Subject) -> anyhow::Result<()> {
    let mut builder = match subject.runtime {
        Runtime::OneThread => tokio::runtime::Builder::new_current_thread(),
        Runtime::MultiThread => tokio::runtime::Builder::new_multi_thread(),
    };
    builder.enable_all().build()?.block_on(async {
        match subject.library {
            Library::Rmcp | Library::RmcpKeepingNoAnswers => serve_rmcp(subject).await,
            Library::Toolfix => serve_toolfix(subject).await,
        }
    })
}

async fn serve_toolfix(subject: Subject) -> anyhow::Result<()> {
    let server = Server::new("bench", "0", booking::toolset(subject.tools)?);
    match subject.transport {
        Transport::Pipes | Transport::Sockets => server.serve_stdio().await?,
        Transport::Http => {
            // All the sessions are from one address.
            let server = server.max_sessions_per_caller(10_000);
            server
                .serve_http_until(listen().await?, stdin_ends())
                .await?;
        }
    }
    Ok(())
}

/// rmcp at its cheapest: one handler for all requests, JSON for an answer where it may, and no
/// delay on a socket. `stdio_pipes` polls only pipes, so on sockets rmcp reads and writes through
/// Tokio's blocking pool.
async fn serve_rmcp(subject: Subject) -> anyhow::Result<()> {
    let handler = Plain::new();
    match subject.transport {
        Transport::Pipes | Transport::Sockets => {
            let running = handler.serve(rmcp::transport::io::stdio_pipes()).await?;
            running.waiting().await?;
        }
        Transport::Http => {
            let handler = Arc::new(handler);
            let mut sessions = LocalSessionManager::default();
            if let Library::RmcpKeepingNoAnswers = subject.library {
                sessions.session_config.completed_cache_ttl = Duration::ZERO;
            }
            let service = StreamableHttpService::new(
                move || Ok(Arc::clone(&handler)),
                Arc::new(sessions),
                StreamableHttpServerConfig::default().with_json_response(true),
            );
            let listener = listen().await?.tap_io(|it| drop(it.set_nodelay(true)));
            axum::serve(listener, axum::Router::new().route_service("/mcp", service))
                .with_graceful_shutdown(stdin_ends())
                .await?;
        }
    }
    Ok(())
}

/// Prints the URL.
async fn listen() -> io::Result<TcpListener> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}/mcp", listener.local_addr()?);
    Ok(listener)
}

async fn stdin_ends() {
    let _ = tokio::task::spawn_blocking(|| io::read_to_string(io::stdin())).await;
}
