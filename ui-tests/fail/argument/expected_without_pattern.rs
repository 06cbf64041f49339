use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(expected = "three capitals")] origin: String) {
    let _ = origin;
}

fn main() {
    let _ = tools![book];
}
