use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(idempotent)]
#[mcp_tool(destructive)]
fn book() {}

fn main() {
    let _ = tools![book];
}
