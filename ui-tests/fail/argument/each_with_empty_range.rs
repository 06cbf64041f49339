use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(each(range = 5..5))] seats: Vec<u8>) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
