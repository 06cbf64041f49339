use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(header = "Region")] from: String, #[arg(header = "region")] to: String) {
    let _ = (from, to);
}

fn main() {
    let _ = tools![book];
}
