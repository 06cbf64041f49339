use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(pattern = "^[A-Z]{3}$", expected = "three capitals", default = "lis")] origin: String) {
    let _ = origin;
}

fn main() {
    let _ = tools![book];
}
