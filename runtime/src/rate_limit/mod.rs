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

    /// Counts one call in this process, if there is room for it.
    pub(crate) fn spend_in_memory(self, caller: &Caller) -> Result<(), Raised> {
        let spent = self.in_memory.spend(self.quota, caller);
        spent.map_err(|wait| self.refusal(wait))
    }

    fn refusal(self, wait: Duration) -> Raised {
        let failure = builtin::RATE_LIMITED.fill_with(self.quota.rate);
        failure.retry_after(wait).into()
    }
}
