//! What the tests share: a client that speaks raw JSON-RPC, and the data from outside the project.

pub mod data;
pub mod wire;

#[cfg(doctest)]
mod pages {
    include!(concat!(env!("OUT_DIR"), "/pages.rs"));
}
