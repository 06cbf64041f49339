use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(
    #[state]
    #[context]
    cx: &ToolContext,
) {
    let _ = cx;
}

fn main() {
    let _ = tools![book];
}
