use toolfix::prelude::*;

struct Shop;

#[mcp_tools]
impl Shop {
    /// Pay.
    #[mcp_tool(crate = toolfix)]
    fn checkout(&self) {}
}

fn main() {}
