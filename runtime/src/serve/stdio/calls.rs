//! The calls on stdio that go [directly](crate::serve::direct) to the dispatch.

use std::pin::pin;
use std::sync::{Arc, Mutex, OnceLock};

use rmcp::model::{ProtocolVersion, RequestId};
use rmcp::{Peer, RoleServer};
use tokio::runtime::Handle;
use tokio::task::AbortHandle;

use super::outbox::Outbox;
use crate::Caller;
use crate::context::Extensions;
use crate::mutex::lock;
use crate::reply::Revision;
use crate::serve::direct::Direct;
use crate::serve::intake::PlainCall;
use crate::serve::pace::{Pace, parking};

pub(super) struct DirectCalls {
    direct: Direct,
    caller: Caller,
    /// Set once rmcp has got through the opening. Questions go by way of it.
    peer: Arc<OnceLock<Peer<RoleServer>>>,
    has_initialized: bool,
    /// The calls whose answers are in the outbox, since the transport last looked.
    answered: Arc<Mutex<Vec<RequestId>>>,
}

/// A call may be cancelled while its answer is being written. The rest of the line must follow.
struct DrainOnDrop(Option<Outbox>);

impl Drop for DrainOnDrop {
    fn drop(&mut self) {
        if let (Some(outbox), Ok(runtime)) = (self.0.take(), Handle::try_current()) {
            runtime.spawn(outbox.drain());
        }
    }
}

impl DirectCalls {
    pub(super) fn new(direct: Direct, caller: Caller) -> Self {
        Self {
            direct,
            caller,
            peer: Arc::default(),
            has_initialized: false,
            answered: Arc::default(),
        }
    }

    pub(super) fn has_handler_beside(&self) -> bool {
        self.direct.has_handler_beside
    }

    pub(super) fn peer(&self) -> Arc<OnceLock<Peer<RoleServer>>> {
        Arc::clone(&self.peer)
    }

    /// Only an `initialize` that opens the connection makes a session.
    pub(super) fn note_initialize(&mut self) {
        self.has_initialized |= self.peer.get().is_none();
    }

    pub(super) fn revision_of(&self, call: &PlainCall) -> Option<ProtocolVersion> {
        let peer = self.peer.get()?;
        let client = self.has_initialized.then(|| peer.peer_info()).flatten();
        let session = client.map(|client| client.protocol_version.clone());
        self.direct.revision_of(call, session)
    }

    /// Aborting the Tokio task cancels the call.
    pub(super) fn start(
        &self,
        call: PlainCall,
        revision: ProtocolVersion,
        outbox: Outbox,
        pace: Arc<Pace>,
    ) -> AbortHandle {
        let id = call.id.clone();
        let server_info =
            (!revision.has_initialize()).then(|| Arc::clone(&self.direct.server_info));
        let (caller, peer) = (self.caller.clone(), self.peer.get());
        let mut answering = self
            .direct
            .answer(call, revision, caller, Extensions::default(), peer);
        let answered = Arc::clone(&self.answered);
        let task = tokio::spawn(async move {
            let outgoing = parking(Some(&pace), pin!(&mut answering)).await;
            {
                let revision = match &server_info {
                    Some(server_info) => Revision::Latest { server_info },
                    None => Revision::Older,
                };
                // Under one lock, so that the id is free by the time that the client has the answer.
                let mut answered = lock(&answered);
                let _ = outbox.push_with(|line| outgoing.write_response(line, &id, revision));
                answered.push(id);
            }
            pace.wake();
            drop(outgoing);
            let mut unfinished = DrainOnDrop(Some(outbox.clone()));
            let _ = outbox.drain().await;
            unfinished.0 = None;
        });
        task.abort_handle()
    }

    pub(super) fn for_each_answered(&self, mut visit: impl FnMut(&RequestId)) {
        for id in lock(&self.answered).drain(..) {
            visit(&id);
        }
    }
}
