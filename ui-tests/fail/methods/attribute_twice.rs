use toolfix::prelude::*;

struct Shop;

#[mcp_tools]
impl Shop {
    /// Pay.
    #[mcp_tool(idempotent)]
    #[mcp_tool(destructive)]
    fn checkout(&self) {}
}

fn main() {}
