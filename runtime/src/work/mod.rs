//! Work that outlives its call: a task, work with a ticket, a function that waits at a question, or
//! a write whose caller has gone.
//!
//! A [`Work`] lives in the process that runs it. The [`Store`] is how a later request finds it: by
//! its id, or as the unclaimed work of an equal call. In memory, the store holds the `Work` itself.
//! In Redis it holds a copy of the [`State`], which the running replica keeps fresh, and through
//! which the others send it answers and cancellations. A [`Tracker`] hides which of the two a
//! request has found.
//!
//! An ordinary write ends within its call, and never becomes a `Work`. Only [`Writes`] hears of it.
#![cfg_attr(
    not(feature = "rmcp3"),
    allow(dead_code, reason = "only a transport asks after a task")
)]

mod budget;
mod intent;
mod local;
mod memory;
#[cfg(feature = "redis")]
mod redis;
mod spent;
mod state;
mod store;
mod writes;

pub(crate) use self::budget::{argument_bytes, reply_bytes};
pub(crate) use self::intent::{CallDigest, Intent, KnownCaller};
pub(crate) use self::local::{Began, NewWork, Work};
pub(crate) use self::memory::{MemoryStore, Registry};
#[cfg(feature = "redis")]
pub(crate) use self::redis::RedisStore;
pub(crate) use self::state::{Outcome, State, Status};
pub(crate) use self::store::{Earlier, LocalTracker, NoRoom, Outage, Room, Store, Takes, Tracker};
pub(crate) use self::writes::{Awaited, Writes};
