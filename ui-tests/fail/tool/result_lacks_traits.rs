use toolfix::prelude::*;

struct Booking;

/// Book seats.
#[mcp_tool]
fn book() -> Result<Booking, Failure> {
    Ok(Booking)
}

fn main() {
    let _ = tools![book];
}
