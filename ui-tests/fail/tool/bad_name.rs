use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(name = "book a flight")]
fn book() {}

fn main() {
    let _ = tools![book];
}
