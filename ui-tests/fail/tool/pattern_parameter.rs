use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book((row, seat): (u8, u8)) -> u8 {
    row + seat
}

fn main() {
    let _ = tools![book];
}
