#![deny(deprecated)]
use toolfix::prelude::*;

/// Search.
#[mcp_tool]
fn search(#[arg(rename = "$filter")] _filter: String, _größe: u8, _page_size: u8) {}

fn main() {}
