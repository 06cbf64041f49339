use toolfix::prelude::*;

const USUAL: u8 = 12;

/// Book seats.
#[mcp_tool]
fn book(#[arg(range = 1..=9, default = USUAL)] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
