use toolfix::prelude::*;

#[mcp_tool]
fn book() {}

fn main() {
    let _ = tools![book];
}
