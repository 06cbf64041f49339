use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(alias = from)] origin: String) {
    let _ = origin;
}

fn main() {
    let _ = tools![book];
}
