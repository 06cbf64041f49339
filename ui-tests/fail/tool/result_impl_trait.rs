use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book() -> impl std::fmt::Display {
    1
}

fn main() {
    let _ = tools![book];
}
