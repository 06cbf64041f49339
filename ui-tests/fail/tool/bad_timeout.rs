use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(timeout = "1.5s")]
fn book() {}

fn main() {
    let _ = tools![book];
}
