use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(default = 1)] origin: String) {
    let _ = origin;
}

fn main() {
    let _ = tools![book];
}
