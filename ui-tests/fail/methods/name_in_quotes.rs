use toolfix::prelude::*;

struct Shop;

#[mcp_tools(name = "till_tools")]
impl Shop {
    /// Pay.
    #[mcp_tool]
    fn checkout(&self) {}
}

fn main() {
    let _ = std::sync::Arc::new(Shop).till_tools();
}
