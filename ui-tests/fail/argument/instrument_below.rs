use toolfix::prelude::*;

/// Sign in.
#[mcp_tool]
#[tracing::instrument(skip(user))]
fn sign_in(user: String, #[arg(secret)] password: String) -> bool {
    user == password
}

fn main() {}
