use toolfix::prelude::*;

const MOST: &str = "9";

/// Book seats.
#[mcp_tool]
fn book(#[arg(range = 1..=MOST)] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
