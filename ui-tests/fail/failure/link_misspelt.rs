use toolfix::prelude::*;

/// Find flights.
#[mcp_tool]
fn search() {}

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "find another flight with [`serch`]"]
    SoldOut,
}

fn main() {}
