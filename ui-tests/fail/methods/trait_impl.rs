use toolfix::prelude::*;

trait Till {
    fn checkout(&self, cents: u32) -> u32;
}

struct Shop;

#[mcp_tools]
impl Till for Shop {
    /// Pay.
    #[mcp_tool]
    fn checkout(&self, #[arg(range = 1..)] cents: u32) -> u32 {
        cents
    }
}

fn main() {}
