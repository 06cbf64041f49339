use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(length = 3, default = "LISBON")] origin: String) {
    let _ = origin;
}

fn main() {
    let _ = tools![book];
}
