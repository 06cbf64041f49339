use toolfix::prelude::*;

struct Passenger;

#[mcp_tool(timeout = "soon")]
fn book(#[arg(range = 9..=1)] seats: u8, passenger: Passenger) -> Result<u8, String> {
    let _ = passenger;
    Ok(seats)
}

fn main() {
    let _ = tools![book];
}
