//! The work of one process.

use std::collections::HashMap;
use std::convert::Infallible;
use std::future::ready;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard};

use tokio::task::JoinSet;

use super::store::Pending;
use super::{CallDigest, LocalTracker, Outage, Status, Store, Tracker, Work};
use crate::limits::TaskLimits;
use crate::mutex::lock;

#[derive(Clone)]
pub(crate) struct MemoryStore {
    registry: Arc<Registry>,
    limits: TaskLimits,
}

/// It is apart from the limits, since it outlives a toolset that is replaced.
#[derive(Default)]
pub(crate) struct Registry {
    entries: Mutex<Entries>,
    /// Two secret keys, for 128 bits that no caller can make collide.
    hashers: [RandomState; 2],
}

#[derive(Default)]
struct Entries {
    by_id: HashMap<String, Arc<Work>>,
    /// Oldest first. Equal calls each start work of their own, if none has been handed off yet.
    by_call: HashMap<CallDigest, Vec<Arc<Work>>>,
    count_by_caller: HashMap<String, usize>,
}

impl MemoryStore {
    pub(crate) fn new(registry: Arc<Registry>, limits: TaskLimits) -> Self {
        Self { registry, limits }
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        lock(&self.registry.entries)
    }
}

impl Store for MemoryStore {
    fn digest(&self, call: &[u8]) -> CallDigest {
        let [first, second] = &self.registry.hashers;
        let (first, second) = (first.hash_one(call), second.hash_one(call));
        CallDigest(format!("{first:016x}{second:016x}"))
    }

    fn handed_off<'a>(
        &'a self,
        call: &'a CallDigest,
    ) -> Pending<'a, Result<Option<String>, Outage>> {
        let entries = self.entries();
        let mut equals = entries.by_call.get(call).into_iter().flatten();
        let oldest = equals.find(|work| work.handed_off.is_set());
        Box::pin(ready(Ok(oldest.map(|work| work.id.clone()))))
    }

    fn find(&self, id: &str, owner: String) -> Option<Box<dyn Tracker>> {
        let work = self.entries().by_id.get(id).cloned()?;
        if work.owner != owner {
            return None;
        }
        Some(Box::new(LocalTracker::new(work, Arc::new(self.clone()))))
    }

    fn add<'a>(&'a self, work: &'a Arc<Work>) -> Pending<'a, Result<bool, Outage>> {
        let entries = &mut *self.entries();
        let own = entries
            .count_by_caller
            .get(&work.caller)
            .copied()
            .unwrap_or(0);
        if entries.by_id.len() >= self.limits.in_all || own >= self.limits.per_caller {
            return Box::pin(ready(Ok(false)));
        }
        entries.count_by_caller.insert(work.caller.clone(), own + 1);
        entries.by_id.insert(work.id.clone(), Arc::clone(work));
        if let Some(call) = work.call() {
            entries
                .by_call
                .entry(call.clone())
                .or_default()
                .push(Arc::clone(work));
        }
        Box::pin(ready(Ok(true)))
    }

    /// The registry holds the work itself, so it is never behind.
    fn follow(&self, _: &Arc<Work>) -> JoinSet<Infallible> {
        JoinSet::new()
    }

    fn hand_off<'a>(&'a self, _: &'a Work) -> Pending<'a, ()> {
        Box::pin(ready(()))
    }

    fn end<'a>(&'a self, work: &'a Work, status: Status) -> Pending<'a, ()> {
        work.end(status);
        Box::pin(ready(()))
    }

    fn keep<'a>(&'a self, work: &'a Work) -> Pending<'a, ()> {
        Box::pin(async {
            let _ = tokio::time::timeout(self.limits.result_lifetime, work.released.wait()).await;
        })
    }

    fn release<'a>(&'a self, work: &'a Work) -> Pending<'a, ()> {
        self.forget(work);
        Box::pin(ready(()))
    }

    fn forget(&self, work: &Work) {
        let entries = &mut *self.entries();
        if entries.by_id.remove(&work.id).is_none() {
            return;
        }
        if let Some(count) = entries.count_by_caller.get_mut(&work.caller) {
            *count -= 1;
            if *count == 0 {
                entries.count_by_caller.remove(&work.caller);
            }
        }
        if let Some(call) = work.call()
            && let Some(equals) = entries.by_call.get_mut(call)
        {
            equals.retain(|other| other.id != work.id);
            if equals.is_empty() {
                entries.by_call.remove(call);
            }
        }
    }
}
