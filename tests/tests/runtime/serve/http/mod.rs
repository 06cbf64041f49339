//! Servers on loopback.

mod connections;
mod lifecycle;
mod requests;
mod sessions;
mod waiting;
