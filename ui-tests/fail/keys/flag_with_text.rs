use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(read_only = "yes")]
fn book() {}

fn main() {
    let _ = tools![book];
}
