//! The calls on stdio that go [directly](crate::serve::direct) to the dispatch.

use std::pin::pin;
use std::sync::{Arc, Mutex, OnceLock};

use rmcp::model::{ProtocolVersion, RequestId};
use rmcp::{Peer, RoleServer};
use tokio::task::AbortHandle;

use super::outbox::Outbox;
use crate::Caller;
use crate::context::Extensions;
use crate::mutex::lock;
use crate::serve::direct::{Direct, result_type};
use crate::serve::intake::ParsedCall;
use crate::serve::pace::{Pace, parking};

pub(super) struct DirectCalls {
    direct: Direct,
    caller: Caller,
    /// Set once rmcp has got through the opening. Progress and questions go by way of it.
    peer: Arc<OnceLock<Peer<RoleServer>>>,
    has_initialized: bool,
    /// The calls whose answers are in the outbox, since the transport last looked.
    answered: Arc<Mutex<Vec<RequestId>>>,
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

    pub(super) fn peer(&self) -> Arc<OnceLock<Peer<RoleServer>>> {
        Arc::clone(&self.peer)
    }

    /// Only an `initialize` that opens the connection makes a session.
    pub(super) fn note_initialize(&mut self) {
        self.has_initialized |= self.peer.get().is_none();
    }

    pub(super) fn revision_of(&self, call: &ParsedCall) -> Option<ProtocolVersion> {
        let peer = self.peer.get()?;
        let client = self.has_initialized.then(|| peer.peer_info()).flatten();
        let session = client.map(|client| client.protocol_version.clone());
        self.direct.revision_of(call, session)
    }

    /// Aborting the Tokio task cancels the call.
    pub(super) fn start(
        &self,
        call: ParsedCall,
        revision: ProtocolVersion,
        outbox: Outbox,
        pace: Arc<Pace>,
    ) -> AbortHandle {
        let (id, result_type) = (call.id.clone(), result_type(&revision));
        let (caller, peer) = (self.caller.clone(), self.peer.get());
        let mut answering = self
            .direct
            .answer(call, revision, caller, Extensions::default(), peer);
        let answered = Arc::clone(&self.answered);
        let task = tokio::spawn(async move {
            let outgoing = parking(Some(&pace), pin!(&mut answering)).await;
            {
                // Under one lock, so that the id is free by the time that the client has the answer.
                let mut answered = lock(&answered);
                let _ = outbox.push_with(|line| outgoing.write_response(line, &id, result_type));
                answered.push(id);
            }
            pace.wake();
            drop(outgoing);
            let _ = outbox.drain().await;
        });
        task.abort_handle()
    }

    pub(super) fn for_each_answered(&self, mut visit: impl FnMut(&RequestId)) {
        for id in lock(&self.answered).drain(..) {
            visit(&id);
        }
    }
}
