use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(timeout = "soon")]
fn book() {}

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "book again with [`book`]"]
    Expired,
}

fn main() {
    book();
    let _ = (tools![book], BookingError::Expired);
}
