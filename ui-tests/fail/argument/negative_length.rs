use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(length = -1..=9)] name: String) {
    let _ = name;
}

fn main() {
    let _ = tools![book];
}
