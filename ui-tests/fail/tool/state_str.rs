use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[state] airline: &str) {
    let _ = airline;
}

fn main() {
    let _ = tools![book];
}
