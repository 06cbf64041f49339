use toolfix::prelude::*;

struct Shop(u8);

#[mcp_tools]
impl Shop {
    /// Pay.
    #[mcp_tool]
    fn checkout(&mut self) {
        self.0 += 1;
    }
}

fn main() {
    let _ = Shop(0).into_tools();
}
