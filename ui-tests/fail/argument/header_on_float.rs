use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(header = "Price")] price: f64) {
    let _ = price;
}

fn main() {
    let _ = tools![book];
}
