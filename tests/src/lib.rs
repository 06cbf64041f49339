//! What the tests share: clients that speak raw JSON-RPC, small tools, assertions, and the data
//! from outside the project.

pub mod asking;
pub mod bank;
mod common;
pub mod data;
mod data_files;
pub mod direct;
pub mod guarded;
pub mod imports;
pub mod log;
pub mod long;
pub mod portability;
pub mod raise;
pub mod response;
pub mod revision;
pub mod script;
pub mod web;
pub mod wire;

#[cfg(doctest)]
mod pages {
    include!(concat!(env!("OUT_DIR"), "/pages.rs"));
}

pub use self::common::*;
