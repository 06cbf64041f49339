use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(pattern = "^(?!XXX)", expected = "not XXX")] origin: String) {
    let _ = origin;
}

fn main() {
    let _ = tools![book];
}
