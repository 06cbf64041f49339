//! The flights example on stdio. Given a path, it holds its catalogue against that file instead, since that
//! assertion reads the environment, which a test cannot set for itself.

use toolfix::Server;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let toolset = toolfix_examples::flights::toolset().build()?;
    match std::env::args_os().nth(1) {
        Some(path) => toolfix::testing::assert_catalog(&toolset, path),
        None => Server::new("flights", "1", toolset).serve_stdio().await?,
    }
    Ok(())
}
