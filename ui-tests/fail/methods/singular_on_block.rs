use toolfix::prelude::*;

struct Shop;

#[mcp_tool]
impl Shop {
    /// Pay.
    #[mcp_tool]
    fn checkout(&self, #[arg(range = 1..)] cents: u32) -> u32 {
        cents
    }
}

fn main() {
    let _ = Shop.into_tools();
}
