use toolfix::prelude::*;

struct Shop;

impl Shop {
    /// Say when the shop is open.
    #[mcp_tool]
    fn hours() -> u32 {
        9
    }
}

fn main() {}
