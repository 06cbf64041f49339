use toolfix::prelude::*;

struct Door;

#[mcp_tools]
impl Door {
    /// Unlock the door.
    #[cfg_attr(all(), tracing::instrument(skip(self)))]
    #[mcp_tool]
    fn unlock(&self, #[arg(secret)] pin: u16) -> bool {
        pin == 0
    }
}

fn main() {}
