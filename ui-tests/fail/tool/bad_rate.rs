use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(rate_limit = "10 a minute")]
fn book() {}

fn main() {
    let _ = tools![book];
}
