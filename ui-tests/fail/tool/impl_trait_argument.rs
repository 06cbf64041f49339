use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(name: impl Into<String>) {
    let _ = name;
}

fn main() {
    let _ = tools![book];
}
