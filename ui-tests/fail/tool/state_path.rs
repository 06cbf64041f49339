use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[state] root: &std::path::Path) {
    let _ = root;
}

fn main() {
    let _ = tools![book];
}
