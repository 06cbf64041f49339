//! Records of work in Redis, through which any replica answers for it. `steps.lua` has their
//! layout.
//!
//! The replica that runs the work holds a *lease* on its record, and renews it each time that it
//! saves. If the lease has run out, and a grace after that, the work is lost. Nothing ever starts
//! it again but a new call.

mod record;
mod script;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use self::record::{Record, random_token};
use self::script::{Step, Steps, Stored, StoredRow, milliseconds};
use super::state::Timestamp;
use super::store::Pending;
use super::{
    CallDigest, Earlier, Intent, NoRoom, Outage, Room, State, Status, Store, Takes, Tracker, Work,
};
use crate::context::elicitation::{CallIdentity, StateId};
use crate::limits::TaskLimits;
use crate::reply::is_ticket;
use crate::{Redis, Reply};

#[derive(Clone)]
pub(crate) struct RedisStore(Steps);

/// What the script reads of a record that it writes.
#[derive(Serialize)]
struct Head<'a> {
    owner: &'a str,
    caller: &'a str,
    /// It is empty if no equal call can take the work over.
    call: String,
    status: &'static str,
    /// In milliseconds.
    age: u64,
    is_awaited: bool,
    is_write: bool,
    needs_room: bool,
    /// The fields to set. None is ever taken back.
    flags: Vec<&'static str>,
}

/// What the step `take_over` looks for.
#[derive(Serialize)]
struct Search<'a> {
    call: String,
    unsalted_call: String,
    takes_results: bool,
    waiter: &'a str,
    /// Redis's time at the first look, or 0 for that look itself.
    began: u64,
}

fn to_text(reply: &Reply) -> String {
    reply.to_response(0).to_string()
}

fn in_hex(CallDigest(call): CallDigest) -> String {
    format!("{call:032x}")
}

/// The digest under which a record of 0.1.1 is found. It must not tell Redis of a secret, and that
/// of an anonymous caller goes by an address.
fn unsalted_digest(intent: &Intent) -> String {
    let caller = intent.context.caller();
    if intent.has_secrets || caller.is_anonymous() {
        return String::new();
    }
    let identity = CallIdentity {
        caller,
        tool: intent.compared.tool,
        arguments: intent.arguments,
    };
    let digest = Sha256::new()
        .chain_update(identity.to_bytes())
        .chain_update(caller.label());
    digest
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The step `add` or `save`.
fn writing(steps: &Steps, name: &str, work: &Work, state: &State, room: Room) -> Step {
    let interest = work.interest();
    let (status, reply, is_incomplete) = match &state.status {
        Status::Working => ("working", String::new(), false),
        Status::Ended(it) => ("ended", to_text(&it.outgoing.reply), it.is_incomplete),
        Status::Lost(_) => ("lost", String::new(), false),
        Status::Cancelled => ("cancelled", String::new(), false),
    };
    let flags = [
        ("task", work.is_task),
        ("ticket", interest.has_ticket),
        ("cancelled", interest.is_cancelled),
        ("incomplete", is_incomplete),
    ];
    let head = Head {
        owner: &work.owner,
        caller: &work.caller,
        call: work.call.map(in_hex).unwrap_or_default(),
        status,
        age: milliseconds(state.age),
        is_awaited: interest.waiters > 0,
        is_write: state.began.is_some(),
        needs_room: room == Room::Needed,
        flags: flags
            .iter()
            .filter(|(_, is_set)| *is_set)
            .map(|(flag, _)| *flag)
            .collect(),
    };
    let mut step = steps.step(name, &work.id);
    step.arg(json!(head).to_string())
        .arg(json!(state).to_string())
        .arg(to_text(&work.if_lost))
        .arg(reply);
    step
}

impl RedisStore {
    pub(crate) fn new(redis: Redis, limits: TaskLimits) -> Self {
        Self(Steps { redis, limits })
    }

    async fn save(&self, work: &Work, state: &State) -> Result<Stored, Outage> {
        let step = writing(&self.0, "save", work, state, Room::NotNeeded);
        Ok(self.0.run::<StoredRow>(&step).await?.into())
    }

    /// Saves the state, renews the lease, and takes in what other replicas have sent.
    async fn keep_fresh(&self, work: &Work) -> Infallible {
        let mut changes = work.changes();
        loop {
            // The first part of the pause is always taken, so that brisk progress cannot flood
            // Redis.
            sleep(self.0.pause() / 10).await;
            let _ = timeout(self.0.pause(), changes.changed()).await;
            let Ok(stored) = self.save(work, &work.state()).await else {
                continue;
            };
            work.answer(&stored.answers);
            work.interest.send_modify(|it| {
                it.is_awaited_elsewhere = stored.has("awaited");
                it.has_ticket |= stored.has("ticket");
                // If the others have given this work up, the caller may be starting it again.
                it.is_cancelled |= stored.has("cancelled") || stored.status == "lost";
            });
        }
    }

    fn record_of(&self, work: &Work) -> Record {
        Record::new(&self.0, &work.id, work.owner.clone(), None)
    }
}

impl Store for RedisStore {
    /// The script adds a random salt. But whoever reads Redis has that too, so a secret that can be
    /// guessed needs a key that Redis never sees.
    fn digest(&self, intent: &Intent) -> CallDigest {
        let mut digest = Sha256::new();
        if let Some(key) = intent.context.shared_key().filter(|_| intent.has_secrets) {
            digest.update(key);
        }
        let compared = serde_json::to_vec(&intent.compared);
        digest.update(compared.expect("an intent has no map whose keys are not text"));
        let mut half = [0; 16];
        half.copy_from_slice(&digest.finalize()[..16]);
        CallDigest(u128::from_be_bytes(half))
    }

    fn take_over<'a>(
        &'a self,
        intent: &'a Intent,
        takes: Takes,
    ) -> Pending<'a, Result<Earlier, Outage>> {
        Box::pin(async move {
            let waiter = random_token();
            let mut search = Search {
                call: in_hex(self.digest(intent)),
                unsalted_call: unsalted_digest(intent),
                takes_results: takes == Takes::ResultsToo,
                waiter: &waiter,
                began: 0,
            };
            let patience = self.0.grace() + self.0.pause();
            let mut unsure_since = Instant::now();
            loop {
                let mut step = self.0.step("take_over", "");
                step.arg(json!(search).to_string());
                let (found, since, now): (String, u64, u64) = self.0.run(&step).await?;
                if search.began == 0 {
                    search.began = now;
                }
                if is_ticket(&found) {
                    let owner = intent.context.caller().owner();
                    let record = Record::new(&self.0, &found, owner, Some(waiter));
                    return Ok(Earlier::Unclaimed(Box::new(record)));
                }
                // After a loss, replicas get a grace to write their records anew.
                let is_fresh = self.0.redis.has_just_lost_its_data(since, self.0.grace());
                let is_unsure =
                    (found == "unsure" || is_fresh) && unsure_since.elapsed() < patience;
                if found == "silent" {
                    // That ends by itself, when the lease is renewed or runs out.
                    unsure_since = Instant::now();
                } else if !is_unsure {
                    return Ok(if found.is_empty() {
                        Earlier::None
                    } else {
                        Earlier::Awaited
                    });
                }
                sleep(self.0.pause() / 5).await;
            }
        })
    }

    fn find(&self, id: &str, owner: String) -> Option<Box<dyn Tracker>> {
        if !is_ticket(id) {
            return None;
        }
        Some(Box::new(Record::new(&self.0, id, owner, None)))
    }

    fn spend(&self, state: StateId, lifetime: Duration) -> Pending<'_, Result<bool, Outage>> {
        let mut step = self.0.step("spend", &format!("{:016x}", state.random));
        step.arg(random_token()).arg(milliseconds(lifetime).max(1));
        Box::pin(async move { self.0.run(&step).await })
    }

    fn add<'a>(
        &'a self,
        work: &'a Arc<Work>,
        room: Room,
    ) -> Pending<'a, Result<Result<(), NoRoom>, Outage>> {
        Box::pin(async move {
            let mut unconfirmed = Unconfirmed(self, (room == Room::Needed).then_some(&**work));
            let step = writing(&self.0, "add", work, &work.state(), room);
            let wait = self.0.run(&step).await?;
            if wait > 0 {
                let wait = Duration::from_millis(wait);
                return Ok(Err(NoRoom { wait }));
            }
            unconfirmed.1 = None;
            Ok(Ok(()))
        })
    }

    fn follow(&self, work: &Arc<Work>) -> JoinSet<Infallible> {
        let (store, work) = (self.clone(), Arc::clone(work));
        let mut following = JoinSet::new();
        following.spawn(async move { store.keep_fresh(&work).await });
        following
    }

    fn publish(&self, work: &Arc<Work>) -> Pending<'static, ()> {
        if work.interest().is_claimed {
            return Box::pin(async {});
        }
        let work = Arc::clone(work);
        self.0
            .insist(move |steps| writing(steps, "save", &work, &work.state(), Room::NotNeeded))
    }

    /// Redis is told first, since a call in this process claims the record as soon as it has the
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
            let is_claimed = || work.interest().is_claimed;
            while !is_saved && !is_claimed() && since.elapsed() < self.0.limits.result_lifetime {
                sleep(self.0.pause()).await;
                is_saved = self.save(work, &state).await.is_ok();
            }
            if is_claimed() {
                self.claim(work).await;
            }
        })
    }

    /// Redis keeps the result, and lets it expire.
    fn keep<'a>(&'a self, _: &'a Work) -> Pending<'a, ()> {
        Box::pin(async {})
    }

    fn claim<'a>(&'a self, work: &'a Work) -> Pending<'a, ()> {
        work.note_claimed();
        Box::pin(async { self.record_of(work).claim().await })
    }

    fn forget(&self, _: &Work) {}
}

/// Takes back a record that Redis may have written, if its call fails or is dropped before it
/// knows. No work would stand behind it.
struct Unconfirmed<'a>(&'a RedisStore, Option<&'a Work>);

impl Drop for Unconfirmed<'_> {
    fn drop(&mut self) {
        if let Self(store, Some(work)) = self {
            work.note_claimed();
            drop(store.record_of(work).claim());
        }
    }
}
