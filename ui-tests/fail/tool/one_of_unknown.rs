use toolfix::prelude::*;

/// Book seats.
#[mcp_tool(exactly_one_of(id, mail))]
fn book(id: Option<u32>, email: Option<String>) {
    let _ = (id, email);
}

fn main() {
    let _ = tools![book];
}
