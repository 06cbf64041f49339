use toolfix::prelude::*;

struct Shop;

#[mcp_tools]
impl Shop {
    /// Pay.
    #[mcp_tool]
    fn checkout(self) {}
}

fn main() {}
