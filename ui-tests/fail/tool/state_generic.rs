use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[state] airline: &impl Send) {
    let _ = airline;
}

fn main() {}
