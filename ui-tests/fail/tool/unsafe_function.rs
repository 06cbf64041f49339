use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
unsafe fn book() {}

fn main() {
    let _ = tools![book];
}
