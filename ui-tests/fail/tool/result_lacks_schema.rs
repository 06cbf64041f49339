use toolfix::prelude::*;

#[derive(serde::Serialize)]
struct Booking;

/// Book seats.
#[mcp_tool]
async fn book() -> Vec<Booking> {
    vec![Booking]
}

fn main() {
    let _ = tools![book];
}
