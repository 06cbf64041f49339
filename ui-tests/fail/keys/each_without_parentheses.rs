use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(each = 1..=9)] seats: Vec<u8>) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
