use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book() -> Result<u32, String> {
    Ok(1)
}

fn main() {
    let _ = tools![book];
}
