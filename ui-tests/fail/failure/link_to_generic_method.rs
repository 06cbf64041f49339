use toolfix::prelude::*;

struct Shop<T>(T);

#[mcp_tools]
impl<T> Shop<T> {
    /// Pay.
    #[mcp_tool]
    fn checkout(&self) {}
}

#[derive(Debug, ToolFailure)]
enum BookingError {
    #[fix = "pay with [`Shop::checkout`]"]
    Unpaid,
}

fn main() {}
