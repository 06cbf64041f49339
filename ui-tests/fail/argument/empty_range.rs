use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(range = 9..=1)] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
