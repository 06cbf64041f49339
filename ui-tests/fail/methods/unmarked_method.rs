use toolfix::prelude::*;

struct Shop;

#[mcp_tools]
impl Shop {
    /// Pay.
    fn checkout(
        &self,
        /// The amount.
        #[arg(range = 1..)]
        cents: u32,
    ) -> u32 {
        cents
    }
}

fn main() {
    let _ = Shop.into_tools();
}
