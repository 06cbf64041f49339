use toolfix::prelude::*;

fn describe() -> &'static str {
    "Book seats."
}

/// Book seats.
#[mcp_tool(description = describe())]
fn book() {}

fn main() {
    let _ = tools![book];
}
