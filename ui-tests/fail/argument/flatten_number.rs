use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(flatten)] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
