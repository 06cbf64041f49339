use toolfix::prelude::*;

#[derive(serde::Deserialize, schemars::JsonSchema)]
enum Cabin {
    Economy,
}

/// Book seats.
#[mcp_tool]
fn book(#[arg(default = Cabin::Economy)] cabin: Cabin) {
    let _ = cabin;
}

fn main() {
    let _ = tools![book];
}
