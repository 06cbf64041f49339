//! rmcp's sessions, with a cap on their number. By itself rmcp keeps as many as anyone opens.

use std::sync::{Arc, Mutex, MutexGuard};

use futures_util::Stream;
use http::request::Parts;
use http::{HeaderMap, HeaderValue};
use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, GetExtensions, Implementation,
    JsonRpcMessage, RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::transport::streamable_http_server::session::local::{
    LocalSessionManager, LocalSessionManagerError as Error, SessionTransport,
};
use rmcp::transport::streamable_http_server::session::{
    ServerSseMessage, SessionId, SessionManager,
};

use super::SESSION_ID;
use super::pending::Pending;
use super::session::Session;
use super::table::Table;
use crate::Caller;
use crate::mutex::lock;
use crate::rmcp3::caller_of_request;
use crate::serve::http::limits::SessionLimits;
use crate::text::truncate;

pub(in crate::serve::http) struct BoundedSessions {
    local: Arc<LocalSessionManager>,
    limits: SessionLimits,
    open: Mutex<Table>,
}

impl BoundedSessions {
    pub(in crate::serve::http) fn new(limits: SessionLimits) -> Self {
        Self {
            local: Arc::default(),
            limits,
            open: Mutex::default(),
        }
    }

    fn open(&self) -> MutexGuard<'_, Table> {
        lock(&self.open)
    }

    /// Finds a session, and notes that it is in use.
    pub(in crate::serve::http) fn touch(&self, id: &str) -> Option<Arc<Session>> {
        let session = self.open().get(id).cloned()?;
        session.touch();
        Some(session)
    }

    fn find(&self, id: &SessionId) -> Result<Arc<Session>, Error> {
        self.touch(id)
            .ok_or_else(|| Error::SessionNotFound(id.clone()))
    }

    /// Puts rmcp's id of a session in place of the client's.
    ///
    /// rmcp lets anyone who sends a session's id use that session, and read the answers and
    /// questions on its streams. So an id that is not the caller's own becomes one that no session
    /// has.
    pub(in crate::serve::http) fn translate_request(&self, request: &mut Parts) {
        if !request.headers.contains_key(SESSION_ID) {
            return;
        }
        let owner = caller_of_request(request).owner();
        let open = self.open();
        for (name, value) in &mut request.headers {
            if name == SESSION_ID {
                let client_id = value.to_str().unwrap_or_default();
                *value = header_of(open.id_of(client_id, &owner));
            }
        }
    }

    /// Puts the client's id of a new session in place of rmcp's.
    pub(in crate::serve::http) fn translate_response(&self, headers: &mut HeaderMap) {
        if let Some(value) = headers.get_mut(SESSION_ID) {
            let open = self.open();
            let session = open.get(value.to_str().unwrap_or_default());
            *value = header_of(session.map(|session| &session.client_id));
        }
    }

    /// Tells the session that these headers name, if there is one, of a request that is on its way.
    pub(in crate::serve::http) fn announce(
        &self,
        headers: &HeaderMap,
        id: RequestId,
    ) -> Option<Pending> {
        let session_id = headers.get(SESSION_ID)?.to_str().ok()?;
        // The table stays locked, so that the session cannot end before it has the request.
        Some(self.open().get(session_id)?.pending.add(id))
    }

    /// For a `GET` that rmcp has answered: whether it resumes a call that has nothing more to send.
    pub(in crate::serve::http) fn resumes_in_vain(&self, headers: &HeaderMap) -> bool {
        let header = |name| headers.get(name)?.to_str().ok();
        // rmcp writes the id of a call's event as `index/channel`.
        let channel = header("last-event-id").and_then(|id| id.split_once('/')?.1.parse().ok());
        let session = header(SESSION_ID).and_then(|id| self.open().get(id).cloned());
        match (session, channel) {
            (Some(session), Some(channel)) => !session.will_answer_on(channel),
            _ => false,
        }
    }

    /// Adds a session, and ends the idlest if that makes one too many.
    fn insert(&self, id: SessionId, session: Session) {
        let mut open = self.open();
        if let Some(surplus) = open.surplus(&session.caller, &self.limits) {
            open.end(&surplus);
            let local = Arc::clone(&self.local);
            tokio::spawn(async move { local.close_session(&surplus).await });
        }
        open.insert(id, session);
    }
}

/// For `None`, an id that no session has.
fn header_of(id: Option<&SessionId>) -> HeaderValue {
    id.and_then(|id| HeaderValue::from_str(id).ok())
        .unwrap_or(HeaderValue::from_static("unknown"))
}

fn sender_of(message: &ClientJsonRpcMessage) -> Caller {
    if let JsonRpcMessage::Request(request) = message
        && let Some(http) = request.request.extensions().get()
    {
        return caller_of_request(http);
    }
    Caller::anonymous()
}

/// rmcp keeps a client's `initialize` for as long as its session lasts, and that may be a large
/// tree. All that we read of it is the revision, and whether the client can ask its user.
fn keep_only_what_is_read(message: &mut ClientJsonRpcMessage) {
    if let JsonRpcMessage::Request(request) = message
        && let ClientRequest::InitializeRequest(initialize) = &mut request.request
    {
        let sent = &mut initialize.params;
        let elicitation = sent.capabilities.elicitation.take();
        sent.capabilities = Default::default();
        sent.capabilities.elicitation = elicitation;
        sent.client_info = Implementation::new(
            truncate(&sent.client_info.name, 200),
            truncate(&sent.client_info.version, 200),
        );
        sent.meta = None;
    }
}

impl SessionManager for BoundedSessions {
    type Error = Error;
    type Transport = SessionTransport;

    async fn create_session(&self) -> Result<(SessionId, SessionTransport), Error> {
        self.local.create_session().await
    }

    /// This is the first that we learn of the session's caller.
    async fn initialize_session(
        &self,
        id: &SessionId,
        mut message: ClientJsonRpcMessage,
    ) -> Result<ServerJsonRpcMessage, Error> {
        keep_only_what_is_read(&mut message);
        let handle = self.local.sessions.read().await.get(id).cloned();
        let handle = handle.ok_or_else(|| Error::SessionNotFound(id.clone()))?;
        let caller = sender_of(&message);
        self.insert(
            id.clone(),
            Session::new(handle, &caller, self.limits.broken_streams),
        );
        let answer = self.local.initialize_session(id, message).await?;
        if let JsonRpcMessage::Response(response) = &answer
            && let ServerResult::InitializeResult(agreed) = &response.result
            && let Some(session) = self.touch(id)
        {
            session.note_revision(&agreed.protocol_version);
        }
        Ok(answer)
    }

    async fn has_session(&self, id: &SessionId) -> Result<bool, Error> {
        Ok(self.touch(id).is_some())
    }

    /// rmcp calls this however a session has ended.
    async fn close_session(&self, id: &SessionId) -> Result<(), Error> {
        self.open().end(id);
        self.local.close_session(id).await
    }

    async fn create_stream(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static, Error> {
        Ok(self.find(id)?.request(message).await?)
    }

    async fn accept_message(
        &self,
        id: &SessionId,
        message: ClientJsonRpcMessage,
    ) -> Result<(), Error> {
        if let JsonRpcMessage::Notification(note) = &message
            && let ClientNotification::CancelledNotification(cancelled) = &note.notification
            && let Some(request_id) = &cancelled.params.request_id
            && let Some(session) = self.touch(id)
        {
            session.pending.cancel(request_id).await;
            session.note_cancellation(request_id);
        }
        self.local.accept_message(id, message).await
    }

    async fn create_standalone_stream(
        &self,
        id: &SessionId,
    ) -> Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static, Error> {
        Ok(self.find(id)?.listen().await?)
    }

    async fn resume(
        &self,
        id: &SessionId,
        last_event_id: String,
    ) -> Result<impl Stream<Item = ServerSseMessage> + Send + Sync + 'static, Error> {
        Ok(self.find(id)?.resume(last_event_id.parse()?).await?)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_session_keeps_no_more_of_initialize_than_is_read() {
        let large = json!({ "x": vec![json!({}); 1000] });
        let params = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": { "elicitation": { "form": {} }, "experimental": { "a": large }, "extensions": { "a/b": large } },
            "clientInfo": { "name": "n".repeat(9000), "version": "1", "description": "d".repeat(9000) },
        });
        let sent = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
        let mut message = serde_json::from_value(sent).unwrap();
        keep_only_what_is_read(&mut message);
        let kept = json!(message);
        assert_eq!(
            kept["params"]["capabilities"],
            json!({ "elicitation": { "form": {} } })
        );
        assert_eq!(kept["params"]["protocolVersion"], "2025-11-25");
        assert!(kept.to_string().len() < 500, "{kept}");
    }
}
