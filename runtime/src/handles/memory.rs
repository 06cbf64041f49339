//! Handles in the memory of this process.
//!
//! A sweep is scheduled for the earliest expiry: a task that sleeps until then, drops what has
//! expired, and schedules the next. It may be late, or have had no runtime to run on, so each use
//! of the store also drops what has expired.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Duration;

use tokio::runtime;
use tokio::task::AbortHandle;
use tokio::time::Instant;

use super::{Cause, Id, REMEMBERED_REMOVALS, Terms};
use crate::Caller;
use crate::mutex::lock;

/// Each value has a lock of its own, so that a slow update holds up no other handle. It is `None`
/// once the handle has ended.
type Cell<T> = Arc<Mutex<Option<T>>>;

type Expiries = BTreeSet<(Instant, Id)>;

pub(super) struct Memory<T>(Mutex<Table<T>>);

struct Table<T> {
    handles: HashMap<Id, Entry<T>>,
    by_expiry: Expiries,
    /// The same, for each caller who holds any.
    by_holder: HashMap<String, Expiries>,
    /// The latest handles to be removed, with their owners, oldest first.
    removed: VecDeque<(Id, String)>,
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
    /// Who may use it.
    owner: String,
    /// Whose share it counts towards. Anonymous callers are one owner, but many holders.
    holder: String,
    expiry: Instant,
    cell: Cell<T>,
}

impl<T> Default for Memory<T> {
    fn default() -> Self {
        Self(Mutex::new(Table {
            handles: HashMap::new(),
            by_expiry: BTreeSet::new(),
            by_holder: HashMap::new(),
            removed: VecDeque::new(),
            next_sweep: None,
        }))
    }
}

impl<T> Table<T> {
    fn insert(&mut self, id: Id, handle: Entry<T>) {
        self.by_expiry.insert((handle.expiry, id));
        let held = self.by_holder.entry(handle.holder.clone()).or_default();
        held.insert((handle.expiry, id));
        self.handles.insert(id, handle);
    }

    fn take(&mut self, id: Id) -> Option<Entry<T>> {
        let handle = self.handles.remove(&id)?;
        self.by_expiry.remove(&(handle.expiry, id));
        if let Some(held) = self.by_holder.get_mut(&handle.holder) {
            held.remove(&(handle.expiry, id));
            if held.is_empty() {
                self.by_holder.remove(&handle.holder);
            }
        }
        Some(handle)
    }

    fn take_expired(&mut self, now: Instant) -> Vec<Entry<T>> {
        let mut expired = Vec::new();
        while let Some(&(expiry, id)) = self.by_expiry.first()
            && expiry <= now
        {
            self.by_expiry.pop_first();
            expired.extend(self.take(id));
        }
        expired
    }

    /// Moves the expiry of one of this owner's handles, and returns its value's cell.
    fn renew(&mut self, id: Id, owner: &str, expiry: Instant) -> Option<Cell<T>> {
        let handle = self.handles.get_mut(&id)?;
        if handle.owner != owner {
            return None;
        }
        for expiries in [&mut self.by_expiry, self.by_holder.get_mut(&handle.holder)?] {
            expiries.remove(&(handle.expiry, id));
            expiries.insert((expiry, id));
        }
        handle.expiry = expiry;
        Some(Arc::clone(&handle.cell))
    }

    fn why_gone(&self, id: Id, owner: &str) -> Cause {
        let mut removed = self.removed.iter();
        if removed.any(|(removed_id, its_owner)| *removed_id == id && its_owner == owner) {
            Cause::Removed
        } else {
            Cause::Unknown
        }
    }
}

/// How long until there are fewer than `most` of these handles, unless there are already.
fn wait_for_room(expiries: &Expiries, most: usize, now: Instant, terms: Terms) -> Option<Duration> {
    let excess = expiries.len().checked_sub(most)?;
    match expiries.iter().nth(excess) {
        Some(&(expiry, _)) => Some(expiry - now),
        // `most` is zero.
        None => Some(terms.lifetime),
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
        let Some(cell) = table.renew(id, owner, now + terms.lifetime) else {
            return Err(table.why_gone(id, owner));
        };
        self.schedule_sweep(table);
        Ok(cell)
    }

    /// For a handle that ended while a call waited for its cell.
    fn why_gone(&self, id: Id, owner: &str) -> Cause {
        lock(&self.0).why_gone(id, owner)
    }

    pub(super) fn create(
        self: &Arc<Self>,
        id: Id,
        caller: &Caller,
        value: T,
        terms: Terms,
    ) -> Result<Id, Cause> {
        let now = Instant::now();
        let mut table = self.live(now);
        let holder = caller.label();
        let none = Expiries::new();
        let held = table.by_holder.get(&holder).unwrap_or(&none);
        let for_store = wait_for_room(&table.by_expiry, terms.capacity, now, terms);
        let for_share = wait_for_room(held, terms.share_of(caller), now, terms);
        if let Some(until_there_is_room) = for_store.max(for_share) {
            return Err(Cause::Full {
                until_there_is_room,
            });
        }
        let handle = Entry {
            owner: caller.owner(),
            holder,
            expiry: now + terms.lifetime,
            cell: Arc::new(Mutex::new(Some(value))),
        };
        table.insert(id, handle);
        self.schedule_sweep(&mut table);
        Ok(id)
    }

    pub(super) fn get(self: &Arc<Self>, id: Id, owner: &str, terms: Terms) -> Result<T, Cause>
    where
        T: Clone,
    {
        let cell = self.touch(id, owner, terms)?;
        let stored = lock(&cell);
        stored.clone().ok_or_else(|| self.why_gone(id, owner))
    }

    pub(super) fn try_update<R, E>(
        self: &Arc<Self>,
        id: Id,
        owner: &str,
        terms: Terms,
        change: impl FnOnce(&mut T) -> Result<R, E>,
    ) -> Result<Result<R, E>, Cause>
    where
        T: Clone,
    {
        let cell = self.touch(id, owner, terms)?;
        let mut stored = lock(&cell);
        let mut copy = stored.clone().ok_or_else(|| self.why_gone(id, owner))?;
        let outcome = change(&mut copy);
        if outcome.is_ok() {
            *stored = Some(copy);
        }
        Ok(outcome)
    }

    pub(super) fn update<R>(
        self: &Arc<Self>,
        id: Id,
        owner: &str,
        terms: Terms,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R, Cause> {
        let cell = self.touch(id, owner, terms)?;
        let mut stored = lock(&cell);
        let value = stored.as_mut().ok_or_else(|| self.why_gone(id, owner))?;
        match catch_unwind(AssertUnwindSafe(|| change(value))) {
            Ok(outcome) => Ok(outcome),
            Err(panic) => {
                // There is no copy to go back to. Other calls may be waiting for the cell already,
                // so it is emptied as well.
                lock(&self.0).take(id);
                drop(stored.take());
                resume_unwind(panic)
            }
        }
    }

    pub(super) fn remove(self: &Arc<Self>, id: Id, owner: &str, terms: Terms) -> Result<T, Cause> {
        let cell = self.touch(id, owner, terms)?;
        // Held to the end, so that a call which finds the cell empty also finds out why.
        let mut stored = lock(&cell);
        let value = stored.take().ok_or_else(|| self.why_gone(id, owner))?;
        let mut table = lock(&self.0);
        table.take(id);
        if table.removed.len() == REMEMBERED_REMOVALS {
            table.removed.pop_front();
        }
        table.removed.push_back((id, owner.to_owned()));
        Ok(value)
    }
}
