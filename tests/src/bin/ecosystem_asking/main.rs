//! Tools that ask the user, on stdio, or over HTTP if an address is given.

mod tools;

use toolfix::prelude::*;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let server = Server::new("asking", "0", tools::toolset());
    match std::env::args().nth(1) {
        Some(address) => Ok(server.serve_http(address).await?),
        None => Ok(server.serve_stdio().await?),
    }
}
