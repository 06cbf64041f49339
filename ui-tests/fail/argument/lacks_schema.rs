use toolfix::prelude::*;

#[derive(serde::Deserialize)]
struct Passenger;

/// Book seats.
#[mcp_tool]
async fn book(passengers: Option<Vec<Passenger>>) {
    let _ = passengers;
}

fn main() {
    let _ = tools![book];
}
