use toolfix::prelude::*;

mod search {
    /// Find flights.
    #[toolfix::mcp_tool]
    pub fn search() {}
}

fn main() {
    let _ = tools![search];
}
