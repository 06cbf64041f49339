//! A transport's own `-32603`, for a request that it cannot complete.

use std::sync::Mutex;
use std::time::Duration;

use rmcp::ErrorData;
use tokio::time::Instant;

use crate::mutex::lock;
use crate::rmcp3::error_data;
use crate::toolset::not_served;

/// How long the refusals of an overloaded server share one incident.
const OVERLOAD_INCIDENT: Duration = Duration::from_secs(10);

/// Logs an incident, and gives the answer that has its id.
pub(super) fn unserved(code: &str, message: &str) -> ErrorData {
    error_data(not_served(code, message))
}

/// Answers the requests for which there is no room to wait. A line in the log for each would add to
/// the load.
#[derive(Default)]
pub(super) struct Overload {
    /// When the latest incident began, and its answer.
    latest: Mutex<Option<(Instant, ErrorData)>>,
}

impl Overload {
    pub(super) fn refusal(&self) -> ErrorData {
        let mut latest = lock(&self.latest);
        if let Some((began, answer)) = &*latest
            && began.elapsed() < OVERLOAD_INCIDENT
        {
            return answer.clone();
        }
        let message = "Too many requests are waiting; nothing was done. Send this one again later";
        let answer = unserved("overloaded", message);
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
        assert_ne!(overload.refusal().data, first.data);
    }
}
