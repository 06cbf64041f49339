//! Where work is kept track of, in memory or in Redis.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::{CallDigest, Intent, State, Status, Work};
use crate::context::elicitation::StateId;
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

/// Whether new work is held to the limits on tasks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Room {
    Needed,
    /// It runs on whatever the store says, so it is better kept track of.
    NotNeeded,
}

/// The store is at a limit.
pub(crate) struct NoRoom {
    /// How long it will stay so, if nothing is collected.
    pub(crate) wait: Duration,
}

impl NoRoom {
    /// Nobody knows when running work will end.
    pub(crate) const WHILE_WORK_RUNS: Self = Self {
        wait: Duration::from_secs(10),
    };
}

impl From<NoRoom> for Raised {
    fn from(NoRoom { wait }: NoRoom) -> Self {
        builtin::TOO_MANY_TASKS.fill(&[]).retry_after(wait).into()
    }
}

/// Which unclaimed work a call takes over.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Takes {
    RunningWork,
    ResultsToo,
}

/// What a store has of calls that equal a new one.
pub(crate) enum Earlier {
    /// The new call now waits for this, so that no other takes it over.
    Unclaimed(Box<dyn Tracker>),
    /// There is only work that another call waits for.
    Awaited,
    None,
}

/// The first four methods are for any request. The rest are for the process that runs the work, in
/// the order in which it comes to them.
pub(crate) trait Store: Send + Sync {
    fn digest(&self, intent: &Intent) -> CallDigest;

    /// Finds the oldest unclaimed work of an equal call that does not wait at a question.
    fn take_over<'a>(
        &'a self,
        intent: &'a Intent,
        takes: Takes,
    ) -> Pending<'a, Result<Earlier, Outage>>;

    /// Another owner's work is as absent as work that never was. That may show only when it is
    /// read.
    fn find(&self, id: &str, owner: String) -> Option<Box<dyn Tracker>>;

    /// Says whether this is the first use of a sealed state.
    fn spend(&self, state: StateId, lifetime: Duration) -> Pending<'_, Result<bool, Outage>>;

    fn add<'a>(
        &'a self,
        work: &'a Arc<Work>,
        room: Room,
    ) -> Pending<'a, Result<Result<(), NoRoom>, Outage>>;

    /// Keeps the store up to date, until the Tokio tasks that this returns are dropped. They are
    /// tasks because the function may hold up its own for longer than a lease lasts.
    fn follow(&self, work: &Arc<Work>) -> JoinSet<Infallible>;

    /// Brings the store up to date now. It does so even if the future is dropped.
    fn publish(&self, work: &Arc<Work>) -> Pending<'static, ()>;

    /// Ends the work, and resolves once any request can learn how.
    fn end<'a>(&'a self, work: &'a Work, status: Status) -> Pending<'a, ()>;

    /// Resolves when the ended work need no longer be held in this process.
    fn keep<'a>(&'a self, work: &'a Work) -> Pending<'a, ()>;

    /// As [`Tracker::claim`].
    fn claim<'a>(&'a self, work: &'a Work) -> Pending<'a, ()>;

    /// Takes the work out of this process's memory.
    fn forget(&self, work: &Work);
}

/// One request's view of some work, wherever that runs. Dropping it ends the request's wait.
pub(crate) trait Tracker: Send + Sync {
    fn id(&self) -> &str;

    /// Whether this process would know of the work's end with no help from Redis.
    fn is_local(&self) -> bool;

    /// While a call waits for work, no equal call takes that over.
    fn set_waiting(&mut self, is_waiting: bool);

    /// `None` if the store does not have it.
    fn read(&self) -> Pending<'_, Result<Option<State>, Outage>>;

    /// Resolves when it is worth reading again.
    fn changed(&mut self) -> Pending<'_, ()>;

    /// A response to a question that is not open is ignored.
    fn answer<'a>(&'a self, responses: &'a Map<String, Value>) -> Pending<'a, Result<(), Outage>>;

    fn cancel(&self) -> Pending<'_, Result<(), Outage>>;

    /// The call was cancelled. So is the work, unless it has a ticket or another call waits for it.
    fn abandon(&mut self);

    /// The call ends with the work's ticket.
    fn hand_off(&mut self) -> Pending<'_, ()>;

    /// The call ends with the work's questions, which any replica must be able to take answers to.
    fn end_round(&mut self) -> Pending<'_, ()>;

    /// The result is delivered. From now on it counts against no limit, no equal call gets it, and
    /// it is kept only for whoever has its ticket.
    fn claim(&self) -> Pending<'_, ()>;
}

/// Tracks work that this process runs, whichever store has it.
pub(crate) struct LocalTracker {
    work: Arc<Work>,
    changes: watch::Receiver<State>,
    store: Arc<dyn Store>,
    is_waiting: bool,
}

impl LocalTracker {
    pub(crate) fn new(work: Arc<Work>, store: Arc<dyn Store>) -> Self {
        Self {
            changes: work.changes(),
            work,
            store,
            is_waiting: false,
        }
    }

    /// The work counts as awaited before the store has heard of it.
    pub(crate) fn waiting(work: Arc<Work>, store: Arc<dyn Store>) -> Self {
        let mut tracker = Self::new(work, store);
        tracker.count(true);
        tracker
    }

    fn count(&mut self, is_waiting: bool) {
        let was_waiting = std::mem::replace(&mut self.is_waiting, is_waiting);
        self.work.interest.send_modify(|it| {
            it.waiters = it.waiters + usize::from(is_waiting) - usize::from(was_waiting);
        });
    }
}

impl Tracker for LocalTracker {
    fn id(&self) -> &str {
        &self.work.id
    }

    fn is_local(&self) -> bool {
        true
    }

    fn set_waiting(&mut self, is_waiting: bool) {
        if is_waiting != self.is_waiting {
            self.count(is_waiting);
            drop(self.store.publish(&self.work));
        }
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
        Box::pin(async { Ok(()) })
    }

    fn cancel(&self) -> Pending<'_, Result<(), Outage>> {
        self.work.cancel();
        drop(self.store.publish(&self.work));
        Box::pin(async { Ok(()) })
    }

    fn abandon(&mut self) {
        self.count(false);
        let interest = self.work.interest();
        if !interest.has_ticket && !interest.is_awaited() {
            self.work.cancel();
        }
        drop(self.store.publish(&self.work));
    }

    fn hand_off(&mut self) -> Pending<'_, ()> {
        self.work.interest.send_modify(|it| it.has_ticket = true);
        self.end_round()
    }

    fn end_round(&mut self) -> Pending<'_, ()> {
        self.count(false);
        self.store.publish(&self.work)
    }

    fn claim(&self) -> Pending<'_, ()> {
        self.store.claim(&self.work)
    }
}

impl Drop for LocalTracker {
    fn drop(&mut self) {
        self.set_waiting(false);
    }
}
