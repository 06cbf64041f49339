use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(hand_off_after = "5s")]
fn book() {}

fn main() {
    let _ = tools![book];
}
