//! Reading the public test data, whose folder `TOOLFIX_TEST_DATA` names. The argument tests include
//! this file too.

use std::path::PathBuf;

use serde_json::Value;

pub fn folder() -> Option<PathBuf> {
    std::env::var_os("TOOLFIX_TEST_DATA").map(PathBuf::from)
}

pub fn read(path: &std::path::Path) -> Value {
    let text =
        std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    serde_json::from_str(&text).unwrap()
}
