use toolfix::prelude::*;

struct Airline;

/// Book seats.
#[mcp_tool]
fn book(airline: &Airline) {
    let _ = airline;
}

fn main() {
    let _ = tools![book];
}
