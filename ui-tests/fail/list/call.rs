use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book() {}

fn main() {
    let _ = Toolset::builder().tools(tools![book()]);
}
