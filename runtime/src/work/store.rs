//! Where work is kept track of, in memory or in Redis.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;

use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::{CallDigest, State, Status, Work};
use crate::failure::{Raised, builtin};

pub(crate) type Pending<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// The store did not answer. The text may hold an address, so it is for the log.
pub(crate) struct Outage(pub(crate) String);

impl From<Outage> for Raised {
    fn from(Outage(cause): Outage) -> Self {
        let failure = builtin::TASK_STORE_UNAVAILABLE.fill(&[]);
        Self { failure, cause }
    }
}

/// The first three methods are for any request. The rest are for the process that runs the work,
/// in the order in which it comes to them.
pub(crate) trait Store: Send + Sync {
    fn digest(&self, call: &[u8]) -> CallDigest;

    /// The id of the oldest work of an equal call that was handed off, and is not released.
    fn handed_off<'a>(
        &'a self,
        call: &'a CallDigest,
    ) -> Pending<'a, Result<Option<String>, Outage>>;

    /// Another owner's work is as absent as work that never was. That may show only when it is
    /// read.
    fn find(&self, id: &str, owner: String) -> Option<Box<dyn Tracker>>;

    /// Takes in work that is about to begin, and says whether there was room.
    fn add<'a>(&'a self, work: &'a Arc<Work>) -> Pending<'a, Result<bool, Outage>>;

    /// Keeps the store up to date, until the Tokio tasks that this returns are dropped. They are
    /// tasks because the function may hold up its own for longer than a lease lasts.
    fn follow(&self, work: &Arc<Work>) -> JoinSet<Infallible>;

    /// Lets an equal call find the work.
    fn hand_off<'a>(&'a self, work: &'a Work) -> Pending<'a, ()>;

    /// Ends the work, and resolves once any request can learn how.
    fn end<'a>(&'a self, work: &'a Work, status: Status) -> Pending<'a, ()>;

    /// Resolves when the ended work need no longer be held in this process.
    fn keep<'a>(&'a self, work: &'a Work) -> Pending<'a, ()>;

    /// Stops the work counting against the limits, and being found by an equal call.
    fn release<'a>(&'a self, work: &'a Work) -> Pending<'a, ()>;

    /// Takes the work out of this process's memory.
    fn forget(&self, work: &Work);
}

/// One request's view of some work, wherever that runs.
pub(crate) trait Tracker: Send + Sync {
    fn id(&self) -> &str;

    /// `None` if the store does not have it.
    fn read(&self) -> Pending<'_, Result<Option<State>, Outage>>;

    /// Resolves when it is worth reading again.
    fn changed(&mut self) -> Pending<'_, ()>;

    fn answer<'a>(&'a self, responses: &'a Map<String, Value>) -> Pending<'a, Result<(), Outage>>;

    fn cancel(&self) -> Pending<'_, Result<(), Outage>>;

    /// From now on the work goes on without its call, and an equal call joins it.
    fn hand_off(&self) -> Pending<'_, ()>;

    /// The result is about to be delivered, so an equal call starts new work.
    fn release(&self) -> Pending<'_, ()>;
}

/// Tracks work that this process runs, whichever store has it.
pub(crate) struct LocalTracker {
    work: Arc<Work>,
    changes: watch::Receiver<State>,
    store: Arc<dyn Store>,
}

impl LocalTracker {
    pub(crate) fn new(work: Arc<Work>, store: Arc<dyn Store>) -> Self {
        Self {
            changes: work.changes(),
            work,
            store,
        }
    }
}

impl Tracker for LocalTracker {
    fn id(&self) -> &str {
        &self.work.id
    }

    fn read(&self) -> Pending<'_, Result<Option<State>, Outage>> {
        Box::pin(async { Ok(Some(self.work.state())) })
    }

    fn changed(&mut self) -> Pending<'_, ()> {
        // This cannot fail, since `work` holds the sender.
        Box::pin(async { drop(self.changes.changed().await) })
    }

    fn answer<'a>(&'a self, responses: &'a Map<String, Value>) -> Pending<'a, Result<(), Outage>> {
        self.work.answer(responses);
        // At once, so that the next to look is not asked again.
        self.work.show_questions();
        Box::pin(async { Ok(()) })
    }

    fn cancel(&self) -> Pending<'_, Result<(), Outage>> {
        self.work.cancelled.set();
        Box::pin(async { Ok(()) })
    }

    fn hand_off(&self) -> Pending<'_, ()> {
        self.work.handed_off.set();
        self.store.hand_off(&self.work)
    }

    fn release(&self) -> Pending<'_, ()> {
        self.work.released.set();
        self.store.release(&self.work)
    }
}
