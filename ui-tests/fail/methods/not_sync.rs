use toolfix::prelude::*;

struct Shop(std::cell::Cell<u8>);

#[mcp_tools]
impl Shop {
    /// Pay.
    #[mcp_tool]
    fn checkout(&self) {
        self.0.set(1);
    }
}

fn main() {}
