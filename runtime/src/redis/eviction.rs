//! The warning that Redis may drop handles to make room.

use std::sync::atomic::Ordering;

use super::{Redis, RequestError};
use crate::log;

impl Redis {
    /// Asks the server once. It reads `INFO`, since managed services often refuse `CONFIG`.
    pub(crate) async fn warn_if_it_evicts(&self) {
        if self.has_asked_policy.swap(true, Ordering::Relaxed) {
            return;
        }
        let info = self.send(self.deadline(), |mut connection| async move {
            let mut command = redis::cmd("INFO");
            command.arg("memory").query_async(&mut connection).await
        });
        let info: String = match info.await {
            Ok(info) => info,
            Err(RequestError::Refused(_)) => return,
            Err(RequestError::NotSent(_) | RequestError::Unanswered(_)) => {
                self.has_asked_policy.store(false, Ordering::Relaxed);
                return;
            }
        };
        if let Some(policy) = evicting_policy(&info) {
            let headline = "Redis may evict live handles: set its maxmemory-policy to noeviction";
            log::warn(headline, Some(&format!("it is {policy}")), || {
                tracing::warn!(target: "toolfix", policy, "{headline}");
            });
        }
    }
}

/// Every handle has an expiry, so the `volatile-` policies evict them just as the `allkeys-` ones
/// do.
fn evicting_policy(info: &str) -> Option<&str> {
    let field = |name| info.lines().find_map(|line| line.strip_prefix(name));
    let policy = field("maxmemory_policy:")?;
    let is_unlimited = field("maxmemory:") == Some("0");
    if policy == "noeviction" || is_unlimited {
        return None;
    }
    Some(policy)
}
