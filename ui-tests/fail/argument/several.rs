use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(range = 1..=300)] seats: u8, #[arg(range = 3..=3, secret, header = "From")] origin: String) {
    let _ = (seats, origin);
}

fn main() {
    let _ = tools![book];
}
