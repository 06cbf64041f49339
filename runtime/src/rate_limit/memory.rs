//! One limit's state in this process, for a bounded number of callers.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher, RandomState};
use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::gcra::{Micros, Quota, micros};
use crate::Caller;
use crate::mutex::lock;

/// About 2 MiB for each limit.
const MOST_CALLERS: usize = 100_000;

/// Each caller's `refilled_at`, by a hash of its identity. A hash has a fixed size, and an id
/// does not.
type Callers = HashMap<u64, Micros, BuildHasherDefault<AlreadyHashed>>;

#[derive(Debug)]
pub(crate) struct MemoryState {
    callers: Mutex<Callers>,
    hasher: RandomState,
    /// Tokio's clock, so that a test with paused time controls the limits too.
    started: Instant,
}

impl Default for MemoryState {
    fn default() -> Self {
        Self {
            callers: Mutex::default(),
            hasher: RandomState::new(),
            started: Instant::now(),
        }
    }
}

impl MemoryState {
    /// Counts one call, or says how long the caller must wait.
    pub(super) fn spend(&self, quota: &Quota, caller: &Caller) -> Result<(), Duration> {
        let caller = self.hasher.hash_one(caller.identity());
        let mut callers = lock(&self.callers);
        let now = micros(self.started.elapsed());
        if let Some(refilled_at) = callers.get_mut(&caller) {
            *refilled_at = quota.bounded(*refilled_at, now);
            *refilled_at = quota.spend(*refilled_at, now)?;
            return Ok(());
        }
        if callers.len() >= MOST_CALLERS {
            forget_the_quieter_half(&mut callers);
        }
        callers.insert(caller, quota.spend(now, now)?);
        Ok(())
    }
}

/// A caller who is forgotten gets all its calls back. Those who are nearest to that anyway are the
/// ones to go, so a flood of new identities cannot free a caller who is over the limit.
fn forget_the_quieter_half(callers: &mut Callers) {
    let mut all: Vec<_> = callers.drain().collect();
    let middle = all.len() / 2;
    let (_, _, busier) = all.select_nth_unstable_by_key(middle, |(_, refilled_at)| *refilled_at);
    callers.extend(busier.iter().copied());
}

/// Passes a key through, since the keys are random hashes already.
#[derive(Default)]
struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn write(&mut self, bytes: &[u8]) {
        for byte in bytes {
            self.0 = self.0.rotate_left(8) ^ u64::from(*byte);
        }
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
