use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(header = "Home Region")] region: String) {
    let _ = region;
}

fn main() {
    let _ = tools![book];
}
