//! The generic cell rate algorithm. `gcra.lua` is the same for Redis, and a test holds the two
//! equal.
//!
//! Each caller has one number, `refilled_at`: the time at which it will have all its calls back.
//! A call moves that time on by one interval, and is refused if that would put it more than a
//! full burst ahead of now.
//!
//! At 2 calls a minute, the interval is 30 s and the burst is 60 s. Two calls at 0 s move
//! `refilled_at` to 60 s. A third would move it to 90 s, which is 30 s too far, so it must wait 30
//! s.

use std::time::Duration;

use super::Rate;

const LONGEST_PERIOD: Duration = Duration::from_secs(366 * 24 * 60 * 60);

/// A time or a span of time. Microseconds are the finest that Redis tells.
pub(super) type Micros = u64;

/// A [`Rate`] that can be kept, in the algorithm's terms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quota {
    pub(crate) rate: Rate,
    /// How long it takes to earn one call back.
    pub(super) interval: Micros,
    /// How long it takes to earn them all back.
    pub(super) burst: Micros,
}

impl Quota {
    /// The error is a problem for `build()` to report.
    pub(crate) fn new(rate: Rate) -> Result<Self, String> {
        if rate.calls == 0 || rate.period.is_zero() || rate.period > LONGEST_PERIOD {
            return Err(format!(
                "a rate limit of {rate} cannot be kept: allow one call or more, in a period of up \
                 to a year"
            ));
        }
        let interval = micros(rate.period / rate.calls).max(1);
        Ok(Self {
            rate,
            interval,
            burst: interval * Micros::from(rate.calls),
        })
    }

    /// A `refilled_at` from a stricter limit may be further ahead than this one ever puts it. It
    /// then counts as no calls left, so that loosening a limit takes effect at once.
    pub(super) fn bounded(&self, refilled_at: Micros, now: Micros) -> Micros {
        refilled_at.min(now + self.burst)
    }

    /// The caller's new `refilled_at` after one more call, or how long it must wait to make one.
    pub(super) fn spend(&self, refilled_at: Micros, now: Micros) -> Result<Micros, Duration> {
        let refilled_at = refilled_at.max(now) + self.interval;
        let ahead = refilled_at - now;
        if ahead > self.burst {
            return Err(Duration::from_micros(ahead - self.burst));
        }
        Ok(refilled_at)
    }
}

pub(super) fn micros(duration: Duration) -> Micros {
    duration.as_secs() * 1_000_000 + Micros::from(duration.subsec_micros())
}
