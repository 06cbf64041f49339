//! Handles in Redis, changed by compare-and-swap.
//!
//! An update reads the value with its revision, changes it here, and writes it back only if the
//! revision is still the same. Say that two replicas both read revision 4. The first to write makes
//! it 5. The second one's write is refused, so it reads revision 5 and makes its change again. Each
//! step is one run of `redis.lua`, and so is atomic.

use std::sync::LazyLock;
use std::time::Duration;

use redis::{Script, ScriptInvocation};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout_at};

use super::fingerprint::Fingerprint;
use super::{Cause, Id, REMEMBERED_REMOVALS, Terms};
use crate::redis::RequestError;
use crate::{Caller, Redis};

/// The version of what is stored. Every later release must read it.
const FORMAT: &str = "1";
/// How many locks the handles are spread over, by id.
const LOCKS: usize = 64;

static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("redis.lua")));

pub(super) struct RedisStore<T> {
    redis: Redis,
    /// The key of the index. A handle's key is this, a colon and its id.
    index: String,
    encode: fn(&T) -> serde_json::Result<String>,
    decode: fn(&str) -> serde_json::Result<T>,
    /// This process's updates of one handle take turns, so that only replicas compete.
    locks: [Mutex<()>; LOCKS],
}

/// A value as it was read.
struct Stored<T> {
    value: T,
    revision: u64,
}

/// What becomes of a stored value.
enum Write {
    Nothing,
    Replace { json: String },
    Delete,
}

/// The value as JSON, if it reads back from that as it is.
fn lossless_json<T: Serialize + DeserializeOwned>(value: &T) -> serde_json::Result<String> {
    let json = serde_json::to_string(value)?;
    let read_back: T = serde_json::from_str(&json)?;
    if Fingerprint::of(&read_back)? != Fingerprint::of(value)? {
        return Err(serde::ser::Error::custom(
            "it would read back as another value. Look for a NaN or an infinity, a `Some` of something that is \
             written as null, a field that is written but not read, or an untagged variant that fits an earlier one",
        ));
    }
    Ok(json)
}

/// For a request that does no harm if it took effect after all.
fn not_done(error: RequestError) -> Cause {
    match error {
        RequestError::Refused(_) => Cause::Refused(error.to_string()),
        RequestError::NotSent(why) | RequestError::Unanswered(why) => Cause::Unavailable(why),
    }
}

impl<T> RedisStore<T> {
    pub(super) fn new(redis: &Redis, name: &str) -> Self
    where
        T: Serialize + DeserializeOwned,
    {
        Self {
            redis: redis.clone(),
            index: redis.key(&format!("handles:{name}")),
            encode: lossless_json,
            decode: |json| serde_json::from_str(json),
            locks: std::array::from_fn(|_| Mutex::new(())),
        }
    }

    /// A run of the script, with the keys and arguments that every step has.
    fn step(&self, step: &str, id: Id, owner: &str, terms: Terms) -> ScriptInvocation<'static> {
        let mut invocation = SCRIPT.key(format!("{}:{id}", self.index));
        let lifetime = u64::try_from(terms.lifetime.as_millis()).unwrap_or(u64::MAX);
        invocation
            .key(&self.index)
            .arg(step)
            .arg(id.to_string())
            .arg(owner)
            .arg(lifetime);
        invocation
    }

    fn encoded(&self, value: &T) -> Result<String, Cause> {
        (self.encode)(value)
            .map_err(|error| Cause::Fault(format!("its value does not survive JSON: {error}")))
    }

    pub(super) async fn create(
        &self,
        id: Id,
        caller: &Caller,
        value: T,
        terms: Terms,
    ) -> Result<Id, Cause> {
        let mut create = self.step("create", id, &caller.owner(), terms);
        create
            .arg(FORMAT)
            .arg(self.encoded(&value)?)
            .arg(terms.capacity)
            .arg(caller.label())
            .arg(terms.share_of(caller));
        let wait_if_full = self.redis.repeatable(&create).await.map_err(not_done)?;
        self.redis.warn_if_it_evicts().await;
        match wait_if_full {
            None => Ok(id),
            Some(wait) => Err(Cause::Full {
                until_there_is_room: Duration::from_millis(wait),
            }),
        }
    }

    async fn read(&self, id: Id, owner: &str, terms: Terms) -> Result<Stored<T>, Cause> {
        let read = self.step("read", id, owner, terms);
        let answer: Option<(String, u64, String)> =
            self.redis.repeatable(&read).await.map_err(not_done)?;
        let (format, revision, json) = match answer {
            Some(stored) => stored,
            None => return Err(self.why_gone(id, owner, terms).await),
        };
        if format != FORMAT {
            return Err(Cause::Fault(format!(
                "it is stored in format {format:?}, and this release reads format {FORMAT}"
            )));
        }
        let value = (self.decode)(&json).map_err(|error| {
            Cause::Fault(format!("its stored value does not fit its type: {error}"))
        })?;
        Ok(Stored { value, revision })
    }

    async fn why_gone(&self, id: Id, owner: &str, terms: Terms) -> Cause {
        let question = self.step("was_removed", id, owner, terms);
        match self.redis.repeatable(&question).await {
            Ok(true) => Cause::Removed,
            Ok(false) => Cause::Unknown,
            Err(error) => not_done(error),
        }
    }

    pub(super) async fn get(&self, id: Id, owner: &str, terms: Terms) -> Result<T, Cause> {
        Ok(self.read(id, owner, terms).await?.value)
    }

    pub(super) async fn try_update<R, E>(
        &self,
        id: Id,
        owner: &str,
        terms: Terms,
        mut change: impl FnMut(&mut T) -> Result<R, E>,
    ) -> Result<Result<R, E>, Cause> {
        self.compare_and_swap(id, owner, terms, |mut value| {
            let outcome = change(&mut value);
            if outcome.is_err() {
                return Ok((outcome, Write::Nothing));
            }
            let json = self.encoded(&value)?;
            Ok((outcome, Write::Replace { json }))
        })
        .await
    }

    pub(super) async fn update<R>(
        &self,
        id: Id,
        owner: &str,
        terms: Terms,
        mut change: impl FnMut(&mut T) -> R,
    ) -> Result<R, Cause> {
        self.compare_and_swap(id, owner, terms, |mut value| {
            let outcome = change(&mut value);
            let json = self.encoded(&value)?;
            Ok((outcome, Write::Replace { json }))
        })
        .await
    }

    pub(super) async fn remove(&self, id: Id, owner: &str, terms: Terms) -> Result<T, Cause> {
        self.compare_and_swap(id, owner, terms, |value| Ok((value, Write::Delete)))
            .await
    }

    /// Makes the write that `decide` asks for, and returns its outcome. It starts again if another
    /// replica wrote first.
    async fn compare_and_swap<R>(
        &self,
        id: Id,
        owner: &str,
        terms: Terms,
        mut decide: impl FnMut(T) -> Result<(R, Write), Cause>,
    ) -> Result<R, Cause> {
        let deadline = Instant::now() + self.redis.request_timeout();
        let busy =
            || Cause::Unavailable("other updates of the handle kept this one waiting".into());
        let _turn = timeout_at(deadline, self.locks[id.0 as usize % LOCKS].lock())
            .await
            .map_err(|_| busy())?;
        while Instant::now() < deadline {
            let Stored { value, revision } = self.read(id, owner, terms).await?;
            let (outcome, write) = decide(value)?;
            let (step, argument) = match write {
                Write::Nothing => return Ok(outcome),
                Write::Replace { json } => ("write", json),
                Write::Delete => ("delete", REMEMBERED_REMOVALS.to_string()),
            };
            let mut invocation = self.step(step, id, owner, terms);
            invocation.arg(revision).arg(argument);
            match self.redis.once(&invocation).await {
                Ok(Some(true)) => return Ok(outcome),
                Ok(Some(false)) => {}
                Ok(None) => return Err(self.why_gone(id, owner, terms).await),
                Err(RequestError::Unanswered(why)) => return Err(Cause::Unconfirmed(why)),
                Err(error) => return Err(not_done(error)),
            }
        }
        Err(busy())
    }
}
