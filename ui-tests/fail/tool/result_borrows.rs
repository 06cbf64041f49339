use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(name: &str) -> &str {
    name
}

fn main() {
    let _ = tools![book];
}
