//! How many times in a row each caller has had the same failure for the same call.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tokio::time::Instant;

use crate::mutex::lock;
use crate::work::KnownCaller;

/// The failure that makes a run this long is the first to be told so.
const LOOP_LENGTH: u32 = 3;
const WINDOW: Duration = Duration::from_secs(120);
/// Callers are spread over this many locks, since every success must end its caller's run.
const SHARDS: usize = 32;
/// All the runs together then take a megabyte or two.
const RUNS_PER_SHARD: usize = 448;

#[derive(Default)]
pub(super) struct Repeats {
    /// Only digests are kept, since arguments may be large or secret.
    hasher: RandomState,
    shards: [Shard; SHARDS],
}

#[derive(Default)]
struct Shard {
    /// Spares most good calls the lock.
    has_runs: AtomicBool,
    by_caller: Mutex<HashMap<u64, Run>>,
}

/// A caller's latest failures, all equal.
struct Run {
    digest: u64,
    length: u32,
    first: Instant,
    latest: Instant,
}

impl Repeats {
    /// Counts a failure, and gives the length of its run if that is a loop. `failure` is all that
    /// must be equal.
    pub(super) fn count(&self, caller: &KnownCaller, failure: impl Hash) -> Option<u32> {
        let (digest, now) = (self.hasher.hash_one(failure), Instant::now());
        let (key, shard) = self.shard_of(caller);
        let mut runs = lock(&shard.by_caller);
        if let Some(run) = runs.get_mut(&key)
            && run.digest == digest
            && now - run.latest <= WINDOW
        {
            if run.length < LOOP_LENGTH && now - run.first > WINDOW {
                // The first is too old to count, and this one takes its place.
                run.first = run.latest;
            } else {
                run.length = run.length.saturating_add(1);
            }
            run.latest = now;
            return Some(run.length).filter(|length| *length >= LOOP_LENGTH);
        }
        if runs.len() >= RUNS_PER_SHARD && !runs.contains_key(&key) {
            let oldest = runs.iter().min_by_key(|(_, run)| run.latest);
            let oldest = *oldest?.0;
            runs.remove(&oldest);
        }
        let run = Run {
            digest,
            length: 1,
            first: now,
            latest: now,
        };
        runs.insert(key, run);
        shard.has_runs.store(true, Relaxed);
        None
    }

    /// Ends the caller's run, if they have one.
    pub(super) fn reset(&self, caller: &KnownCaller) {
        let (key, shard) = self.shard_of(caller);
        if shard.has_runs.load(Relaxed) {
            let mut runs = lock(&shard.by_caller);
            runs.remove(&key);
            shard.has_runs.store(!runs.is_empty(), Relaxed);
        }
    }

    fn shard_of(&self, caller: &KnownCaller) -> (u64, &Shard) {
        let key = self.hasher.hash_one(caller);
        (key, &self.shards[key as usize % SHARDS])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_callers_take_bounded_memory_and_a_recent_one_is_kept() {
        let repeats = Repeats::default();
        for n in 0..20_000_u32 {
            repeats.count(&KnownCaller::Id(&n.to_string()), "gone");
            if n % 1000 == 0 {
                let length = Some(n / 1000 + 1).filter(|length| *length >= 3);
                assert_eq!(repeats.count(&KnownCaller::Local, "gone"), length);
            }
        }
        for shard in &repeats.shards {
            assert_eq!(lock(&shard.by_caller).len(), RUNS_PER_SHARD);
        }
    }
}
