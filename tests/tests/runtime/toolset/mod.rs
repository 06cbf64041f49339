//! Building a toolset, and what it does round each call.

mod access;
mod builder;
mod dispatch;
mod hooks;
mod limits;
mod live;
mod log;
mod repeats;
mod request;
mod scopes;
mod stats;
mod telemetry;
mod unknown;
mod warnings;
