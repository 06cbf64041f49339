use toolfix::prelude::*;

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
enum Cabin {
    Economy,
}

/// Book seats.
#[mcp_tool]
fn book(#[arg(default)] cabin: Cabin) {
    let _ = cabin;
}

fn main() {
    let _ = tools![book];
}
