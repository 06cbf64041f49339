use toolfix::prelude::*;

const FEWEST: u8 = 9;
const MOST: u8 = 1;

/// Book seats.
#[mcp_tool]
fn book(#[arg(range = FEWEST..=MOST)] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
