//! Records of work in Redis, through which any replica answers for it. `redis.lua` has their
//! layout.
//!
//! The replica that runs the work holds a *lease* on its record, and renews it each time that it
//! saves. If a reader finds that the lease has run out, the work is lost. Nothing ever starts it
//! again but a new call.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use redis::{FromRedisValue, Script, ScriptInvocation};
use serde::Serialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::state::Timestamp;
use super::store::Pending;
use super::{CallDigest, Claim, Outage, State, Status, Store, Tracker, Work};
use crate::limits::TaskLimits;
use crate::{Redis, Reply};

/// The longest that a replica goes without looking at a record. It bounds how late an answer or a
/// result is seen.
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(crate) struct RedisStore {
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
            Reply::from_response(&response).ok()
        };
        let mut state: State = serde_json::from_str(&self.state).ok()?;
        state.age = self.age;
        state.status = match self.status.as_str() {
            "working" => Status::Working,
            "ended" => Status::Ended(Arc::new(reply()?.into())),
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

/// Lua counts in doubles, and writes a larger number in a form that Redis refuses.
fn milliseconds(duration: Duration) -> u64 {
    const MOST: u64 = 1 << 40;
    u64::try_from(duration.as_millis()).map_or(MOST, |milliseconds| milliseconds.min(MOST))
}

fn to_text(reply: &Reply) -> String {
    reply.to_response(0).to_string()
}

impl RedisStore {
    pub(crate) fn new(redis: Redis, limits: TaskLimits) -> Self {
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
            Status::Ended(outgoing) => ("ended", to_text(&outgoing.reply)),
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

    async fn save(&self, work: &Work, state: &State) -> Result<Stored, Outage> {
        let row: StoredRow = self.run(&self.writing("save", work, state)).await?;
        Ok(row.into())
    }

    /// Runs a step that its call cannot wait for. If Redis is down, it is tried again in the
    /// background.
    async fn insist(&self, step: ScriptInvocation<'static>) {
        let store = self.clone();
        let (tried, first_try) = tokio::sync::oneshot::channel::<()>();
        tokio::spawn(async move {
            let mut outcome = store.run::<()>(&step).await;
            drop(tried);
            let since = Instant::now();
            while outcome.is_err() && since.elapsed() < store.limits.result_lifetime {
                sleep(store.pause()).await;
                outcome = store.run(&step).await;
            }
        });
        let _ = first_try.await;
    }

    /// Saves the state, renews the lease, and takes in what other replicas have sent.
    async fn keep_fresh(&self, work: &Work) -> Infallible {
        let mut changes = work.changes();
        loop {
            // The first part of the pause is always taken, so that brisk progress cannot flood
            // Redis.
            sleep(self.pause() / 10).await;
            let _ = timeout(self.pause(), changes.changed()).await;
            let Ok(stored) = self.save(work, &work.state()).await else {
                continue;
            };
            work.answer(&stored.answers);
            // If the others have given this work up, the caller may be starting it again.
            if stored.status == "lost" {
                work.end(work.lost());
                work.cancelled.set();
            } else if stored.is_cancelled {
                work.cancelled.set();
            }
        }
    }

    fn record(&self, id: &str, owner: String) -> Record {
        Record {
            store: self.clone(),
            id: id.to_owned(),
            owner,
        }
    }

    fn record_of(&self, work: &Work) -> Record {
        self.record(&work.id, work.owner.clone())
    }
}

impl Store for RedisStore {
    fn digest(&self, call: &[u8]) -> CallDigest {
        let bytes = Sha256::digest(call);
        CallDigest(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
    }

    fn handed_off<'a>(
        &'a self,
        call: &'a CallDigest,
    ) -> Pending<'a, Result<Option<String>, Outage>> {
        Box::pin(async { self.run(&self.step("find", &call.0)).await })
    }

    fn find(&self, id: &str, owner: String) -> Option<Box<dyn Tracker>> {
        Some(Box::new(self.record(id, owner)))
    }

    fn add<'a>(&'a self, work: &'a Arc<Work>) -> Pending<'a, Result<bool, Outage>> {
        Box::pin(async {
            let mut unconfirmed = Unconfirmed(Some(self.record_of(work)));
            let had_room = self.run(&self.writing("add", work, &work.state())).await?;
            unconfirmed.0 = None;
            Ok(had_room)
        })
    }

    fn follow(&self, work: &Arc<Work>) -> JoinSet<Infallible> {
        let (store, work) = (self.clone(), Arc::clone(work));
        let mut following = JoinSet::new();
        following.spawn(async move { store.keep_fresh(&work).await });
        following
    }

    /// The record knows from the start when the hand-off is due, so this matters only if it comes
    /// early.
    fn hand_off<'a>(&'a self, work: &'a Work) -> Pending<'a, ()> {
        Box::pin(self.insist(self.step("hand_off", &work.id)))
    }

    /// Redis is told first, since a call in this process releases the record as soon as it has the
    /// result.
    fn end<'a>(&'a self, work: &'a Work, status: Status) -> Pending<'a, ()> {
        Box::pin(async move {
            let state = State {
                status: status.clone(),
                updated: Timestamp::now(),
                ..work.state()
            };
            let mut is_saved = self.save(work, &state).await.is_ok();
            work.end(status);
            let since = Instant::now();
            while !is_saved
                && !work.released.is_set()
                && since.elapsed() < self.limits.result_lifetime
            {
                sleep(self.pause()).await;
                is_saved = self.save(work, &state).await.is_ok();
            }
            if work.released.is_set() {
                self.release(work).await;
            }
        })
    }

    /// Redis keeps the result, and lets it expire.
    fn keep<'a>(&'a self, _: &'a Work) -> Pending<'a, ()> {
        Box::pin(async {})
    }

    fn release<'a>(&'a self, work: &'a Work) -> Pending<'a, ()> {
        Box::pin(async { self.record_of(work).release().await })
    }

    fn forget(&self, _: &Work) {}
}

/// Takes back a record that Redis may have written, if its call fails or is dropped before it
/// knows. No work would stand behind it.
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
struct Record {
    store: RedisStore,
    id: String,
    owner: String,
}

impl Record {
    fn step(&self, name: &str) -> ScriptInvocation<'static> {
        let mut step = self.store.step(name, &self.id);
        step.arg(&self.owner);
        step
    }
}

impl Tracker for Record {
    fn id(&self) -> &str {
        &self.id
    }

    fn read(&self) -> Pending<'_, Result<Option<State>, Outage>> {
        Box::pin(async {
            let row: Option<StoredRow> = self.store.run(&self.step("read")).await?;
            let Some(row) = row else {
                return Ok(None);
            };
            match Stored::from(row).into_state() {
                Some(state) => Ok(Some(state)),
                None => Err(Outage("the record of a task cannot be read".to_owned())),
            }
        })
    }

    fn changed(&mut self) -> Pending<'_, ()> {
        Box::pin(sleep(self.store.pause()))
    }

    /// Only the responses to open questions are stored, so that a caller cannot fill the record.
    fn answer<'a>(&'a self, responses: &'a Map<String, Value>) -> Pending<'a, Result<(), Outage>> {
        Box::pin(async {
            let Some(state) = self.read().await? else {
                return Ok(());
            };
            let mut step = self.step("answer");
            for key in state.questions.keys() {
                if let Some(response) = responses.get(key) {
                    step.arg(key).arg(response.to_string());
                }
            }
            self.store.run(&step).await
        })
    }

    fn cancel(&self) -> Pending<'_, Result<(), Outage>> {
        Box::pin(async { self.store.run(&self.step("cancel")).await })
    }

    /// Another call could find it, so it has been handed off already.
    fn hand_off(&self) -> Pending<'_, ()> {
        Box::pin(async {})
    }

    fn release(&self) -> Pending<'_, ()> {
        let mut step = self.step("release");
        step.arg(milliseconds(self.store.limits.lease));
        Box::pin(self.store.insist(step))
    }
}
