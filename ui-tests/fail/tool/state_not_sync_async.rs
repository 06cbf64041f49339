use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
async fn book(#[state] count: &std::cell::Cell<u8>) {
    count.set(1);
}

fn main() {
    let _ = tools![book];
}
