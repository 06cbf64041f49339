//! The open sessions, and which of them must go to make room.

use std::collections::HashMap;
use std::sync::Arc;

use rmcp::transport::streamable_http_server::session::SessionId;
use tokio::time::Instant;

use super::session::Session;
use crate::serve::http::limits::SessionLimits;

/// An `id` here is rmcp's, and not the one that the client has.
#[derive(Default)]
pub(super) struct Table {
    by_id: HashMap<SessionId, Arc<Session>>,
    id_by_client_id: HashMap<SessionId, SessionId>,
    count_by_caller: HashMap<String, usize>,
}

impl Table {
    pub(super) fn get(&self, id: &str) -> Option<&Arc<Session>> {
        self.by_id.get(id)
    }

    /// The id of the session that a client names, if that session is this owner's.
    pub(super) fn id_of(&self, client_id: &str, owner: &str) -> Option<&SessionId> {
        let id = self.id_by_client_id.get(client_id)?;
        (self.get(id)?.owner == owner).then_some(id)
    }

    pub(super) fn insert(&mut self, id: SessionId, session: Session) {
        self.id_by_client_id
            .insert(session.client_id.clone(), id.clone());
        *self
            .count_by_caller
            .entry(session.caller.clone())
            .or_default() += 1;
        self.by_id.insert(id, Arc::new(session));
    }

    pub(super) fn end(&mut self, id: &str) {
        let Some(session) = self.by_id.remove(id) else {
            return;
        };
        session.end();
        self.id_by_client_id.remove(&session.client_id);
        if let Some(count) = self.count_by_caller.get_mut(&session.caller) {
            *count -= 1;
            if *count == 0 {
                self.count_by_caller.remove(&session.caller);
            }
        }
    }

    /// The session that must end before this caller may have one more, if there is no room.
    pub(super) fn surplus(&self, caller: &str, limits: &SessionLimits) -> Option<SessionId> {
        if self.count_of(caller) >= limits.per_caller {
            self.idlest(|session| session.caller == caller)
        } else if self.by_id.len() >= limits.in_all {
            self.idlest(|_| true)
        } else {
            None
        }
    }

    fn count_of(&self, caller: &str) -> usize {
        self.count_by_caller.get(caller).copied().unwrap_or(0)
    }

    fn idlest(&self, may_end: impl Fn(&Session) -> bool) -> Option<SessionId> {
        let candidates = self.by_id.iter().filter(|(_, session)| may_end(session));
        let now = Instant::now();
        let usage = |session: &Session| session.usage(self.count_of(&session.caller), now);
        let (id, _) = candidates.min_by_key(|(_, session)| usage(session))?;
        Some(id.clone())
    }
}
