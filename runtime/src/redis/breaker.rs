//! A circuit breaker, which remembers that Redis is down so that calls need not each find out.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use crate::mutex::lock;

const PAUSE_BETWEEN_PROBES: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Breaker {
    /// Present while Redis is down.
    next_probe: Mutex<Option<Instant>>,
}

impl Breaker {
    pub(crate) fn is_up(&self) -> bool {
        lock(&self.next_probe).is_none()
    }

    /// Says whether Redis was down until now.
    pub(crate) fn mark_up(&self) -> bool {
        lock(&self.next_probe).take().is_some()
    }

    /// Says whether Redis was up until now.
    pub(crate) fn mark_down(&self) -> bool {
        let next_probe = Instant::now() + PAUSE_BETWEEN_PROBES;
        lock(&self.next_probe).replace(next_probe).is_none()
    }

    /// Whether it is time to try Redis again. If so, no one else is told to until this probe has
    /// had `timeout` to finish, so a probe that never reports back holds up nothing for good.
    pub(crate) fn claim_probe(&self, timeout: Duration) -> bool {
        let now = Instant::now();
        match &mut *lock(&self.next_probe) {
            Some(next_probe) if *next_probe <= now => {
                *next_probe = now + timeout + PAUSE_BETWEEN_PROBES;
                true
            }
            _ => false,
        }
    }
}
