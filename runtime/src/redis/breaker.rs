//! A circuit breaker, which remembers that Redis is down so that calls need not each find out.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use tokio::time::Instant;

use crate::mutex::lock;

const PAUSE_BETWEEN_PROBES: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Breaker(Mutex<Health>);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Health {
    #[default]
    Up,
    Down {
        next_probe: Instant,
    },
}

impl Breaker {
    pub(crate) fn is_up(&self) -> bool {
        *self.health() == Health::Up
    }

    /// Returns the health before.
    pub(crate) fn mark_up(&self) -> Health {
        std::mem::replace(&mut *self.health(), Health::Up)
    }

    /// Returns the health before.
    pub(crate) fn mark_down(&self) -> Health {
        let next_probe = Instant::now() + PAUSE_BETWEEN_PROBES;
        std::mem::replace(&mut *self.health(), Health::Down { next_probe })
    }

    /// Whether it is time to try Redis again. If so, no one else is told to until this probe has had
    /// `timeout` to finish, so a probe that never reports back holds up nothing for good.
    pub(crate) fn claim_probe(&self, timeout: Duration) -> bool {
        let now = Instant::now();
        match &mut *self.health() {
            Health::Down { next_probe } if *next_probe <= now => {
                *next_probe = now + timeout + PAUSE_BETWEEN_PROBES;
                true
            }
            _ => false,
        }
    }

    fn health(&self) -> MutexGuard<'_, Health> {
        lock(&self.0)
    }
}
