use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(cx: &ToolContext) {
    let _ = cx;
}

fn main() {
    let _ = tools![book];
}
