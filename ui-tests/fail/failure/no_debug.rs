use toolfix::prelude::*;

#[derive(ToolFailure)]
enum BookingError {
    #[fix = "choose another flight"]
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
