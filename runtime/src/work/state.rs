//! All that a request may learn of some work.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::context::Progress;
use crate::reply::{Method, Outgoing, TaskFacts};
use crate::{InputRequired, Reply, Task, TaskStatus};

const POLL_INTERVAL_MS: u64 = 1000;

/// Redis stores it as JSON, so its fields are frozen.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct State {
    /// The scopes of the tool, which whoever asks after the work must still have.
    pub(crate) scopes: Vec<String>,
    pub(super) created: Timestamp,
    pub(super) updated: Timestamp,
    pub(crate) progress: Option<Progress>,
    /// The requests that wait for the user's answer, by key.
    pub(crate) questions: Map<String, Value>,
    #[serde(skip)]
    pub(crate) status: Status,
    /// How long ago the work began, when this was read.
    #[serde(skip)]
    pub(crate) age: Duration,
}

#[derive(Clone, Default)]
pub(crate) enum Status {
    #[default]
    Working,
    Ended(Arc<Outgoing>),
    /// The process that ran it stopped first. The reply says so.
    Lost(Arc<Reply>),
    Cancelled,
}

impl State {
    pub(super) fn new(scopes: Vec<String>, created: Timestamp) -> Self {
        Self {
            scopes,
            created,
            updated: created,
            progress: None,
            questions: Map::new(),
            status: Status::Working,
            age: Duration::ZERO,
        }
    }

    /// `result_lifetime` is how long it is kept once it has ended.
    pub(crate) fn into_task(self, id: &str, result_lifetime: Duration, answers: Method) -> Task {
        let kept_for = self.updated.since(self.created) + result_lifetime;
        let mut ttl_ms = u64::try_from(kept_for.as_millis()).ok();
        let mut status_message = None;
        if let Status::Working = self.status {
            // Running work is never dropped.
            ttl_ms = None;
            status_message = self.progress.as_ref().map(ToString::to_string);
        }
        let ended = |reply| match reply {
            Reply::ProtocolError(_) => (TaskStatus::Failed, Some(reply)),
            _ => (TaskStatus::Completed, Some(reply)),
        };
        let (status, reply) = match self.status {
            Status::Working if self.questions.is_empty() => (TaskStatus::Working, None),
            Status::Working => {
                let input = InputRequired {
                    requests: self.questions,
                    state: None,
                };
                (TaskStatus::InputRequired, Some(Reply::InputRequired(input)))
            }
            Status::Ended(outgoing) => ended(Arc::unwrap_or_clone(outgoing).reply),
            Status::Lost(reply) => ended(Arc::unwrap_or_clone(reply)),
            Status::Cancelled => (TaskStatus::Cancelled, None),
        };
        if let Some(Reply::ProtocolError(error)) = &reply {
            status_message = Some(error.message().to_owned());
        }
        let facts = TaskFacts {
            task_id: id.to_owned(),
            status,
            status_message,
            created_at: self.created.to_rfc3339(),
            last_updated_at: self.updated.to_rfc3339(),
            ttl_ms,
            poll_interval_ms: Some(POLL_INTERVAL_MS),
        };
        Task {
            facts: Box::new(facts),
            reply: reply.map(Box::new),
            answers,
        }
    }
}

/// Milliseconds since 1970 began.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Timestamp(u64);

impl Timestamp {
    pub(super) fn now() -> Self {
        let since_1970 = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        Self(u64::try_from(since_1970.as_millis()).unwrap_or(u64::MAX))
    }

    fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0))
    }

    fn to_rfc3339(self) -> String {
        // The format ends with the year 9999, and a record in Redis might hold any number.
        const LAST: u64 = 253_402_300_799_999;
        let time = UNIX_EPOCH + Duration::from_millis(self.0.min(LAST));
        humantime::format_rfc3339_millis(time).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::Timestamp;

    #[test]
    fn any_time_is_written_in_utc_to_the_millisecond() {
        for (milliseconds, expected) in [
            (0, "1970-01-01T00:00:00.000Z"),
            (951_868_799_999, "2000-02-29T23:59:59.999Z"),
            (1_798_761_599_001, "2026-12-31T23:59:59.001Z"),
            (1_798_761_600_000, "2027-01-01T00:00:00.000Z"),
            (4_107_542_400_000, "2100-03-01T00:00:00.000Z"),
            (253_402_300_799_000, "9999-12-31T23:59:59.000Z"),
            (u64::MAX, "9999-12-31T23:59:59.999Z"),
        ] {
            assert_eq!(Timestamp(milliseconds).to_rfc3339(), expected);
        }
    }
}
