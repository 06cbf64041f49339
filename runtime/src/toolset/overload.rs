//! The answer to a request that has waited too long for its turn, or has no room to wait.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::telemetry::not_served;
use crate::ProtocolError;
use crate::mutex::lock;

/// How long the refusals of an overloaded server share one incident.
const OVERLOAD_INCIDENT: Duration = Duration::from_secs(10);

/// Gives that answer. A line in the log for each would add to the load.
#[derive(Default)]
pub(crate) struct Overload {
    /// When the latest incident began, and its answer.
    latest: Mutex<Option<(Instant, ProtocolError)>>,
}

impl Overload {
    pub(crate) const CODE: &str = "overloaded";

    pub(crate) fn refusal(&self) -> ProtocolError {
        let mut latest = lock(&self.latest);
        if let Some((began, answer)) = &*latest
            && began.elapsed() < OVERLOAD_INCIDENT
        {
            return answer.clone();
        }
        let message = "Too many requests are waiting; nothing was done. Send this one again later";
        let answer = not_served(Self::CODE, message);
        *latest = Some((Instant::now(), answer.clone()));
        answer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn refusals_share_an_incident_until_it_is_old() {
        let overload = Overload::default();
        let first = overload.refusal();
        tokio::time::advance(OVERLOAD_INCIDENT / 2).await;
        assert_eq!(overload.refusal(), first);
        tokio::time::advance(OVERLOAD_INCIDENT / 2).await;
        assert_ne!(overload.refusal(), first);
    }
}
