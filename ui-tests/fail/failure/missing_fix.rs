use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "create a new handle"]
    HandleExpired,

    SoldOut,
}

/// Book seats.
#[mcp_tool]
fn book() -> Result<String, BookingError> {
    Err(BookingError::SoldOut)
}

fn main() {
    let _ = tools![book];
}
