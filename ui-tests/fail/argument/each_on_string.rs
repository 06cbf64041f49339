use toolfix::prelude::*;

/// Book seats.
#[mcp_tool]
fn book(#[arg(each(length = 1..))] name: String) {
    let _ = name;
}

fn main() {
    let _ = tools![book];
}
