//! The records in memory, and what they take of the limits.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use tokio::time::Instant;

use crate::limits::TaskLimits;
use crate::work::{CallDigest, NoRoom, Room, Status, Work};

/// Roughly the memory of a record with no result.
const RECORD_BYTES: usize = 2 << 10;

#[derive(Default)]
pub(super) struct Entries {
    by_id: HashMap<String, Entry>,
    /// What an equal call may take over, oldest first.
    by_call: HashMap<CallDigest, Vec<Arc<Work>>>,
    /// Of the work that is running or unclaimed.
    by_caller: HashMap<String, Share>,
    places: usize,
    /// Of all results, claimed or not.
    bytes: usize,
    /// The ids, in the order of claiming.
    claimed: BTreeMap<u64, String>,
    claims: u64,
}

struct Entry {
    work: Arc<Work>,
    room: Room,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    Running,
    Unclaimed { bytes: usize, ended: Instant },
    Claimed { bytes: usize, number: u64 },
}

#[derive(Default)]
struct Share {
    places: usize,
    bytes: usize,
    /// The size and the id of each unclaimed result.
    results: BTreeSet<(usize, String)>,
}

impl Entries {
    pub(super) fn get(&self, id: &str) -> Option<Arc<Work>> {
        Some(Arc::clone(&self.by_id.get(id)?.work))
    }

    pub(super) fn equal_to(&self, call: CallDigest) -> &[Arc<Work>] {
        self.by_call.get(&call).map_or(&[], Vec::as_slice)
    }

    pub(super) fn has_any_call(&self) -> bool {
        !self.by_call.is_empty()
    }

    pub(super) fn check_room(&self, caller: &str, limits: &TaskLimits) -> Result<(), NoRoom> {
        let (places, bytes) =
            (self.by_caller.get(caller)).map_or((0, 0), |it| (it.places, it.bytes));
        let is_own_limit = places >= limits.per_caller || bytes >= limits.result_bytes_per_caller();
        if !is_own_limit && self.places < limits.in_all {
            return Ok(());
        }
        let in_the_way = |entry: &&Entry| !is_own_limit || entry.work.caller == caller;
        let waits = self
            .by_id
            .values()
            .filter(in_the_way)
            .filter_map(|entry| match entry.stage {
                Stage::Running => Some(NoRoom::WHILE_WORK_RUNS.wait),
                Stage::Unclaimed { ended, .. } => {
                    Some(limits.result_lifetime.saturating_sub(ended.elapsed()))
                }
                Stage::Claimed { .. } => None,
            });
        Err(waits
            .min()
            .map_or(NoRoom::WHILE_WORK_RUNS, |wait| NoRoom { wait }))
    }

    pub(super) fn insert(&mut self, work: &Arc<Work>, room: Room) {
        self.put(Entry {
            work: Arc::clone(work),
            room,
            stage: Stage::Running,
        });
        self.offer_to_equal_calls(work);
    }

    /// A task's client waits for it by polling, until it cancels.
    pub(super) fn offer_to_equal_calls(&mut self, work: &Arc<Work>) {
        let interest = work.interest();
        if let Some(call) = work.call
            && (!work.is_task || interest.is_cancelled)
            && !interest.is_claimed
            && self.by_id.contains_key(&work.id)
        {
            let equals = self.by_call.entry(call).or_default();
            if !equals.iter().any(|other| Arc::ptr_eq(other, work)) {
                equals.push(Arc::clone(work));
            }
        }
    }

    pub(super) fn keep_result(&mut self, work: &Work, bytes: usize) {
        if let Some(mut entry) = self.take(&work.id) {
            entry.stage = Stage::Unclaimed {
                bytes: RECORD_BYTES + bytes,
                ended: Instant::now(),
            };
            self.put(entry);
        }
    }

    pub(super) fn claim(&mut self, work: &Work) {
        self.withdraw_from_equal_calls(work);
        let Some(mut entry) = self.take(&work.id) else {
            return;
        };
        if let Stage::Unclaimed { bytes, .. } = entry.stage {
            self.claims += 1;
            let number = self.claims;
            entry.stage = Stage::Claimed { bytes, number };
        }
        self.put(entry);
    }

    pub(super) fn remove(&mut self, id: &str) {
        if let Some(entry) = self.take(id) {
            self.discard(&entry.work);
        }
    }

    /// Claimed results give way first. After that, the caller who has most pays for it.
    pub(super) fn trim(&mut self, limits: &TaskLimits) {
        while (self.places + self.claimed.len() > limits.in_all || self.bytes > limits.result_bytes)
            && let Some(oldest) = self.claimed.values().next().cloned()
        {
            self.remove(&oldest);
        }
        while self.bytes > limits.result_bytes
            && let Some(largest) = self.largest_of_the_heaviest()
            && let Some(mut entry) = self.take(&largest)
        {
            if let (Status::Ended(_), Stage::Unclaimed { bytes, .. }) =
                (entry.work.status(), &mut entry.stage)
            {
                entry.work.lose_result();
                *bytes = RECORD_BYTES;
                self.put(entry);
            } else {
                self.discard(&entry.work);
            }
        }
    }

    /// `None` also if a call is about to take that result away, which will make room too.
    fn largest_of_the_heaviest(&self) -> Option<String> {
        let heaviest = self.by_caller.values().max_by_key(|share| share.bytes)?;
        let (_, id) = heaviest.results.last()?;
        let is_awaited = self.by_id.get(id)?.work.interest().is_awaited();
        (!is_awaited).then(|| id.clone())
    }

    /// Adds an entry, and counts it.
    fn put(&mut self, entry: Entry) {
        let Work { id, caller, .. } = &*entry.work;
        if let Stage::Claimed { bytes, number } = entry.stage {
            self.bytes += bytes;
            self.claimed.insert(number, id.clone());
        } else {
            let share = self.by_caller.entry(caller.clone()).or_default();
            if entry.room == Room::Needed {
                self.places += 1;
                share.places += 1;
            }
            if let Stage::Unclaimed { bytes, .. } = entry.stage {
                self.bytes += bytes;
                share.bytes += bytes;
                share.results.insert((bytes, id.clone()));
            }
        }
        self.by_id.insert(id.clone(), entry);
    }

    /// Undoes [`put`](Self::put).
    fn take(&mut self, id: &str) -> Option<Entry> {
        let (id, entry) = self.by_id.remove_entry(id)?;
        if let Stage::Claimed { bytes, number } = entry.stage {
            self.bytes -= bytes;
            self.claimed.remove(&number);
        } else if let Some(share) = self.by_caller.get_mut(&entry.work.caller) {
            if entry.room == Room::Needed {
                self.places -= 1;
                share.places -= 1;
            }
            if let Stage::Unclaimed { bytes, .. } = entry.stage {
                self.bytes -= bytes;
                share.bytes -= bytes;
                share.results.remove(&(bytes, id));
            }
            if share.places == 0 && share.results.is_empty() {
                self.by_caller.remove(&entry.work.caller);
            }
        }
        Some(entry)
    }

    /// For work whose entry has been taken for good.
    fn discard(&mut self, work: &Work) {
        self.withdraw_from_equal_calls(work);
        work.forgotten.set();
    }

    fn withdraw_from_equal_calls(&mut self, work: &Work) {
        if let Some(call) = &work.call
            && let Some(equals) = self.by_call.get_mut(call)
        {
            equals.retain(|other| !std::ptr::eq(&**other, work));
            if equals.is_empty() {
                self.by_call.remove(call);
            }
        }
    }
}
