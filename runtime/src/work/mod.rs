//! Work that may outlive its call, and where it is kept track of.
//!
//! A [`Work`] lives in the process that runs it. The [`Store`] is how a later request finds it: a
//! call by its arguments, and `tasks/get` by its id. In memory, the store holds the `Work` itself.
//! In Redis it holds a copy of the [`State`], which the running replica keeps fresh, and through
//! which the others send it answers and cancellations. A [`Tracker`] hides which of the two a
//! request has found.
#![cfg_attr(
    not(feature = "rmcp3"),
    allow(dead_code, reason = "only a transport asks after a task")
)]

mod budget;
mod local;
mod memory;
#[cfg(feature = "redis")]
mod redis;
mod state;
mod store;

pub(crate) use self::budget::{ArgumentBudget, HeldArguments};
pub(crate) use self::local::{CallDigest, Claim, Work};
pub(crate) use self::memory::{MemoryStore, Registry};
#[cfg(feature = "redis")]
pub(crate) use self::redis::RedisStore;
pub(crate) use self::state::{State, Status};
pub(crate) use self::store::{LocalTracker, Outage, Store, Tracker};
