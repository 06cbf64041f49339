//! Work that may outlive its call, and where it is kept track of.
//!
//! A [`Work`] lives in the process that runs it. The [`Store`] is how a later request finds it: a call by its
//! arguments, and `tasks/get` by its id. In memory, the store holds the `Work` itself. In Redis it holds a copy of the
//! [`State`], which the running replica keeps fresh, and through which the others send it answers and cancellations.
//! A [`Handle`] hides which of the two a request has found.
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

use std::convert::Infallible;
use std::sync::Arc;

use serde_json::{Map, Value};
use tokio::task::JoinSet;

pub(crate) use self::budget::{ArgumentBudget, HeldArguments};
pub(crate) use self::local::{Claim, Work};
pub(crate) use self::memory::Registry;
pub(crate) use self::state::{State, Status};
use crate::failure::{Raised, builtin};
use crate::limits::TaskLimits;

#[derive(Clone)]
pub(crate) enum Store {
    Memory(Arc<Registry>, TaskLimits),
    #[cfg(feature = "redis")]
    Redis(redis::Records),
}

/// The store did not answer. The text may hold an address, so it is for the log.
pub(crate) struct Outage(pub(crate) String);

impl From<Outage> for Raised {
    fn from(Outage(cause): Outage) -> Self {
        let failure = builtin::TASK_STORE_UNAVAILABLE.fill(&[]);
        Self { failure, cause }
    }
}

/// Stands for a caller, a tool and its arguments, which may hold secrets and may be large.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct CallDigest(String);

impl Store {
    #[cfg(feature = "redis")]
    pub(crate) fn redis(redis: &crate::Redis, limits: TaskLimits) -> Self {
        Self::Redis(redis::Records::new(redis.clone(), limits))
    }

    pub(crate) fn digest(&self, call: &[u8]) -> CallDigest {
        CallDigest(match self {
            Self::Memory(registry, _) => registry.digest(call),
            #[cfg(feature = "redis")]
            Self::Redis(_) => redis::digest(call),
        })
    }

    /// Makes room for work that is about to begin. The error is the failure of its call.
    pub(crate) async fn add(&self, work: &Arc<Work>) -> Result<(), Raised> {
        let has_room = match self {
            Self::Memory(registry, limits) => registry.add(work, limits),
            #[cfg(feature = "redis")]
            Self::Redis(records) => records.add(work).await?,
        };
        if has_room {
            Ok(())
        } else {
            Err(builtin::TOO_MANY_TASKS.fill(&[]).into())
        }
    }

    /// The work of an equal call, if it was handed off and its result has not been delivered.
    pub(crate) async fn handed_off(
        &self,
        call: &CallDigest,
        owner: String,
    ) -> Result<Option<Handle>, Outage> {
        let id = match self {
            Self::Memory(registry, _) => registry.handed_off(call),
            #[cfg(feature = "redis")]
            Self::Redis(records) => records.handed_off(call).await?,
        };
        Ok(id.and_then(|id| self.find(&id, owner)))
    }

    /// Another owner's work is as absent as work that never was. In Redis, that shows only when it is read.
    pub(crate) fn find(&self, id: &str, owner: String) -> Option<Handle> {
        match self {
            Self::Memory(registry, _) => {
                let work = registry.get(id)?;
                (work.owner == owner).then(|| self.handle(work))
            }
            #[cfg(feature = "redis")]
            Self::Redis(records) => Some(Handle::Remote(records.record(id, owner))),
        }
    }

    pub(crate) fn handle(&self, work: Arc<Work>) -> Handle {
        Handle::Local {
            changes: work.changes(),
            store: self.clone(),
            work,
        }
    }

    /// Keeps the store up to date, until the set of Tokio tasks that this returns is dropped. The function may hold up its
    /// own task for longer than a lease lasts.
    pub(crate) fn follow(&self, #[allow(unused)] work: &Arc<Work>) -> JoinSet<Infallible> {
        match self {
            Self::Memory(..) => JoinSet::new(),
            #[cfg(feature = "redis")]
            Self::Redis(records) => {
                let (records, work) = (records.clone(), Arc::clone(work));
                let mut following = JoinSet::new();
                following.spawn(async move { records.follow(&work).await });
                following
            }
        }
    }

    /// Ends the work, and resolves once any request can learn how.
    pub(crate) async fn end(&self, work: &Work, status: Status) {
        match self {
            Self::Memory(..) => work.end(status),
            #[cfg(feature = "redis")]
            Self::Redis(records) => records.end(work, status).await,
        }
    }

    /// Resolves when the ended work need no longer be held in this process.
    pub(crate) async fn keep(&self, work: &Work) {
        match self {
            Self::Memory(_, limits) => {
                let _ = tokio::time::timeout(limits.result_lifetime, work.released.wait()).await;
            }
            #[cfg(feature = "redis")]
            Self::Redis(_) => {}
        }
    }

    /// Takes the work out of this process's memory.
    pub(crate) fn forget(&self, work: &Work) {
        match self {
            Self::Memory(registry, _) => registry.remove(work),
            #[cfg(feature = "redis")]
            Self::Redis(_) => {}
        }
    }
}

/// One request's view of some work.
pub(crate) enum Handle {
    Local {
        work: Arc<Work>,
        changes: tokio::sync::watch::Receiver<State>,
        store: Store,
    },
    #[cfg(feature = "redis")]
    Remote(redis::Record),
}

impl Handle {
    pub(crate) fn id(&self) -> &str {
        match self {
            Self::Local { work, .. } => &work.id,
            #[cfg(feature = "redis")]
            Self::Remote(record) => &record.id,
        }
    }

    /// `None` if the store does not have it.
    pub(crate) async fn read(&self) -> Result<Option<State>, Outage> {
        match self {
            Self::Local { work, .. } => Ok(Some(work.state())),
            #[cfg(feature = "redis")]
            Self::Remote(record) => record.read().await,
        }
    }

    /// Resolves when it is worth reading again.
    pub(crate) async fn changed(&mut self) {
        match self {
            // This cannot fail, since `work` holds the sender.
            Self::Local { changes, .. } => drop(changes.changed().await),
            #[cfg(feature = "redis")]
            Self::Remote(record) => record.pause().await,
        }
    }

    pub(crate) async fn answer(&self, responses: &Map<String, Value>) -> Result<(), Outage> {
        match self {
            Self::Local { work, .. } => {
                work.answer(responses);
                // At once, so that the next to look is not asked again.
                work.show_questions();
            }
            #[cfg(feature = "redis")]
            Self::Remote(record) => record.answer(responses).await?,
        }
        Ok(())
    }

    pub(crate) async fn cancel(&self) -> Result<(), Outage> {
        match self {
            Self::Local { work, .. } => work.cancelled.set(),
            #[cfg(feature = "redis")]
            Self::Remote(record) => record.cancel().await?,
        }
        Ok(())
    }

    /// From now on the work goes on without its call, and an equal call joins it.
    pub(crate) async fn hand_off(&self) {
        match self {
            Self::Local { work, store, .. } => {
                work.handed_off.set();
                match store {
                    Store::Memory(..) => {}
                    #[cfg(feature = "redis")]
                    Store::Redis(records) => records.hand_off(work).await,
                }
            }
            // Another call could find it, so it has been handed off already.
            #[cfg(feature = "redis")]
            Self::Remote(_) => {}
        }
    }

    /// The result is about to be delivered, so an equal call starts new work.
    pub(crate) async fn release(&self) {
        match self {
            Self::Local { work, store, .. } => {
                work.released.set();
                match store {
                    Store::Memory(registry, _) => registry.remove(work),
                    #[cfg(feature = "redis")]
                    Store::Redis(records) => records.record_of(work).release().await,
                }
            }
            #[cfg(feature = "redis")]
            Self::Remote(record) => record.release().await,
        }
    }
}
