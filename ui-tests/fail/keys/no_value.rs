use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(title =)]
fn book() {}

fn main() {
    let _ = tools![book];
}
