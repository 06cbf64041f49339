use toolfix::prelude::*;

fn even(_: u8) -> Result<(), Failure> {
    Ok(())
}

/// Book seats.
#[mcp_tool]
fn book(#[arg(check = even)] seats: u8) {
    let _ = seats;
}

fn main() {
    let _ = tools![book];
}
