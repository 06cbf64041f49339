//! A session's requests that rmcp has yet to be given, mostly because they wait for room.
//!
//! An older client cancels with a notification, which rmcp ignores if it does not know the request.
//! So each request is listed here from when it has been read until rmcp has it, and a cancellation
//! looks here first.
//!
//! The two may cross. Say that a client cancels call 1, which runs, and then call 2, which waits.
//! The first frees the room, so call 2 is on its way to rmcp when its own cancellation comes. That
//! cancellation therefore waits until call 2 has left the list. By then the call has been dropped,
//! or rmcp has it and can cancel it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use rmcp::model::RequestId;
use tokio::sync::watch;

use crate::mutex::lock;

/// Why a request is not to be run after all.
#[derive(Clone, Copy)]
pub(in crate::serve::http) enum Withdrawal {
    Cancelled,
    SessionEnded,
}

/// Requests that have the same id share a channel.
type List = HashMap<RequestId, watch::Sender<Option<Withdrawal>>>;

#[derive(Clone, Default)]
pub(super) struct PendingRequests(Arc<Mutex<List>>);

/// One request, which is listed until this is dropped.
pub(in crate::serve::http) struct Pending {
    requests: PendingRequests,
    id: RequestId,
    /// Only `drop` takes it.
    withdrawal: Option<watch::Receiver<Option<Withdrawal>>>,
}

impl PendingRequests {
    fn list(&self) -> MutexGuard<'_, List> {
        lock(&self.0)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.list().is_empty()
    }

    pub(super) fn add(&self, id: RequestId) -> Pending {
        let withdrawal = self.list().entry(id.clone()).or_default().subscribe();
        Pending {
            requests: self.clone(),
            id,
            withdrawal: Some(withdrawal),
        }
    }

    /// Returns once no request with this id is pending.
    pub(super) async fn cancel(&self, id: &RequestId) {
        let Some(sender) = self.list().remove(id) else {
            return;
        };
        sender.send_replace(Some(Withdrawal::Cancelled));
        sender.closed().await;
    }

    pub(super) fn end_all(&self) {
        for (_, sender) in self.list().drain() {
            sender.send_replace(Some(Withdrawal::SessionEnded));
        }
    }
}

impl Pending {
    pub(in crate::serve::http) async fn withdrawn(&mut self) -> Withdrawal {
        if let Some(receiver) = &mut self.withdrawal
            && let Ok(&Some(withdrawal)) = receiver.wait_for(Option::is_some).await.as_deref()
        {
            return withdrawal;
        }
        Withdrawal::SessionEnded
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        let mut list = self.requests.list();
        self.withdrawal = None;
        if list.get(&self.id).is_some_and(watch::Sender::is_closed) {
            list.remove(&self.id);
        }
    }
}
