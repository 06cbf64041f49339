use toolfix::prelude::*;

struct Airline;

/// Book seats.
#[mcp_tool]
fn book(#[state] airline: &mut Airline) {
    let _ = airline;
}

fn main() {
    let _ = tools![book];
}
