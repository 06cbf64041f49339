use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(read_only idempotent)]
fn book() {}

fn main() {
    let _ = tools![book];
}
