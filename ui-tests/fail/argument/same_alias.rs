use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(alias = "city")] origin: String, #[arg(alias = "city")] destination: String) {
    let _ = (origin, destination);
}

fn main() {
    let _ = tools![book];
}
