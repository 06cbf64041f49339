//! A task of the extension `io.modelcontextprotocol/tasks`.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{InputRequired, InvalidResponse, ProtocolError, Reply, invalid};

/// Work that goes on after its call, as `tools/call` or `tasks/get` shows it.
///
/// The manual has more under [Long calls](crate::manual::writes#long-calls).
///
/// ```
/// use serde_json::json;
/// use toolfix::{Reply, TaskStatus};
///
/// let response = json!({ "jsonrpc": "2.0", "id": 2, "result": {
///     "taskId": "7f3a", "status": "completed", "ttlMs": 60000,
///     "createdAt": "2026-03-05T09:30:00Z", "lastUpdatedAt": "2026-03-05T09:32:10Z",
///     "result": { "content": [{ "type": "text", "text": "Exported." }] },
/// } });
/// let Reply::Task(task) = Reply::from_response(&response)? else { panic!("it is a task") };
/// assert_eq!(task.status(), TaskStatus::Completed);
/// assert_eq!(task.reply().and_then(Reply::for_model).as_deref(), Some("Exported."));
/// # Ok::<(), toolfix::InvalidResponse>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub(crate) facts: Box<TaskFacts>,
    pub(crate) reply: Option<Box<Reply>>,
    pub(crate) answers: Method,
}

/// The request that a task is the answer to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    Call,
    GetTask,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TaskFacts {
    pub(crate) task_id: String,
    pub(crate) status: TaskStatus,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) status_message: Option<String>,
    pub(crate) created_at: String,
    pub(crate) last_updated_at: String,
    pub(crate) ttl_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) poll_interval_ms: Option<u64>,
}

/// The state that a [`Task`] is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TaskStatus {
    /// It is running.
    Working,
    /// It waits for the answers to its questions, by `tasks/update`.
    InputRequired,
    /// It has a result, which may be a failure for the model.
    Completed,
    /// It ended in a JSON-RPC error.
    Failed,
    /// It was stopped, and has no result.
    Cancelled,
}

impl Task {
    /// The id to send with `tasks/get`, `tasks/update` and `tasks/cancel`.
    pub fn id(&self) -> &str {
        &self.facts.task_id
    }

    /// The state that it is in.
    pub fn status(&self) -> TaskStatus {
        self.facts.status
    }

    /// Its progress, in the server's own words.
    pub fn status_message(&self) -> Option<&str> {
        self.facts.status_message.as_deref()
    }

    /// How long to wait before asking again.
    pub fn poll_interval(&self) -> Option<Duration> {
        self.facts.poll_interval_ms.map(Duration::from_millis)
    }

    /// Its result, its error or its questions. Only the answer to `tasks/get` is bound to have
    /// them.
    pub fn reply(&self) -> Option<&Reply> {
        self.reply.as_deref()
    }

    /// Its result or its error.
    pub(super) fn into_ending(self) -> Option<Reply> {
        match *self.reply? {
            Reply::InputRequired(_) => None,
            ending => Some(ending),
        }
    }

    pub(super) fn read(result: &Value, answers: Method) -> Result<Self, InvalidResponse> {
        let Ok(facts) = TaskFacts::deserialize(result) else {
            return invalid("its task lacks an id, a known status or its times");
        };
        let reply = match facts.status {
            TaskStatus::Completed if result["result"].is_object() => {
                Some(Reply::from_complete(&result["result"])?)
            }
            TaskStatus::Failed => ProtocolError::read(&result["error"]).map(Reply::ProtocolError),
            TaskStatus::InputRequired if result["inputRequests"].is_object() => {
                Some(Reply::InputRequired(InputRequired::read(result)?))
            }
            _ => None,
        };
        let has_ended = matches!(facts.status, TaskStatus::Completed | TaskStatus::Failed);
        if answers == Method::GetTask && has_ended && reply.is_none() {
            return invalid("its task has ended, but has no result or error");
        }
        Ok(Self {
            facts: Box::new(facts),
            reply: reply.map(Box::new),
            answers,
        })
    }

    pub(crate) fn to_result(&self) -> Value {
        let mut result = json!(self.facts);
        result["resultType"] = match self.answers {
            Method::Call => "task".into(),
            Method::GetTask => "complete".into(),
        };
        match self.reply() {
            None => {}
            Some(Reply::InputRequired(input)) => result["inputRequests"] = json!(input.requests),
            Some(ending) => {
                let (key, value) = ending.to_member();
                result[key] = value;
            }
        }
        result
    }
}
