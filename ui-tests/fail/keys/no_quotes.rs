use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(timeout = 30s)]
fn book() {}

fn main() {
    let _ = tools![book];
}
