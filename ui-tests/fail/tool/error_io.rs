use toolfix::prelude::*;

/// Read a file.
#[mcp_tool]
fn read(path: &str) -> std::io::Result<String> {
    std::fs::read_to_string(path)
}

fn main() {
    let _ = tools![read];
}
