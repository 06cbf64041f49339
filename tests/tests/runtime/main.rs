//! The runtime's behaviour. Each folder here tests the folder of `runtime/src` that has its name,
//! and `layers` tests how those folders import each other.
//!
//! They are one program, because each program is a slow link step. Helpers that they share are in
//! `tests/src`.

mod audit;
mod catalog;
mod cli;
mod context;
mod eval;
mod failure;
mod handles;
mod layers;
mod output;
#[cfg(unix)]
mod process;
mod programs;
mod rate_limit;
mod redact;
mod redis;
mod reply;
mod rmcp3;
mod schema;
mod serve;
mod testing;
mod toolset;
mod work;
