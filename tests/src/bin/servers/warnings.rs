//! A server that gives cause for warnings. Its Redis is a socket at which nothing listens.

use toolfix::Redis;
use toolfix::prelude::*;

/// Give an id that JavaScript would round.
#[mcp_tool]
fn big() -> u64 {
    u64::MAX
}

/// Fail with this code, and a blank fix.
#[mcp_tool]
fn blank(code: String) -> Result<(), Failure> {
    Err(Failure::new(toolfix::Kind::Business, code, "No", ""))
}

#[tokio::main(flavor = "current_thread")]
pub async fn serve(absent_socket: &str, subscriber: Option<String>) -> anyhow::Result<()> {
    if let Some(level) = subscriber {
        tracing_subscriber::fmt()
            .with_writer(std::io::stderr)
            .with_max_level(level.parse::<tracing::Level>()?)
            .init();
    }
    let redis = Redis::open(&format!("unix://{absent_socket}"))?.local_rate_limits_when_down();
    let toolset = Toolset::builder().tools(tools![big, blank]).redis(&redis);
    let server = Server::new("warnings", "0", toolset.build()?);
    Ok(server.serve_stdio().await?)
}
