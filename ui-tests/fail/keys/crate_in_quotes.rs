use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(crate = "toolfix")]
fn book() {}

fn main() {
    let _ = tools![book];
}
