use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(exactly_one_of(id, email))]
fn book(id: u32, email: Option<String>) {
    let _ = (id, email);
}

fn main() {
    let _ = tools![book];
}
