use toolfix::prelude::*;

/// A booking.
#[mcp_tool]
struct Booking;

fn main() {}
