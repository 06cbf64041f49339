use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(secret, header = "Token")] token: String) {
    let _ = token;
}

fn main() {
    let _ = tools![book];
}
