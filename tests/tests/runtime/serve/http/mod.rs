//! Servers on loopback.

mod connections;
mod lifecycle;
mod oauth;
mod requests;
mod sessions;
mod waiting;
