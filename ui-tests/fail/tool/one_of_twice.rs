use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(exactly_one_of(id, id))]
fn book(id: Option<u32>) {
    let _ = id;
}

fn main() {
    let _ = tools![book];
}
