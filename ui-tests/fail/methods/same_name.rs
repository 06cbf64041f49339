use toolfix::prelude::*;

struct Shop;

#[mcp_tools]
impl Shop {
    /// Pay.
    #[mcp_tool]
    fn checkout(&self) {}

    /// Pay later.
    #[mcp_tool(name = "checkout")]
    fn invoice(&self) {}
}

fn main() {
    let _ = Shop.into_tools();
}
