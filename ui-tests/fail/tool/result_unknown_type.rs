use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book() -> Result<Booking, Failure> {
    unimplemented!()
}

fn main() {
    let _ = tools![book];
}
