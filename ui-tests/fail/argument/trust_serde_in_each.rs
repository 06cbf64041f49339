use toolfix::prelude::*;

/// Label the parcels.
#[mcp_tool]
fn label(#[arg(each(trust_serde))] parcels: Vec<serde_json::Value>) {
    let _ = parcels;
}

fn main() {
    let _ = tools![label];
}
