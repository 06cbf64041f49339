//! The work of one process.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard};

use super::{CallDigest, Work};
use crate::limits::TaskLimits;
use crate::mutex::lock;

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

impl Registry {
    fn entries(&self) -> MutexGuard<'_, Entries> {
        lock(&self.entries)
    }

    pub(super) fn digest(&self, call: &[u8]) -> String {
        let [first, second] = &self.hashers;
        format!(
            "{:016x}{:016x}",
            first.hash_one(call),
            second.hash_one(call)
        )
    }

    /// Says whether there was room.
    pub(super) fn add(&self, work: &Arc<Work>, limits: &TaskLimits) -> bool {
        let entries = &mut *self.entries();
        let own = entries
            .count_by_caller
            .get(&work.caller)
            .copied()
            .unwrap_or(0);
        if entries.by_id.len() >= limits.in_all || own >= limits.per_caller {
            return false;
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
        true
    }

    pub(super) fn get(&self, id: &str) -> Option<Arc<Work>> {
        self.entries().by_id.get(id).cloned()
    }

    /// The id of the oldest such work.
    pub(super) fn handed_off(&self, call: &CallDigest) -> Option<String> {
        let entries = self.entries();
        let mut equals = entries.by_call.get(call)?.iter();
        Some(equals.find(|work| work.handed_off.is_set())?.id.clone())
    }

    pub(super) fn remove(&self, work: &Work) {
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
