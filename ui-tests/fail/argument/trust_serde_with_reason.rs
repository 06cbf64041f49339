use toolfix::prelude::*;

/// Label a parcel.
#[mcp_tool]
fn label(#[arg(trust_serde = "it is from another crate")] parcel: serde_json::Value) {
    let _ = parcel;
}

fn main() {
    let _ = tools![label];
}
