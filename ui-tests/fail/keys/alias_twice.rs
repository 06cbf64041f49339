use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(alias = "from", alias = "start")] origin: String) {
    let _ = origin;
}

fn main() {
    let _ = tools![book];
}
