use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(description = 5)]
fn book() {}

fn main() {
    let _ = tools![book];
}
