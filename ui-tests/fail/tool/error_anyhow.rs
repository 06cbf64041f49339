use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
async fn book() -> anyhow::Result<String> {
    Ok(String::new())
}

fn main() {
    let _ = tools![book];
}
