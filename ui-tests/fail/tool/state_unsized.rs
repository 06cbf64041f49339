use toolfix::prelude::*;

trait Airline {}

/// Book seats.
#[mcp_tool]
fn book(#[state] airline: &dyn Airline) {
    let _ = airline;
}

fn main() {
    let _ = tools![book];
}
