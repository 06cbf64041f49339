use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book() {}

fn main() {
    let _ = tools![book, book];
}
