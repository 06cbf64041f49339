use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(
    #[state]
    #[arg(length = 1..)]
    airline: &String,
) {
    let _ = airline;
}

fn main() {
    let _ = tools![book];
}
