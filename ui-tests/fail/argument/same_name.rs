use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(seats: u8, #[arg(rename = "seats")] count: u8) {
    let _ = (seats, count);
}

fn main() {
    let _ = tools![book];
}
