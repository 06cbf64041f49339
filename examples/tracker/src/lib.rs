//! An MCP server for an issue tracker's HTTP API.
//!
//! [`App`] puts the tools, the hooks and the scopes together, and is the place to start reading.

pub mod api;
mod app;
mod audit_log;
pub mod auth;
mod error;
mod http_client;
pub mod model;
pub mod stand_in;
mod tools;

pub use self::app::{App, Mode};
pub use self::audit_log::AuditLog;
pub use self::error::TrackerError;
