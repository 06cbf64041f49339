use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
#[fix = "leave out {0}"]
struct Taken<T>(T);

/// Book seats.
#[mcp_tool]
fn book() -> Result<(), Taken<std::io::Error>> {
    Ok(())
}

fn main() {
    let _ = tools![book];
}
