//! Records of work in Redis, through which any replica answers for it. `redis.lua` has their layout.
//!
//! The replica that runs the work holds a *lease* on its record, and renews it each time that it saves. If a reader
//! finds that the lease has run out, the work is lost. Nothing ever starts it again but a new call.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use redis::{FromRedisValue, Script, ScriptInvocation};
use serde::Serialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use tokio::time::{Instant, sleep, timeout};

use super::state::Timestamp;
use super::{CallDigest, Claim, Outage, State, Status, Work};
use crate::limits::TaskLimits;
use crate::{Redis, Reply};

/// The longest that a replica goes without looking at a record. It bounds how late an answer or a result is seen.
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(crate) struct Records {
    redis: Redis,
    limits: TaskLimits,
}

/// What the script reads of a record that it writes. Times are in milliseconds.
#[derive(Serialize)]
struct Head<'a> {
    owner: &'a str,
    caller: &'a str,
    /// It is empty for a task.
    call: &'a str,
    status: &'static str,
    age: u64,
    hand_off_in: u64,
    lease: u64,
    result_lifetime: u64,
    most: usize,
    most_per_caller: usize,
}

/// A record as the script gives it.
struct Stored {
    status: String,
    state: String,
    reply: String,
    age: Duration,
    is_cancelled: bool,
    answers: Map<String, Value>,
}

type StoredRow = (String, String, String, u64, bool, HashMap<String, String>);

impl From<StoredRow> for Stored {
    fn from((status, state, reply, age, is_cancelled, answers): StoredRow) -> Self {
        let parse =
            |(key, json): (String, String)| (key, serde_json::from_str(&json).unwrap_or_default());
        Self {
            status,
            state,
            reply,
            age: Duration::from_millis(age),
            is_cancelled,
            answers: answers.into_iter().map(parse).collect(),
        }
    }
}

impl Stored {
    /// `None` if something else has written to the record.
    fn into_state(self) -> Option<State> {
        let reply = || {
            let response = serde_json::from_str(&self.reply).ok()?;
            Reply::from_response(&response).ok().map(Arc::new)
        };
        let mut state: State = serde_json::from_str(&self.state).ok()?;
        state.age = self.age;
        state.status = match self.status.as_str() {
            "working" => Status::Working,
            "ended" => Status::Ended(reply()?),
            "lost" => Status::Lost(reply()?),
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

pub(super) fn digest(call: &[u8]) -> String {
    let bytes = Sha256::digest(call);
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Lua counts in doubles, and writes a larger number in a form that Redis refuses.
fn milliseconds(duration: Duration) -> u64 {
    const MOST: u64 = 1 << 40;
    u64::try_from(duration.as_millis()).map_or(MOST, |milliseconds| milliseconds.min(MOST))
}

fn to_text(reply: &Reply) -> String {
    reply.to_response(0).to_string()
}

impl Records {
    pub(super) fn new(redis: Redis, limits: TaskLimits) -> Self {
        Self { redis, limits }
    }

    fn step(&self, name: &str, id: &str) -> ScriptInvocation<'static> {
        static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("redis.lua")));

        // The 1 is the format's version. Every later release must read these keys.
        let mut step = SCRIPT.arg(self.redis.key("tasks:1"));
        step.arg(name).arg(id);
        step
    }

    async fn run<T: FromRedisValue>(&self, step: &ScriptInvocation<'_>) -> Result<T, Outage> {
        let answer = self.redis.repeatable(step).await;
        answer.map_err(|error| Outage(error.to_string()))
    }

    fn pause(&self) -> Duration {
        LONGEST_PAUSE.min(self.limits.lease / 10)
    }

    /// The step `add` or `save`.
    fn writing(&self, name: &str, work: &Work, state: &State) -> ScriptInvocation<'static> {
        let (call, hand_off_in) = match &work.claim {
            Claim::ById => ("", Duration::ZERO),
            Claim::ByCall { call, .. } if work.handed_off.is_set() => (&*call.0, Duration::ZERO),
            Claim::ByCall { call, hand_off_in } => {
                (&*call.0, hand_off_in.saturating_sub(state.age))
            }
        };
        let (status, reply) = match &state.status {
            Status::Working => ("working", String::new()),
            Status::Ended(reply) => ("ended", to_text(reply)),
            Status::Lost(_) => ("lost", String::new()),
            Status::Cancelled => ("cancelled", String::new()),
        };
        let head = Head {
            owner: &work.owner,
            caller: &work.caller,
            call,
            status,
            age: milliseconds(state.age),
            hand_off_in: milliseconds(hand_off_in),
            lease: milliseconds(self.limits.lease),
            result_lifetime: milliseconds(self.limits.result_lifetime),
            most: self.limits.in_all,
            most_per_caller: self.limits.per_caller,
        };
        let mut step = self.step(name, &work.id);
        step.arg(json!(head).to_string())
            .arg(json!(state).to_string())
            .arg(to_text(&work.if_lost))
            .arg(reply);
        step
    }

    /// Says whether there was room.
    pub(super) async fn add(&self, work: &Work) -> Result<bool, Outage> {
        let mut unconfirmed = Unconfirmed(Some(self.record_of(work)));
        let had_room = self.run(&self.writing("add", work, &work.state())).await?;
        unconfirmed.0 = None;
        Ok(had_room)
    }

    async fn save(&self, work: &Work, state: &State) -> Result<Stored, Outage> {
        let row: StoredRow = self.run(&self.writing("save", work, state)).await?;
        Ok(row.into())
    }

    pub(super) async fn handed_off(&self, call: &CallDigest) -> Result<Option<String>, Outage> {
        self.run(&self.step("find", &call.0)).await
    }

    /// The record knows from the start when the hand-off is due, so this matters only if it comes early.
    pub(super) async fn hand_off(&self, work: &Work) {
        self.insist(self.step("hand_off", &work.id)).await;
    }

    /// Runs a step that its call cannot wait for. If Redis is down, it is tried again in the background.
    async fn insist(&self, step: ScriptInvocation<'static>) {
        let records = self.clone();
        let (tried, first_try) = tokio::sync::oneshot::channel::<()>();
        tokio::spawn(async move {
            let mut outcome = records.run::<()>(&step).await;
            drop(tried);
            let since = Instant::now();
            while outcome.is_err() && since.elapsed() < records.limits.result_lifetime {
                sleep(records.pause()).await;
                outcome = records.run(&step).await;
            }
        });
        let _ = first_try.await;
    }

    /// Saves the state, renews the lease, and takes in what other replicas have sent.
    pub(super) async fn follow(&self, work: &Work) -> Infallible {
        let mut changes = work.changes();
        loop {
            // The first part of the pause is always taken, so that brisk progress cannot flood Redis.
            sleep(self.pause() / 10).await;
            let _ = timeout(self.pause(), changes.changed()).await;
            let Ok(stored) = self.save(work, &work.state()).await else {
                continue;
            };
            work.answer(&stored.answers);
            // If the others have given this work up, the caller may be starting it again.
            if stored.status == "lost" {
                work.end(Status::Lost(Arc::clone(&work.if_lost)));
                work.cancelled.set();
            } else if stored.is_cancelled {
                work.cancelled.set();
            }
        }
    }

    /// Redis is told first, since a call in this process releases the record as soon as it has the result.
    pub(super) async fn end(&self, work: &Work, status: Status) {
        let state = State {
            status: status.clone(),
            updated: Timestamp::now(),
            ..work.state()
        };
        let mut is_saved = self.save(work, &state).await.is_ok();
        work.end(status);
        let since = Instant::now();
        while !is_saved && !work.released.is_set() && since.elapsed() < self.limits.result_lifetime
        {
            sleep(self.pause()).await;
            is_saved = self.save(work, &state).await.is_ok();
        }
        if work.released.is_set() {
            self.record_of(work).release().await;
        }
    }

    pub(super) fn record(&self, id: &str, owner: String) -> Record {
        Record {
            records: self.clone(),
            id: id.to_owned(),
            owner,
        }
    }

    pub(super) fn record_of(&self, work: &Work) -> Record {
        self.record(&work.id, work.owner.clone())
    }
}

/// Takes back a record that Redis may have written, if its call fails or is dropped before it knows. No work would
/// stand behind it.
struct Unconfirmed(Option<Record>);

impl Drop for Unconfirmed {
    fn drop(&mut self) {
        if let (Some(record), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current())
        {
            runtime.spawn(async move { record.release().await });
        }
    }
}

/// The record that an id would lead to, for one owner.
pub(crate) struct Record {
    records: Records,
    pub(super) id: String,
    owner: String,
}

impl Record {
    fn step(&self, name: &str) -> ScriptInvocation<'static> {
        let mut step = self.records.step(name, &self.id);
        step.arg(&self.owner);
        step
    }

    pub(super) async fn read(&self) -> Result<Option<State>, Outage> {
        let Some(row) = self
            .records
            .run::<Option<StoredRow>>(&self.step("read"))
            .await?
        else {
            return Ok(None);
        };
        match Stored::from(row).into_state() {
            Some(state) => Ok(Some(state)),
            None => Err(Outage("the record of a task cannot be read".to_owned())),
        }
    }

    pub(super) async fn pause(&self) {
        sleep(self.records.pause()).await;
    }

    /// Only the responses to open questions are stored, so that a caller cannot fill the record.
    pub(super) async fn answer(&self, responses: &Map<String, Value>) -> Result<(), Outage> {
        let Some(state) = self.read().await? else {
            return Ok(());
        };
        let mut step = self.step("answer");
        for key in state.questions.keys() {
            if let Some(response) = responses.get(key) {
                step.arg(key).arg(response.to_string());
            }
        }
        self.records.run(&step).await
    }

    pub(super) async fn cancel(&self) -> Result<(), Outage> {
        self.records.run(&self.step("cancel")).await
    }

    pub(super) async fn release(&self) {
        let mut step = self.step("release");
        step.arg(milliseconds(self.records.limits.lease));
        self.records.insist(step).await;
    }
}
