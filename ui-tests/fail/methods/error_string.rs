use toolfix::prelude::*;

struct Shop;

#[mcp_tools]
impl Shop {
    /// Pay.
    #[mcp_tool]
    async fn checkout(&self) -> Result<(), String> {
        Ok(())
    }
}

fn main() {}
