use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(flatten, length = 1..)] extras: std::collections::BTreeMap<String, u8>) {
    let _ = extras;
}

fn main() {
    let _ = tools![book];
}
