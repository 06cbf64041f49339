//! `workbench [FOLDER]` serves that folder over stdio.

use std::path::PathBuf;

use anyhow::Context;
use toolfix::Server;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let home = std::env::args_os().nth(1);
    let home = PathBuf::from(home.unwrap_or("workbench-data".into()));
    let (toolset, resources) =
        workbench::open(&home).with_context(|| format!("opening {}", home.display()))?;
    let server = Server::new("workbench", env!("CARGO_PKG_VERSION"), toolset);
    Ok(server.beside(resources).serve_stdio().await?)
}
