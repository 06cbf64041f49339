use toolfix::prelude::*;

struct Shop;

#[mcp_tools]
impl Shop {}

fn main() {}
