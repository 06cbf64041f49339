use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[state(name = "airline")] airline: &String) {
    let _ = airline;
}

fn main() {
    let _ = tools![book];
}
