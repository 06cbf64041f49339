use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
async fn book() -> Result<String, Box<dyn std::error::Error>> {
    Ok(String::new())
}

fn main() {
    let _ = tools![book];
}
