use toolfix::prelude::*;

/// Sign in.
#[tracing::instrument]
#[mcp_tool]
async fn sign_in(user: String, #[arg(secret)] password: String) -> bool {
    user == password
}

/// Unlock the door.
#[tracing::instrument(level = "debug")]
#[mcp_tool]
fn unlock(#[arg(secret)] pins: Vec<u16>) -> bool {
    pins.is_empty()
}

fn main() {}
