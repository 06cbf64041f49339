use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(range = 1..=9, default = 0)] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
