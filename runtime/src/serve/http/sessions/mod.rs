//! The sessions of older clients: whose they are, how many there are, and what they keep.

mod manager;
mod pending;
mod session;
mod table;

pub(super) use self::manager::BoundedSessions;
pub(super) use self::pending::Withdrawal;
pub(super) use self::session::{Session, session_ended};

pub(super) const SESSION_ID: &str = "mcp-session-id";
