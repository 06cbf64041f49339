//! The work of one process.

mod entries;

use std::convert::Infallible;
use std::future::ready;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::task::JoinSet;

use self::entries::Entries;
use super::spent::SpentStates;
use super::store::Pending;
use super::{
    CallDigest, Earlier, Intent, LocalTracker, NoRoom, Outage, Room, Status, Store, Takes, Tracker,
    Work, Writes,
};
use crate::context::elicitation::StateId;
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
    pub(crate) writes: Writes,
    entries: Mutex<Entries>,
    spent: Mutex<SpentStates>,
    random: RandomState,
}

impl Registry {
    /// Whether any call could have an equal one before it.
    pub(crate) fn has_earlier_calls(&self) -> bool {
        // In this order, since an abandoned write is added here before it leaves there.
        self.writes.are_any_awaited() || lock(&self.entries).has_any_call()
    }

    /// A random number that stands for this process.
    pub(crate) fn process(&self) -> u64 {
        self.random.hash_one(())
    }
}

impl MemoryStore {
    pub(crate) fn new(registry: Arc<Registry>, limits: TaskLimits) -> Self {
        Self { registry, limits }
    }

    /// As [`Store::add`] with [`Room::NotNeeded`], for code that cannot wait.
    pub(crate) fn adopt(&self, work: &Arc<Work>) {
        self.entries().insert(work, Room::NotNeeded);
    }

    /// The work of an equal call that waits at a question with such a key.
    pub(crate) fn find_asking(
        &self,
        intent: &Intent,
        has_answer: impl Fn(&str) -> bool,
    ) -> Option<Box<dyn Tracker>> {
        let call = self.digest(intent);
        let entries = self.entries();
        let mut equals = entries.equal_to(call).iter();
        let work = equals.find(|work| {
            work.mailbox
                .open_requests()
                .keys()
                .any(|key| has_answer(key))
        })?;
        Some(Box::new(LocalTracker::new(Arc::clone(work), self.shared())))
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        lock(&self.registry.entries)
    }

    pub(crate) fn shared(&self) -> Arc<dyn Store> {
        Arc::new(self.clone())
    }

    fn earlier(&self, call: CallDigest, takes: Takes) -> Earlier {
        let mut found = Earlier::None;
        // The lock is held until the work counts as awaited, so that two calls cannot both take it.
        let entries = self.entries();
        for work in entries.equal_to(call) {
            let suits = match work.status() {
                Status::Working => !work.mailbox.is_asking(),
                ended => takes == Takes::ResultsToo && ended.answers_an_equal_call(),
            };
            if suits && work.interest().is_awaited() {
                found = Earlier::Awaited;
            } else if suits {
                let tracker = LocalTracker::waiting(Arc::clone(work), self.shared());
                return Earlier::Unclaimed(Box::new(tracker));
            }
        }
        found
    }
}

impl Store for MemoryStore {
    fn digest(&self, intent: &Intent) -> CallDigest {
        self.registry.writes.digest(intent)
    }

    fn take_over<'a>(
        &'a self,
        intent: &'a Intent,
        takes: Takes,
    ) -> Pending<'a, Result<Earlier, Outage>> {
        Box::pin(ready(Ok(self.earlier(self.digest(intent), takes))))
    }

    fn find(&self, id: &str, owner: String) -> Option<Box<dyn Tracker>> {
        let work = self.entries().get(id).filter(|work| work.owner == owner)?;
        Some(Box::new(LocalTracker::new(work, self.shared())))
    }

    fn spend(&self, state: StateId, lifetime: Duration) -> Pending<'_, Result<bool, Outage>> {
        Box::pin(ready(Ok(lock(&self.registry.spent).spend(state, lifetime))))
    }

    fn add<'a>(
        &'a self,
        work: &'a Arc<Work>,
        room: Room,
    ) -> Pending<'a, Result<Result<(), NoRoom>, Outage>> {
        let mut entries = self.entries();
        if room == Room::Needed
            && let Err(no_room) = entries.check_room(&work.caller, &self.limits)
        {
            return Box::pin(ready(Ok(Err(no_room))));
        }
        entries.insert(work, room);
        entries.trim(&self.limits);
        Box::pin(ready(Ok(Ok(()))))
    }

    /// The registry holds the work itself, so it is never behind.
    fn follow(&self, _: &Arc<Work>) -> JoinSet<Infallible> {
        JoinSet::new()
    }

    fn publish(&self, work: &Arc<Work>) -> Pending<'static, ()> {
        self.entries().offer_to_equal_calls(work);
        Box::pin(ready(()))
    }

    fn end<'a>(&'a self, work: &'a Work, status: Status) -> Pending<'a, ()> {
        let bytes = status.bytes();
        let mut entries = self.entries();
        work.end(status);
        entries.keep_result(work, bytes);
        entries.trim(&self.limits);
        Box::pin(ready(()))
    }

    fn keep<'a>(&'a self, work: &'a Work) -> Pending<'a, ()> {
        Box::pin(async {
            let _ = tokio::time::timeout(self.limits.result_lifetime, work.forgotten.wait()).await;
        })
    }

    fn claim<'a>(&'a self, work: &'a Work) -> Pending<'a, ()> {
        work.note_claimed();
        if work.interest().has_ticket {
            self.entries().claim(work);
        } else {
            self.forget(work);
        }
        Box::pin(ready(()))
    }

    fn forget(&self, work: &Work) {
        self.entries().remove(&work.id);
    }
}
