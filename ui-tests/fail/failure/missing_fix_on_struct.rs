use toolfix::prelude::*;

#[derive(Debug, ToolFailure)]
struct SoldOut;

fn main() {}
