use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(description = "")]
fn book() {}

fn main() {
    let _ = tools![book];
}
