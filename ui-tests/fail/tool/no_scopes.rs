use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(scope = [])]
fn book() {}

fn main() {
    let _ = tools![book];
}
