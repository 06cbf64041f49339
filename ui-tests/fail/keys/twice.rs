use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(timeout = "5s", timeout = "9s")]
fn book() {}

fn main() {
    let _ = tools![book];
}
