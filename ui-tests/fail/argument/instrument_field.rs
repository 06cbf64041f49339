use toolfix::prelude::*;

/// Sign in.
#[mcp_tool]
#[tracing::instrument(skip_all, fields(given = %password))]
fn sign_in(#[arg(secret)] password: String) -> bool {
    password.is_empty()
}

/// Unlock the door.
#[tracing::instrument(skip(pin), fields(given = format!("pin {pin}")))]
#[mcp_tool]
fn unlock(#[arg(secret)] pin: u16) -> bool {
    pin == 0
}

fn main() {}
