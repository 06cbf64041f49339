//! All that a request may learn of some work.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::budget::reply_bytes;
use crate::context::Progress;
use crate::reply::{Method, Outgoing, TaskFacts};
use crate::{InputRequired, Reply, Task, TaskStatus};

const POLL_INTERVAL_MS: u64 = 1000;

/// Redis stores it as JSON, so its fields are frozen, and a new one needs a default.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct State {
    /// Those that its caller had, on which the result may depend. Whoever asks after the work
    /// needs them all.
    pub(crate) scopes: Vec<String>,
    pub(super) created: Timestamp,
    pub(super) updated: Timestamp,
    pub(crate) progress: Option<Progress>,
    /// The requests that wait for the user's answer, by key.
    pub(crate) questions: Map<String, Value>,
    /// When it began if it is a write, to compare with its caller's latest write.
    #[serde(default)]
    pub(crate) began: Option<SystemTime>,
    /// How long `wait_for_result` waits for it.
    #[serde(default)]
    pub(crate) hand_off_after: Option<Duration>,
    #[serde(skip)]
    pub(crate) status: Status,
    /// How long ago the work began, when this was read.
    #[serde(skip)]
    pub(crate) age: Duration,
    /// Its caller has begun a later write, as far as Redis has heard.
    #[serde(skip)]
    pub(crate) has_later_write: bool,
    /// It has no ticket and its result was delivered. Redis keeps it a moment longer, for other
    /// calls that were waiting.
    #[serde(skip)]
    pub(crate) is_used_up: bool,
}

#[derive(Clone, Default)]
pub(crate) enum Status {
    #[default]
    Working,
    Ended(Arc<Outcome>),
    /// Its process stopped first, or its result could not be kept. The reply says so.
    Lost(Arc<Reply>),
    /// Its function was dropped, or never began.
    Cancelled,
}

#[derive(Clone)]
pub(crate) struct Outcome {
    pub(crate) outgoing: Outgoing,
    /// The function stopped short or asked to be called again, so an equal call runs it anew.
    pub(crate) is_incomplete: bool,
}

impl Status {
    /// For work that is over. Work that is lost may have taken effect, and the caller must be told.
    pub(crate) fn answers_an_equal_call(&self) -> bool {
        match self {
            Self::Ended(outcome) => !outcome.is_incomplete,
            Self::Lost(_) => true,
            Self::Working | Self::Cancelled => false,
        }
    }

    /// Roughly the memory of its result.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Self::Ended(outcome) => reply_bytes(&outcome.outgoing.reply),
            _ => 0,
        }
    }
}

impl State {
    pub(super) fn new(scopes: Vec<String>, created: Timestamp) -> Self {
        Self {
            scopes,
            created,
            updated: created,
            progress: None,
            questions: Map::new(),
            began: None,
            hand_off_after: None,
            status: Status::Working,
            age: Duration::ZERO,
            has_later_write: false,
            is_used_up: false,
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
            Status::Ended(outcome) => ended(Arc::unwrap_or_clone(outcome).outgoing.reply),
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
