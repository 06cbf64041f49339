use toolfix::prelude::*;

/// Show a schema.
#[mcp_tool]
fn schemars() {}

fn main() {
    let _ = tools![schemars];
}
