//! State that lasts from one call to the next.

mod error;
#[cfg(feature = "redis")]
mod fingerprint;
mod memory;
#[cfg(feature = "redis")]
mod redis;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use self::error::Cause;
pub use self::error::HandleError;
use self::memory::Memory;
use crate::Caller;

const LONGEST_LIFETIME: Duration = Duration::from_secs(10 * 366 * 24 * 60 * 60);
/// How many removed handles a store remembers, so as not to tell a model to do their work again.
const REMEMBERED_REMOVALS: usize = 10_000;

/// State that lasts between calls: values that a model refers to by an opaque id, called a handle.
/// Each value belongs to the caller who made it. Clones share the values.
///
/// An id has 128 random bits. One that is unknown, expired or another caller's gives the same
/// failure, `unknown_handle`. A Tokio task drops each value when its handle expires, so `T` must be
/// `Send + 'static`, and the runtime needs its timer.
///
/// That task runs only while the store has handles, and ends with the last clone. The failure names
/// the argument that the id was sent in, if only one has it, and the tool given to
/// [`new`](Self::new), unless that is hidden from the caller.
///
/// The manual has more under [State and replicas](crate::manual::state).
///
/// ```
/// use serde_json::json;
/// use toolfix::prelude::*;
/// use toolfix::testing::{assert_failure, assert_success};
///
/// /// Start a tally, and get its id. It expires after an hour without use.
/// #[mcp_tool]
/// async fn start(#[state] tallies: &Handles<u64>, #[context] cx: &ToolContext) -> Result<String, HandleError> {
///     tallies.create(cx.caller(), 0).await
/// }
///
/// /// Add one to a tally.
/// #[mcp_tool]
/// async fn bump(#[state] tallies: &Handles<u64>, #[context] cx: &ToolContext, id: &str) -> Result<u64, HandleError> {
///     tallies.try_update(cx.caller(), id, |tally| { *tally += 1; Ok(*tally) }).await
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().state(Handles::<u64>::new("start")).tools(tools![start, bump]).build()?;
/// let id: String = assert_success(&toolset.call("start", json!({})).await);
/// let tally: u64 = assert_success(&toolset.call("bump", json!({ "id": id })).await);
/// assert_eq!(tally, 1);
///
/// let stranger = Caller::new("stranger");
/// assert_failure(&toolset.call_as(&stranger, "bump", json!({ "id": id })).await, "unknown_handle");
/// # Ok(()) }
/// ```
#[must_use]
pub struct Handles<T> {
    creator: Arc<str>,
    terms: Terms,
    store: Store<T>,
}

/// How long handles live, and how many there may be.
#[derive(Clone, Copy, Debug)]
struct Terms {
    lifetime: Duration,
    capacity: usize,
    per_caller: Option<usize>,
}

impl Terms {
    /// How many handles this caller may hold.
    fn share_of(self, caller: &Caller) -> usize {
        match self.per_caller {
            Some(share) => share,
            // Whoever started the process is often its only caller.
            None if caller.owner() == Caller::local().owner() => self.capacity,
            None => self.capacity - self.capacity / 4,
        }
    }
}

enum Store<T> {
    Memory(Arc<Memory<T>>),
    #[cfg(feature = "redis")]
    Redis(Arc<self::redis::RedisStore<T>>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Id(u128);

impl Id {
    fn random() -> Result<Self, Cause> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|error| Cause::Fault(format!("no random bytes: {error}")))?;
        Ok(Self(u128::from_le_bytes(bytes)))
    }

    /// Takes only what `Display` writes, so that each handle has one spelling.
    fn parse(text: &str) -> Result<Self, Cause> {
        let is_well_formed = text.len() == 32
            && text
                .bytes()
                .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if !is_well_formed {
            return Err(Cause::Unknown);
        }
        u128::from_str_radix(text, 16)
            .map(Self)
            .map_err(|_| Cause::Unknown)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// Runs a call on whichever store the handles have, and turns its `Cause` into a `HandleError`.
///
/// In `in_store!(self, Some(id), store => store.get(…))`, the call is written out once for each
/// kind of store, and awaited only for Redis. The `async` block is there so that a `?` inside the
/// call yields a `Cause` too.
macro_rules! in_store {
    ($handles:expr, $id:expr, $store:ident => $call:expr) => {
        async {
            match &$handles.store {
                Store::Memory($store) => $call,
                #[cfg(feature = "redis")]
                Store::Redis($store) => $call.await,
            }
        }
        .await
        .map_err(|cause| HandleError {
            creator: Arc::clone(&$handles.creator),
            id: $id.map(str::to_owned),
            cause,
        })
    };
}

impl<T: Send + 'static> Handles<T> {
    /// An empty store in memory. `creator` names the tool that makes a handle, for the fix of
    /// `unknown_handle`.
    pub fn new(creator: impl Into<String>) -> Self {
        let terms = Terms {
            lifetime: Duration::from_secs(60 * 60),
            capacity: 10_000,
            per_caller: None,
        };
        Self {
            creator: crate::text::escape_to_one_line(&creator.into()).into(),
            terms,
            store: Store::Memory(Arc::default()),
        }
    }

    /// How long a handle lives after its last use. The default is an hour, and the most is ten
    /// years.
    pub fn lifetime(mut self, lifetime: Duration) -> Self {
        self.terms.lifetime = lifetime.min(LONGEST_LIFETIME);
        self
    }

    /// How many handles may live at once, of all callers together. The default is 10,000.
    pub fn capacity(mut self, capacity: usize) -> Self {
        self.terms.capacity = capacity;
        self
    }

    /// How many of the handles one caller may hold. Anonymous callers are counted by address.
    ///
    /// The default is three quarters of the [`capacity`](Self::capacity), rounded up, and all of it
    /// for [the local caller](Caller::local).
    pub fn capacity_per_caller(mut self, capacity: usize) -> Self {
        self.terms.per_caller = Some(capacity);
        self
    }

    /// Keeps the values in Redis or Valkey, as JSON, under this name. Replicas that use the same
    /// name share them.
    ///
    /// Needs the feature `redis`.
    ///
    /// Writing a value that would not read back as it is, such as `Some(f64::NAN)` or `Some(None)`,
    /// is a server fault.
    ///
    /// Redis can lose a live handle: in a restart, in a failover, or by evicting it, unless its
    /// `maxmemory-policy` is `noeviction`. The log warns once of a policy that evicts.
    #[cfg(feature = "redis")]
    pub fn redis(mut self, redis: &crate::Redis, name: &str) -> Self
    where
        T: serde::Serialize + serde::de::DeserializeOwned,
    {
        self.store = Store::Redis(Arc::new(self::redis::RedisStore::new(redis, name)));
        self
    }

    /// Stores a value, and returns its id.
    ///
    /// # Errors
    ///
    /// If the store is at its [`capacity`](Self::capacity), if the caller holds
    /// [their share](Self::capacity_per_caller), or if Redis is out of memory or cannot be reached.
    pub async fn create(&self, owner: &Caller, value: T) -> Result<String, HandleError> {
        in_store!(self, None, store => store.create(Id::random()?, owner, value, self.terms))
            .map(|id| id.to_string())
    }

    /// A copy of the value.
    ///
    /// # Errors
    ///
    /// If the handle is unknown, expired or another caller's, or the store cannot be reached.
    pub async fn get(&self, owner: &Caller, id: &str) -> Result<T, HandleError>
    where
        T: Clone,
    {
        in_store!(self, Some(id), store => store.get(Id::parse(id)?, &owner.owner(), self.terms))
    }

    /// Changes the value, wholly or not at all. Concurrent updates lose nothing.
    ///
    /// `change` gets a copy, which is kept only if it returns `Ok`. After an error or a panic the
    /// value is as it was, so the model can correct its call and make it again.
    ///
    /// With Redis, `change` runs again on the new value if another replica got there first, so it
    /// should do nothing else.
    ///
    /// What clones share, as behind an `Arc<Mutex<_>>`, is not undone after an error.
    ///
    /// # Errors
    ///
    /// The error of `change`, or as for [`get`](Self::get). Both come as an `E`, which is usually
    /// your tool's error, with a variant `Handle(#[from] HandleError)`. If nothing in `change`
    /// names that type, end it with `Ok::<_, YourError>(…)`.
    pub async fn try_update<R, E>(
        &self,
        owner: &Caller,
        id: &str,
        change: impl FnMut(&mut T) -> Result<R, E>,
    ) -> Result<R, E>
    where
        T: Clone,
        E: From<HandleError>,
    {
        let owner = owner.owner();
        in_store!(self, Some(id), store =>
            store.try_update(Id::parse(id)?, &owner, self.terms, change))?
    }

    /// Changes the value in place, and returns what `change` returns. This is for a value that
    /// cannot be copied, or only at great cost: otherwise use [`try_update`](Self::try_update).
    ///
    /// Whatever `change` returns, its changes are kept. If it panics, a handle in memory ends,
    /// since its value may be half changed, and one in Redis stays as it was. With Redis, `change`
    /// may run again, as for `try_update`.
    ///
    /// # Errors
    ///
    /// As for [`get`](Self::get).
    pub async fn update<R>(
        &self,
        owner: &Caller,
        id: &str,
        change: impl FnMut(&mut T) -> R,
    ) -> Result<R, HandleError> {
        let owner = owner.owner();
        in_store!(self, Some(id), store =>
            store.update(Id::parse(id)?, &owner, self.terms, change))
    }

    /// Ends the handle, and returns its value. Of several concurrent calls, one gets it.
    ///
    /// A later call with this handle is told to find out what this one did, before it starts again.
    ///
    /// A store remembers its last 10,000 removals, each for a lifetime at least.
    ///
    /// # Errors
    ///
    /// As for [`get`](Self::get).
    pub async fn remove(&self, owner: &Caller, id: &str) -> Result<T, HandleError> {
        in_store!(self, Some(id), store => store.remove(Id::parse(id)?, &owner.owner(), self.terms))
    }
}

impl<T> Clone for Handles<T> {
    fn clone(&self) -> Self {
        let store = match &self.store {
            Store::Memory(store) => Store::Memory(Arc::clone(store)),
            #[cfg(feature = "redis")]
            Store::Redis(store) => Store::Redis(Arc::clone(store)),
        };
        Self {
            creator: Arc::clone(&self.creator),
            terms: self.terms,
            store,
        }
    }
}

impl<T> fmt::Debug for Handles<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handles")
            .field("creator", &self.creator)
            .field("terms", &self.terms)
            .finish_non_exhaustive()
    }
}
