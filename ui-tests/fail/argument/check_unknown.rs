use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(check = even)] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
