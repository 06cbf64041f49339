//! Telling clients that their list of tools has changed.
//!
//! Under 2026-07-28 a client asks to be told, with a `subscriptions/listen` that stays open. An
//! older client is told for as long as its session lasts.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rmcp::model::SubscriptionFilter;
use rmcp::service::{NotificationContext, SubscriptionContext, SubscriptionSink};
use rmcp::{ErrorData, Peer, RoleServer};

use super::listing::{Fingerprint, Listings};
use super::{Context, Mount, wire};
use crate::Caller;
use crate::mutex::lock;

/// rmcp tells nobody when a session ends, so its watcher looks this often.
const SESSION_CHECK: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Subscribers {
    /// The older clients that are being watched for.
    sessions: Mutex<HashMap<SessionKey, Subscriber>>,
    /// rmcp acknowledges a subscription before it calls `listen`, and a change in between must not
    /// be missed. So the list is noted when a subscription is accepted. The oldest note comes first.
    accepted: Mutex<Vec<Acceptance>>,
}

struct Acceptance {
    at: Instant,
    listings: Arc<Listings>,
}

/// A `Peer` has no id, so we give it one, in the `_meta` of what it keeps of its client. It is
/// random, since a client could send that member itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SessionKey(u64);

impl SessionKey {
    const MEMBER: &str = "toolfix/session";

    fn of(peer: &Peer<RoleServer>) -> Option<Self> {
        let client = peer.peer_info()?;
        client.meta.as_ref()?.get(Self::MEMBER)?.as_u64().map(Self)
    }

    /// `None` if the client has no session.
    fn give_to(peer: &Peer<RoleServer>) -> Option<Self> {
        let mut client = Arc::unwrap_or_clone(peer.peer_info()?);
        let key = getrandom::u64().expect("the operating system gives random bytes");
        let meta = client.meta.get_or_insert_default();
        meta.insert(Self::MEMBER.to_owned(), key.into());
        peer.set_peer_info(client);
        Some(Self(key))
    }
}

#[derive(Clone)]
struct Subscriber {
    caller: Caller,
    /// The list as the client last knew it.
    known: Fingerprint,
}

impl Subscriber {
    fn knowing(listings: &Listings, caller: Caller) -> Self {
        let known = listings.fingerprint(&caller);
        Self { caller, known }
    }
}

impl Subscribers {
    fn sessions(&self) -> MutexGuard<'_, HashMap<SessionKey, Subscriber>> {
        lock(&self.sessions)
    }

    /// `None` if there is no session, or it is being watched for already.
    fn add_session(&self, peer: &Peer<RoleServer>, subscriber: Subscriber) -> Option<SessionKey> {
        let mut sessions = self.sessions();
        if SessionKey::of(peer).is_some_and(|key| sessions.contains_key(&key)) {
            return None;
        }
        let key = SessionKey::give_to(peer)?;
        sessions.insert(key, subscriber);
        Some(key)
    }

    fn note_acceptance(&self, listings: Arc<Listings>) {
        let mut accepted = lock(&self.accepted);
        // `listen` is never called for a client that has gone.
        accepted.retain(|acceptance| acceptance.at.elapsed() < SESSION_CHECK);
        let at = Instant::now();
        accepted.push(Acceptance { at, listings });
    }

    /// Nothing says which note is whose. So each listener gets the oldest, which may tell it of a
    /// change that it knows, and never hides one.
    fn take_acceptance(&self) -> Option<Arc<Listings>> {
        let mut accepted = lock(&self.accepted);
        let oldest = Arc::clone(&accepted.first()?.listings);
        accepted.pop();
        Some(oldest)
    }
}

impl Mount {
    /// Whether the subscriber must be told. It is taken to know from now on.
    fn has_changed_for(&self, subscriber: &mut Subscriber) -> bool {
        let current = self.listings().fingerprint(&subscriber.caller);
        std::mem::replace(&mut subscriber.known, current) != current
    }

    /// The part of a subscription that the toolset serves, or `None` if it is not
    /// [live](Self::live).
    pub fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        self.subscribers.as_ref()?.note_acceptance(self.listings());
        let mut accepted = SubscriptionFilter::default();
        accepted.tools_list_changed = requested.tools_list_changed;
        Some(accepted)
    }

    /// Tells a client of 2026-07-28 of each change to its list, until it cancels or
    /// [`shutdown`](Self::shutdown) is called.
    ///
    /// # Errors
    ///
    /// If the function given to [`caller`](Self::caller) panics.
    pub async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        self.notify_changes(context.request_context().clone(), context.sink().clone())
            .await
    }

    pub(crate) async fn notify_changes(
        &self,
        request: Context,
        sink: SubscriptionSink,
    ) -> Result<(), ErrorData> {
        let caller = self.identify(&request).map_err(wire::error)?;
        let mut replacements = self.live.replacements();
        let accepted = self
            .subscribers
            .as_deref()
            .and_then(Subscribers::take_acceptance);
        let mut subscriber =
            Subscriber::knowing(&accepted.unwrap_or_else(|| self.listings()), caller);
        replacements.mark_changed();
        let notify = async {
            while replacements.changed().await.is_ok() {
                if self.has_changed_for(&mut subscriber) {
                    // This fails if the client did not ask for such news, or has gone.
                    let _ = sink.notify_tool_list_changed().await;
                }
            }
        };
        tokio::select! {
            () = request.ct.cancelled() => {}
            () = self.serving.closing.wait() => {}
            () = notify => {}
        }
        Ok(())
    }

    /// Tells a client from before 2026-07-28 of each change to its list, from now until its session
    /// ends.
    pub fn on_initialized(&self, context: &NotificationContext<RoleServer>) {
        let Some(subscribers) = &self.subscribers else {
            return;
        };
        let Some(caller) = self.sender_of(context) else {
            return;
        };
        let replacements = self.live.replacements();
        let subscriber = Subscriber::knowing(&self.listings(), caller);
        let Some(key) = subscribers.add_session(&context.peer, subscriber) else {
            return;
        };
        let (mount, subscribers) = (self.clone(), Arc::clone(subscribers));
        let peer = context.peer.clone();
        tokio::spawn(async move {
            tokio::select! {
                () = mount.watch_session(&subscribers, key, &peer, replacements) => {}
                () = mount.serving.closing.wait() => {}
            }
            subscribers.sessions().remove(&key);
        });
    }

    async fn watch_session(
        &self,
        subscribers: &Subscribers,
        key: SessionKey,
        peer: &Peer<RoleServer>,
        mut replacements: tokio::sync::watch::Receiver<crate::Toolset>,
    ) {
        loop {
            let replaced = tokio::time::timeout(SESSION_CHECK, replacements.changed()).await;
            // A client that initialises again loses its key, and gets another watcher.
            if peer.is_transport_closed() || SessionKey::of(peer) != Some(key) {
                return;
            }
            if replaced.is_err() {
                continue;
            }
            // A copy, since the user's `visible_when` must not run under the lock.
            let Some(mut subscriber) = subscribers.sessions().get(&key).cloned() else {
                return;
            };
            if self.has_changed_for(&mut subscriber) {
                if let Some(own) = subscribers.sessions().get_mut(&key) {
                    own.known = subscriber.known;
                }
                let _ = peer.notify_tool_list_changed().await;
            }
        }
    }

    /// A session's token may have gained or lost scopes since it began.
    pub(super) fn note_listing(&self, context: &Context, caller: &Caller, listings: &Listings) {
        let (Some(subscribers), Some(key)) = (&self.subscribers, SessionKey::of(&context.peer))
        else {
            return;
        };
        let subscriber = Subscriber::knowing(listings, caller.clone());
        if let Some(own) = subscribers.sessions().get_mut(&key) {
            *own = subscriber;
        }
    }
}
