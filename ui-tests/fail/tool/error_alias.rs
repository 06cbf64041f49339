use toolfix::prelude::*;

type Outcome<T> = Result<T, String>;

/// Book seats.
#[mcp_tool]
fn book() -> Outcome<u32> {
    Ok(1)
}

fn main() {
    let _ = tools![book];
}
