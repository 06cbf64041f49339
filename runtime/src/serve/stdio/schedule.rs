//! The client's requests that we have yet to answer: those that run, and those that wait their
//! turn.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::time::Duration;

use rmcp::model::{ClientRequest, JsonRpcRequest, ProtocolVersion, RequestId};
use tokio::task::AbortHandle;
use tokio::time::Instant;

use crate::limits::ServingLimits;
use crate::serve::intake::{PlainCall, Weight};

#[allow(clippy::large_enum_variant, reason = "few requests ever wait")]
pub(super) enum Request {
    /// It goes directly to the dispatch, under this revision.
    Direct(PlainCall, ProtocolVersion),
    ForRmcp(JsonRpcRequest<ClientRequest>),
}

impl Request {
    pub(super) fn id(&self) -> &RequestId {
        match self {
            Self::Direct(call, _) => &call.id,
            Self::ForRmcp(request) => &request.id,
        }
    }

    pub(super) fn is(&self, test: impl FnOnce(&ClientRequest) -> bool) -> bool {
        match self {
            Self::Direct(..) => false,
            Self::ForRmcp(request) => test(&request.request),
        }
    }
}

struct Waiting {
    request: Request,
    weight: Weight,
    since: Instant,
}

struct Running {
    bytes: usize,
    /// That of a direct call.
    task: Option<AbortHandle>,
}

/// Any further ones count as calls, so that there is a bound on them too.
const MOST_SUBSCRIPTIONS: usize = 64;

pub(super) struct Schedule {
    limits: ServingLimits,
    running: HashMap<RequestId, Running>,
    /// Those of them that are subscriptions. They never end, so no other request may wait for them.
    subscriptions: HashSet<RequestId>,
    bytes_in_work: usize,
    queue: VecDeque<Waiting>,
    waiting_bytes: usize,
    /// Since when the queue has been full and has not moved.
    stalled_since: Option<Instant>,
    /// No wait counts as having begun before this. It is `None` while waits are not timed.
    timed_since: Option<Instant>,
}

/// A request with this id is running already. rmcp would answer only one of the two.
pub(super) struct IdInUse;

impl Schedule {
    pub(super) fn new(limits: ServingLimits) -> Self {
        Self {
            limits,
            running: HashMap::new(),
            subscriptions: HashSet::new(),
            bytes_in_work: 0,
            queue: VecDeque::new(),
            waiting_bytes: 0,
            stalled_since: None,
            timed_since: None,
        }
    }

    pub(super) fn running(&self) -> usize {
        self.running.len()
    }

    pub(super) fn has_waiting(&self) -> bool {
        !self.queue.is_empty()
    }

    pub(super) fn queue_is_full(&self) -> bool {
        self.waiting_bytes > self.limits.waiting_bytes
    }

    /// A request that is over the limit by itself runs alone.
    pub(super) fn has_room_for(&self, weight: Weight) -> bool {
        let bytes = self.bytes_in_work.saturating_add(weight.in_work);
        let calls = self.running.len() - self.subscriptions.len();
        calls == 0 || (calls < self.limits.running_requests && bytes <= self.limits.running_bytes)
    }

    /// Counts the request as running, and gives the place for its Tokio task.
    pub(super) fn start(
        &mut self,
        request: &Request,
        weight: Weight,
    ) -> Result<&mut Option<AbortHandle>, IdInUse> {
        let Entry::Vacant(entry) = self.running.entry(request.id().clone()) else {
            return Err(IdInUse);
        };
        self.bytes_in_work += weight.in_work;
        if request.is(|it| matches!(it, ClientRequest::SubscriptionsListenRequest(_)))
            && self.subscriptions.len() < MOST_SUBSCRIPTIONS
        {
            self.subscriptions.insert(request.id().clone());
        }
        let bytes = weight.in_work;
        Ok(&mut entry.insert(Running { bytes, task: None }).task)
    }

    pub(super) fn finish(&mut self, id: &RequestId) -> Option<AbortHandle> {
        let Running { bytes, task } = self.running.remove(id)?;
        self.bytes_in_work -= bytes;
        if !self.subscriptions.is_empty() {
            self.subscriptions.remove(id);
        }
        task
    }

    /// A cancelled request gets no answer, whether it has started or not.
    pub(super) fn cancel(&mut self, id: &RequestId) {
        if let Some(task) = self.finish(id) {
            task.abort();
        }
        if let Some(index) = self.queue.iter().position(|it| it.request.id() == id) {
            self.remove(index);
        }
    }

    pub(super) fn enqueue(&mut self, request: Request, weight: Weight) {
        self.waiting_bytes += weight.waiting;
        self.queue.push_back(Waiting {
            request,
            weight,
            since: Instant::now(),
        });
    }

    /// The request that has waited longest, if there is room for it.
    pub(super) fn dequeue(&mut self) -> Option<(Request, Weight)> {
        if !self.has_room_for(self.queue.front()?.weight) {
            return None;
        }
        self.remove(0)
    }

    /// The request that has waited longest, if its time is up and there is still no room for it.
    pub(super) fn take_overdue(&mut self) -> Option<Request> {
        self.timed_since.get_or_insert_with(Instant::now);
        if !self.time_left()?.is_zero() || self.has_room_for(self.queue.front()?.weight) {
            return None;
        }
        self.remove(0).map(|(request, _)| request)
    }

    /// Each wait starts again at the next [`take_overdue`](Self::take_overdue).
    pub(super) fn stop_the_clock(&mut self) {
        self.timed_since = None;
    }

    /// Resolves when the time of the request that has waited longest is up.
    pub(super) fn next_overdue(&self) -> impl Future<Output = ()> + use<> {
        let time_left = self.time_left();
        async move {
            match time_left {
                Some(time_left) => tokio::time::sleep(time_left).await,
                None => std::future::pending().await,
            }
        }
    }

    fn time_left(&self) -> Option<Duration> {
        let since = self.queue.front()?.since.max(self.timed_since?);
        Some(self.limits.queue_timeout.saturating_sub(since.elapsed()))
    }

    fn remove(&mut self, index: usize) -> Option<(Request, Weight)> {
        let Waiting {
            request, weight, ..
        } = self.queue.remove(index)?;
        self.waiting_bytes -= weight.waiting;
        self.stalled_since = None;
        Some((request, weight))
    }

    /// How much longer a full queue gets to move. The time runs from the first call of this since
    /// it last moved.
    pub(super) fn time_to_move(&mut self) -> Duration {
        let since = self.stalled_since.get_or_insert_with(Instant::now);
        self.limits.stall_timeout.saturating_sub(since.elapsed())
    }
}

/// rmcp cancels its own requests when it stops.
impl Drop for Schedule {
    fn drop(&mut self) {
        for task in self.running.values().flat_map(|running| &running.task) {
            task.abort();
        }
    }
}
