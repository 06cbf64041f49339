use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(name = "book")]
fn book() {}

/// Book a hotel.
#[mcp_tool(name = "book")]
fn book_hotel() {}

fn main() {
    let _ = tools![book, book_hotel];
}
