//! Running the steps of `steps.lua`, and reading what they give.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use redis::{FromRedisValue, Script, ScriptInvocation};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::runtime::Handle;
use tokio::time::{Instant, sleep};

use crate::limits::TaskLimits;
use crate::work::store::Pending;
use crate::work::{NoRoom, Outage, Outcome, State, Status};
use crate::{Redis, Reply};

/// The longest that a replica goes without looking at a record. It bounds how late an answer or a
/// result is seen.
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

pub(super) type Step = ScriptInvocation<'static>;

#[derive(Clone)]
pub(super) struct Steps {
    pub(super) redis: Redis,
    pub(super) limits: TaskLimits,
}

/// What every step is told of the limits. Times are in milliseconds.
#[derive(Serialize)]
struct Settings {
    lease: u64,
    grace: u64,
    result_lifetime: u64,
    running_wait: u64,
    most: usize,
    most_per_caller: usize,
    most_bytes: usize,
    most_bytes_per_caller: usize,
}

/// Lua counts in doubles, and writes a larger number in a form that Redis refuses.
pub(super) fn milliseconds(duration: Duration) -> u64 {
    const MOST: u64 = 1 << 40;
    u64::try_from(duration.as_millis()).map_or(MOST, |milliseconds| milliseconds.min(MOST))
}

impl Steps {
    pub(super) fn step(&self, name: &str, id: &str) -> Step {
        static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("steps.lua")));

        let settings = Settings {
            lease: milliseconds(self.limits.lease),
            grace: milliseconds(self.grace()),
            result_lifetime: milliseconds(self.limits.result_lifetime),
            running_wait: milliseconds(NoRoom::WHILE_WORK_RUNS.wait),
            most: self.limits.in_all,
            most_per_caller: self.limits.per_caller,
            most_bytes: self.limits.result_bytes,
            most_bytes_per_caller: self.limits.result_bytes_per_caller(),
        };
        // The 1 is the format's version. Every later release must read these keys.
        let mut step = SCRIPT.arg(self.redis.key("tasks:1"));
        step.arg(name).arg(id).arg(json!(settings).to_string());
        step
    }

    pub(super) async fn run<T: FromRedisValue>(&self, step: &Step) -> Result<T, Outage> {
        let answer = self.redis.repeatable(step).await;
        answer.map_err(|error| Outage(error.to_string()))
    }

    pub(super) fn pause(&self) -> Duration {
        LONGEST_PAUSE.min(self.limits.lease / 20)
    }

    /// The time that a replica gets to show that it is alive, which is a few pauses.
    pub(super) fn grace(&self) -> Duration {
        (6 * LONGEST_PAUSE).min(self.limits.lease / 5)
    }

    /// Runs a step in the background, again and again while Redis is down. The future is the wait
    /// for its first try.
    pub(super) fn insist(
        &self,
        step: impl Fn(&Self) -> Step + Send + 'static,
    ) -> Pending<'static, ()> {
        let steps = self.clone();
        let (tried, first_try) = tokio::sync::oneshot::channel::<()>();
        let insisting = async move {
            let (since, mut tried) = (Instant::now(), Some(tried));
            loop {
                let step = step(&steps);
                let outcome = steps.run::<()>(&step).await;
                drop(tried.take());
                if outcome.is_ok() || since.elapsed() >= steps.limits.result_lifetime {
                    return;
                }
                sleep(steps.pause()).await;
            }
        };
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(insisting);
        }
        Box::pin(async { drop(first_try.await) })
    }
}

/// A record as the script gives it.
pub(super) struct Stored {
    pub(super) status: String,
    state: String,
    reply: String,
    age: Duration,
    flags: Vec<String>,
    pub(super) answers: Map<String, Value>,
}

pub(super) type StoredRow = (
    String,
    String,
    String,
    u64,
    Vec<String>,
    HashMap<String, String>,
);

impl From<StoredRow> for Stored {
    fn from((status, state, reply, age, flags, answers): StoredRow) -> Self {
        let parse =
            |(key, json): (String, String)| (key, serde_json::from_str(&json).unwrap_or_default());
        Self {
            status,
            state,
            reply,
            age: Duration::from_millis(age),
            flags,
            answers: answers.into_iter().map(parse).collect(),
        }
    }
}

impl Stored {
    pub(super) fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|set| set == flag)
    }

    /// `None` if something else has written to the record.
    pub(super) fn into_state(self) -> Option<State> {
        let reply = || {
            let response = serde_json::from_str(&self.reply).ok()?;
            Reply::from_response(&response).ok()
        };
        let mut state: State = serde_json::from_str(&self.state).ok()?;
        state.age = self.age;
        state.has_later_write = self.has("later_write");
        state.is_used_up = self.has("released") && !self.has("ticket");
        state.status = match self.status.as_str() {
            "working" => Status::Working,
            "ended" => Status::Ended(Arc::new(Outcome {
                outgoing: reply()?.into(),
                is_incomplete: self.has("incomplete"),
            })),
            "lost" => Status::Lost(Arc::new(reply()?)),
            "cancelled" => Status::Cancelled,
            _ => return None,
        };
        // The replica that runs the work may not have seen these answers yet.
        state
            .questions
            .retain(|key, _| !self.answers.contains_key(key));
        Some(state)
    }
}
