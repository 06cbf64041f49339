use toolfix::prelude::*;

/// Book seats.
#[mcp_tools]
fn book(#[arg(range = 1..=9)] seats: u8) -> u8 {
    seats
}

fn main() {}
