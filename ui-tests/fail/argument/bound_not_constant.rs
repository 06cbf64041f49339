use toolfix::prelude::*;

fn most() -> u8 {
    9
}

/// Book seats.
#[mcp_tool]
fn book(#[arg(range = 1..=most())] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
