use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(readonly)]
fn book() {}

fn main() {
    let _ = tools![book];
}
