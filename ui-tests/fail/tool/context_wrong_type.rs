use toolfix::prelude::*;

struct Airline;

/// Book seats.
#[mcp_tool]
fn book(#[context] airline: &Airline) {
    let _ = airline;
}

fn main() {
    let _ = tools![book];
}
