//! Handles in the memory of this process.
//!
//! A sweep is scheduled for the earliest expiry: a task that sleeps until then, drops what has
//! expired, and schedules the next. It may be late, or have had no runtime to run on, so each use
//! of the store also drops what has expired.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

use tokio::runtime;
use tokio::task::AbortHandle;
use tokio::time::Instant;

use super::{Cause, Id, Terms};
use crate::mutex::lock;

/// Each value has a lock of its own, so that a slow update holds up no other handle. It is `None`
/// once removed.
type Cell<T> = Arc<Mutex<Option<T>>>;

pub(super) struct Memory<T>(Mutex<Table<T>>);

struct Table<T> {
    handles: HashMap<Id, Entry<T>>,
    by_expiry: BTreeSet<(Instant, Id)>,
    next_sweep: Option<Sweep>,
}

/// A sweep that is scheduled. Dropping this cancels it.
struct Sweep {
    at: Instant,
    task: AbortHandle,
}

impl Sweep {
    /// `None` outside a runtime.
    fn spawn<T: Send + 'static>(memory: Weak<Memory<T>>, at: Instant) -> Option<Self> {
        let task = runtime::Handle::try_current().ok()?.spawn(async move {
            tokio::time::sleep_until(at).await;
            if let Some(memory) = memory.upgrade() {
                memory.sweep();
            }
        });
        Some(Self {
            at,
            task: task.abort_handle(),
        })
    }
}

impl Drop for Sweep {
    fn drop(&mut self) {
        self.task.abort();
    }
}

struct Entry<T> {
    owner: String,
    expiry: Instant,
    cell: Cell<T>,
}

impl<T> Default for Memory<T> {
    fn default() -> Self {
        Self(Mutex::new(Table {
            handles: HashMap::new(),
            by_expiry: BTreeSet::new(),
            next_sweep: None,
        }))
    }
}

impl<T> Table<T> {
    fn take_expired(&mut self, now: Instant) -> Vec<Entry<T>> {
        let mut expired = Vec::new();
        while let Some(&(expiry, id)) = self.by_expiry.first()
            && expiry <= now
        {
            self.by_expiry.pop_first();
            if let Some(handle) = self.handles.remove(&id) {
                expired.push(handle);
            }
        }
        expired
    }
}

impl<T: Send + 'static> Memory<T> {
    /// Sees to it that a sweep comes no later than the earliest expiry.
    fn schedule_sweep(self: &Arc<Self>, table: &mut Table<T>) {
        let Some(&(expiry, _)) = table.by_expiry.first() else {
            return;
        };
        // A task is finished before its time if its runtime has shut down.
        let is_scheduled = table
            .next_sweep
            .as_ref()
            .is_some_and(|sweep| sweep.at <= expiry && !sweep.task.is_finished());
        if !is_scheduled {
            table.next_sweep = Sweep::spawn(Arc::downgrade(self), expiry);
        }
    }

    fn sweep(self: &Arc<Self>) {
        let mut table = lock(&self.0);
        let expired = table.take_expired(Instant::now());
        table.next_sweep = None;
        self.schedule_sweep(&mut table);
        // The values go last, so that one whose `Drop` is slow or panics stops no call and no later
        // sweep.
        drop(table);
        drop(expired);
    }

    /// Locks the table, and removes the handles that have expired.
    fn live(&self, now: Instant) -> MutexGuard<'_, Table<T>> {
        let mut table = lock(&self.0);
        drop(table.take_expired(now));
        table
    }

    /// Finds a handle, and renews its lifetime.
    fn touch(self: &Arc<Self>, id: Id, owner: &str, terms: Terms) -> Result<Cell<T>, Cause> {
        let now = Instant::now();
        let table = &mut *self.live(now);
        let handle = table
            .handles
            .get_mut(&id)
            .filter(|handle| handle.owner == owner)
            .ok_or(Cause::Unknown)?;
        table.by_expiry.remove(&(handle.expiry, id));
        handle.expiry = now + terms.lifetime;
        table.by_expiry.insert((handle.expiry, id));
        let cell = Arc::clone(&handle.cell);
        self.schedule_sweep(table);
        Ok(cell)
    }

    pub(super) fn create(
        self: &Arc<Self>,
        id: Id,
        owner: String,
        value: T,
        terms: Terms,
    ) -> Result<Id, Cause> {
        let now = Instant::now();
        let mut table = self.live(now);
        if table.handles.len() >= terms.capacity {
            let first_expiry = match table.by_expiry.first() {
                Some(&(expiry, _)) => expiry - now,
                None => terms.lifetime,
            };
            return Err(Cause::Full { first_expiry });
        }
        let expiry = now + terms.lifetime;
        table.by_expiry.insert((expiry, id));
        table.handles.insert(
            id,
            Entry {
                owner,
                expiry,
                cell: Arc::new(Mutex::new(Some(value))),
            },
        );
        self.schedule_sweep(&mut table);
        Ok(id)
    }

    pub(super) fn get(self: &Arc<Self>, id: Id, owner: &str, terms: Terms) -> Result<T, Cause>
    where
        T: Clone,
    {
        self.update(id, owner, terms, |value| value.clone())
    }

    pub(super) fn update<R>(
        self: &Arc<Self>,
        id: Id,
        owner: &str,
        terms: Terms,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R, Cause> {
        let cell = self.touch(id, owner, terms)?;
        let mut value = lock(&cell);
        value.as_mut().map(change).ok_or(Cause::Unknown)
    }

    pub(super) fn remove(self: &Arc<Self>, id: Id, owner: &str, terms: Terms) -> Result<T, Cause> {
        let cell = self.touch(id, owner, terms)?;
        let value = lock(&cell).take();
        let mut table = lock(&self.0);
        if let Some(handle) = table.handles.remove(&id) {
            table.by_expiry.remove(&(handle.expiry, id));
        }
        value.ok_or(Cause::Unknown)
    }
}
