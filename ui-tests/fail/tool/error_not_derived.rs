use toolfix::prelude::*;

#[derive(Debug)]
enum BookingError {
    SoldOut,
}

/// Book seats.
#[mcp_tool]
fn book() -> Result<(), BookingError> {
    Err(BookingError::SoldOut)
}

fn main() {
    let _ = tools![book];
}
