use toolfix::prelude::*;

struct Passenger;

/// Book seats.
#[mcp_tool]
fn book(passenger: Passenger) {
    let _ = passenger;
}

fn main() {
    let _ = tools![book];
}
