use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book<T: ToString>(seats: T) -> String {
    seats.to_string()
}

fn main() {
    let _ = tools![book];
}
