use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(pattern = "^[A-Z]+$", expected = "capitals")] codes: Vec<String>) {
    let _ = codes;
}

fn main() {
    let _ = tools![book];
}
