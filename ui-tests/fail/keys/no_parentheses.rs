use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg = "1..=9"] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
