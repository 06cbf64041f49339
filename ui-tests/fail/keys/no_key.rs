use toolfix::prelude::*;

/// Book seats.
#[mcp_tool("book")]
fn book() {}

fn main() {
    let _ = tools![book];
}
