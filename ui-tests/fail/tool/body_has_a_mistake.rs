use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(range = 1..=9)] seats: u8) -> String {
    seats
}

fn main() {
    let _ = tools![book];
}
