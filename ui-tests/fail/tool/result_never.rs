use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book() -> ! {
    std::process::exit(0)
}

fn main() {
    let _ = tools![book];
}
