//! All that a request may learn of some work.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::timestamp::Timestamp;
use crate::context::Progress;
use crate::reply::{Method, TaskFacts};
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
    Ended(Arc<Reply>),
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
        let (status, reply) = match self.status {
            Status::Working if self.questions.is_empty() => (TaskStatus::Working, None),
            Status::Working => {
                let input = InputRequired {
                    requests: self.questions,
                    state: None,
                };
                (TaskStatus::InputRequired, Some(Reply::InputRequired(input)))
            }
            Status::Ended(reply) | Status::Lost(reply) => match Arc::unwrap_or_clone(reply) {
                error @ Reply::ProtocolError(_) => (TaskStatus::Failed, Some(error)),
                result => (TaskStatus::Completed, Some(result)),
            },
            Status::Cancelled => (TaskStatus::Cancelled, None),
        };
        if let Some(Reply::ProtocolError(error)) = &reply {
            status_message = Some(error.message().to_owned());
        }
        let facts = TaskFacts {
            task_id: id.to_owned(),
            status,
            status_message,
            created_at: self.created.to_string(),
            last_updated_at: self.updated.to_string(),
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
