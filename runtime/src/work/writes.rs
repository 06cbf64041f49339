//! The little that a process notes of ordinary writes, in case one of them is abandoned.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use tokio::sync::Notify;

use super::{CallDigest, Intent, KnownCaller};
use crate::mutex::lock;

/// The latest write is remembered for at least this many callers, and for at most twice as many.
const CALLERS: usize = 32 << 10;

#[derive(Default)]
pub(crate) struct Writes {
    /// Two secret keys, for 128 bits that no caller can make collide.
    hashers: [RandomState; 2],
    latest: Mutex<Latest>,
    awaited: Arc<Mutex<HashMap<CallDigest, EqualCalls>>>,
}

/// When each caller last began a write.
#[derive(Default)]
struct Latest {
    recent: HashMap<u64, SystemTime>,
    older: HashMap<u64, SystemTime>,
}

#[derive(Default)]
struct EqualCalls {
    count: usize,
    one_has_left: Arc<Notify>,
}

/// A write that runs within its call, until this is dropped.
pub(crate) struct Awaited {
    all: Arc<Mutex<HashMap<CallDigest, EqualCalls>>>,
    call: CallDigest,
}

impl Writes {
    pub(crate) fn digest(&self, intent: &Intent) -> CallDigest {
        let [high, low] = self
            .hashers
            .each_ref()
            .map(|it| it.hash_one(&intent.compared));
        CallDigest(u128::from(high) << 64 | u128::from(low))
    }

    /// Notes that the caller begins a write, and gives its time, which is later than their last.
    pub(crate) fn begin(&self, caller: &KnownCaller) -> SystemTime {
        let key = self.hashers[0].hash_one(caller);
        let now = SystemTime::now();
        let latest = &mut *lock(&self.latest);
        if let Some(last) = latest.recent.get_mut(&key) {
            // Windows counts in steps of 100 nanoseconds.
            *last = now.max(*last + Duration::from_micros(1));
            return *last;
        }
        if latest.recent.len() >= CALLERS {
            latest.older = std::mem::take(&mut latest.recent);
        }
        latest.recent.insert(key, now);
        now
    }

    pub(crate) fn latest(&self, caller: &KnownCaller) -> Option<SystemTime> {
        let key = self.hashers[0].hash_one(caller);
        let latest = lock(&self.latest);
        latest.recent.get(&key).or(latest.older.get(&key)).copied()
    }

    pub(crate) fn await_in_call(&self, call: CallDigest) -> Awaited {
        lock(&self.awaited).entry(call).or_default().count += 1;
        Awaited {
            all: Arc::clone(&self.awaited),
            call,
        }
    }

    pub(crate) fn are_any_awaited(&self) -> bool {
        !lock(&self.awaited).is_empty()
    }

    /// Resolves when an equal call ends or lets go of its work, or at once if none is running.
    pub(crate) async fn equal_call_leaves(&self, call: CallDigest) {
        let left = {
            let awaited = lock(&self.awaited);
            let Some(equal) = awaited.get(&call) else {
                return;
            };
            Arc::clone(&equal.one_has_left).notified_owned()
        };
        left.await;
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        let mut all = lock(&self.all);
        let Some(equal) = all.get_mut(&self.call) else {
            return;
        };
        equal.one_has_left.notify_waiters();
        equal.count -= 1;
        if equal.count == 0 {
            all.remove(&self.call);
        }
    }
}
