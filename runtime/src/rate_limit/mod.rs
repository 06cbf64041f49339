//! How often each caller may call.
//!
//! The algorithm is GCRA, in [`gcra`]. Its state is one number for each caller, which is kept in
//! [`memory`] or, for replicas to share, in Redis.

mod gcra;
mod memory;
mod rate;
#[cfg(feature = "redis")]
mod redis;

use std::time::Duration;

pub(crate) use self::gcra::Quota;
pub(crate) use self::memory::MemoryState;
pub use self::rate::Rate;
use crate::Caller;
use crate::failure::{Raised, builtin};

/// Where a toolset counts its calls.
#[derive(Clone, Debug, Default)]
pub(crate) enum RateStore {
    #[default]
    Memory,
    #[cfg(feature = "redis")]
    Redis(crate::Redis),
}

/// One limit: a tool's own, or that of the whole toolset.
#[derive(Clone, Copy)]
pub(crate) struct RateLimit<'a> {
    /// The tool's name, or [`RateLimit::WHOLE_TOOLSET`].
    #[cfg_attr(not(feature = "redis"), expect(dead_code, reason = "a key in Redis"))]
    pub(crate) name: &'a str,
    pub(crate) quota: &'a Quota,
    pub(crate) in_memory: &'a MemoryState,
}

impl RateLimit<'_> {
    /// No tool can have this name.
    pub(crate) const WHOLE_TOOLSET: &'static str = "*";
}

/// Why a call may not go ahead.
pub(crate) enum NotAllowed {
    OverLimit {
        rate: Rate,
        wait: Duration,
    },
    #[cfg(feature = "redis")]
    Outage(crate::redis::RequestError),
}

impl RateStore {
    /// Whether an outage of the store fails a call.
    pub(crate) fn can_fail(&self) -> bool {
        match self {
            Self::Memory => false,
            #[cfg(feature = "redis")]
            Self::Redis(redis) => redis.rate_breaker().is_none(),
        }
    }

    /// Counts one call against the limit, if there is room for it.
    pub(crate) async fn spend(
        &self,
        limit: RateLimit<'_>,
        caller: &Caller,
    ) -> Result<(), NotAllowed> {
        let wait = match self {
            Self::Memory => limit.in_memory.spend(limit.quota, caller).err(),
            // Boxed, so that a call which needs no Redis does not carry this future.
            #[cfg(feature = "redis")]
            Self::Redis(redis) => Box::pin(self::redis::spend(redis, limit, caller))
                .await
                .map_err(NotAllowed::Outage)?,
        };
        let rate = limit.quota.rate;
        match wait {
            None => Ok(()),
            Some(wait) => Err(NotAllowed::OverLimit { rate, wait }),
        }
    }
}

impl From<NotAllowed> for Raised {
    fn from(refusal: NotAllowed) -> Self {
        match refusal {
            NotAllowed::OverLimit { rate, wait } => {
                (builtin::RATE_LIMITED.fill_with(rate).retry_after(wait)).into()
            }
            #[cfg(feature = "redis")]
            NotAllowed::Outage(outage) => Self {
                failure: builtin::RATE_STORE_UNAVAILABLE.fill(&[]),
                cause: outage.to_string(),
            },
        }
    }
}
