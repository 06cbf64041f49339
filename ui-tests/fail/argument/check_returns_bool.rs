use toolfix::prelude::*;

fn even(seats: &u8) -> bool {
    seats % 2 == 0
}

/// Book seats.
#[mcp_tool]
fn book(#[arg(check = even)] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
