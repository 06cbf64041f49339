//! Where a toolset counts its calls and keeps track of its work.

use std::sync::Arc;

use crate::Caller;
use crate::failure::Raised;
use crate::limits::TaskLimits;
use crate::rate_limit::RateLimit;
use crate::work::{MemoryStore, Registry, Store};

#[derive(Clone, Default)]
pub(super) enum Storage {
    #[default]
    Memory,
    #[cfg(feature = "redis")]
    Redis(crate::Redis),
}

impl Storage {
    /// Counts one call against the limit, if there is room for it.
    pub(super) async fn spend(&self, limit: RateLimit<'_>, caller: &Caller) -> Result<(), Raised> {
        match self {
            Self::Memory => limit.spend_in_memory(caller),
            // Boxed, so that a call which needs no Redis does not carry this future.
            #[cfg(feature = "redis")]
            Self::Redis(redis) => Box::pin(limit.spend_in_redis(redis, caller)).await,
        }
    }

    pub(super) fn work_store(
        &self,
        in_memory: &Arc<Registry>,
        limits: TaskLimits,
    ) -> Arc<dyn Store> {
        match self {
            Self::Memory => Arc::new(MemoryStore::new(Arc::clone(in_memory), limits)),
            #[cfg(feature = "redis")]
            Self::Redis(redis) => Arc::new(crate::work::RedisStore::new(redis.clone(), limits)),
        }
    }

    /// Whether an outage fails a call that has to be counted.
    pub(super) fn can_fail_rate_limits(&self) -> bool {
        match self {
            Self::Memory => false,
            #[cfg(feature = "redis")]
            Self::Redis(redis) => redis.rate_breaker().is_none(),
        }
    }

    pub(super) fn is_in_memory(&self) -> bool {
        matches!(self, Self::Memory)
    }
}
