use toolfix::prelude::*;

struct Shop;

#[mcp_tools]
impl Shop {
    /// Pay.
    #[mcp_tool]
    fn checkout(&self) {}
}

#[mcp_tools]
impl Shop {
    /// Pay back.
    #[mcp_tool]
    fn refund(&self) {}
}

fn main() {}
