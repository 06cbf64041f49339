//! Reads the options, and serves stdio or HTTP.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Parser;
use reqwest::Url;
use tokio::fs::OpenOptions;
use tokio::net::TcpListener;
use tracker::api::Api;
use tracker::{App, AuditLog, auth, stand_in};

/// An MCP server for an issue tracker. With no options it serves stdio, and the tracker is a
/// stand-in in memory.
#[derive(Parser)]
struct Options {
    /// The tracker's API. Its token is read from TRACKER_API_TOKEN
    #[arg(long, env = "TRACKER_API", value_name = "URL")]
    api: Option<Url>,

    /// Append the audit log to this file, and not to stderr
    #[arg(long, env = "TRACKER_AUDIT_LOG", value_name = "FILE")]
    audit_log: Option<PathBuf>,

    /// Serve HTTP at this address, such as 127.0.0.1:8080
    #[arg(
        long,
        env = "TRACKER_HTTP",
        value_name = "ADDRESS",
        requires = "issuer"
    )]
    http: Option<SocketAddr>,

    /// The authorisation server that issues this server's tokens
    #[arg(long, env = "TRACKER_ISSUER", value_name = "URL", requires = "http")]
    issuer: Option<String>,

    /// Where clients reach this server, which is its tokens' audience [default: http://ADDRESS/mcp]
    #[arg(long, env = "TRACKER_RESOURCE", value_name = "URL", requires = "http")]
    resource: Option<String>,
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    tracing_subscriber::fmt().with_writer(io::stderr).init();

    let api = match options.api {
        // Not an option, since other users of a machine can read a command line.
        Some(url) => Api::new(url, std::env::var("TRACKER_API_TOKEN").ok())?,
        None => Api::new(stand_in::spawn(stand_in::router()).await?, None)?,
    };
    let audit_log = match &options.audit_log {
        Some(path) => open_audit_log(path).await?,
        None => AuditLog::new(tokio::io::stderr()),
    };
    let server = App::new(api, audit_log)?.server();

    let (Some(address), Some(issuer)) = (options.http, options.issuer) else {
        return Ok(server.serve_stdio().await?);
    };
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))?;
    let resource = match options.resource {
        Some(resource) => resource,
        None => format!("http://{}/mcp", listener.local_addr()?),
    };
    let server = auth::protect(server, &issuer, &resource)?;
    let serving = server.serve_http_on(listener);
    println!("{resource}");
    Ok(serving.await?)
}

async fn open_audit_log(path: &Path) -> anyhow::Result<AuditLog> {
    let mut options = OpenOptions::new();
    // It holds every argument, so it is for this user alone.
    #[cfg(unix)]
    options.mode(0o600);
    let opened = options.create(true).append(true).open(path).await;
    let file = opened.with_context(|| format!("cannot open {}", path.display()))?;
    Ok(AuditLog::new(file))
}
