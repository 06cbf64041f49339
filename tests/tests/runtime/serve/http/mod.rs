//! Servers on loopback.

mod anonymous;
mod connections;
mod lifecycle;
mod oauth;
mod requests;
mod sessions;
mod shares;
mod waiting;
