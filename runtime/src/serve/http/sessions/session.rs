//! One session: how much it is in use, and which answers it keeps.
//!
//! rmcp gives each request a channel, and keeps what was sent on it for a minute after the answer,
//! so that a client whose connection broke can resume it. That would be a minute's worth of every
//! result. So the stream that reads a channel decides when it is dropped. If it has passed the
//! answer on, or the call was cancelled, the channel is freed. If the client went first, the
//! channel is kept, as one of a bounded number.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::Stream;
use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, ProtocolVersion, RequestId,
};
use rmcp::transport::common::server_side_http::session_id;
use rmcp::transport::streamable_http_server::session::local::{
    EventId, LocalSessionHandle, SessionError, StreamableHttpMessageReceiver,
};
use rmcp::transport::streamable_http_server::session::{ServerSseMessage, SessionId};
use tokio::sync::watch;
use tokio::time::Instant;

use super::pending::PendingRequests;
use crate::Caller;
use crate::context::{Connection, ConnectionState};
use crate::mutex::lock;
use crate::serve::unserved::unserved;

/// How long a client that has no stream open counts as being there, after its last request.
const STILL_THERE: Duration = Duration::from_secs(30);

/// How long a client is told to wait before it opens a broken stream again. It is rmcp's default.
const RETRY: Duration = Duration::from_secs(3);

/// rmcp's number for the channel of one request.
type Channel = u64;

pub(in crate::serve::http) struct Session {
    handle: LocalSessionHandle,
    /// The id that its client gets. For an anonymous client that is the only credential, so it is
    /// not rmcp's own id, which rmcp logs.
    pub(super) client_id: SessionId,
    /// Who may use it. Anonymous callers are one owner.
    pub(super) owner: String,
    /// Whose limit it counts against.
    pub(super) caller: String,
    pub(super) pending: PendingRequests,
    /// Set once `initialize` has been answered.
    revision: OnceLock<ProtocolVersion>,
    most_broken: usize,
    state: Mutex<State>,
    /// Read-locked while a stream is being resumed.
    resuming: tokio::sync::RwLock<()>,
}

struct State {
    last_used: Instant,
    /// How many streams read each channel. Resuming one may make it two for a moment.
    readers: HashMap<Channel, usize>,
    /// The channels whose stream broke before the answer, oldest first.
    broken: VecDeque<Channel>,
    /// The request of each channel, until it is answered or the channel is freed.
    unanswered: HashMap<Channel, Unanswered>,
    /// How many streams are open for messages that belong to no request.
    listeners: usize,
    has_ended: bool,
}

struct Unanswered {
    id: RequestId,
    /// Tells a call whether anyone listens for its answer.
    connection: watch::Sender<ConnectionState>,
    is_cancelled: bool,
}

/// The idlest session has the least.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Usage {
    has_call_in_flight: bool,
    /// A client that has left without a word no longer listens. But a newcomer does not listen yet,
    /// and some clients never do.
    is_there: bool,
    /// Other things being equal, the caller with most sessions gives way.
    sessions_of_its_caller: Reverse<usize>,
    last_used: Instant,
}

/// The events for one HTTP response.
pub(in crate::serve::http) struct Events {
    session: Arc<Session>,
    receiver: StreamableHttpMessageReceiver,
    /// It goes before the receiver's events.
    opening: Option<ServerSseMessage>,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Open,
    /// The answer has been passed on, the call was cancelled, or another stream has resumed it.
    Over,
}

impl Session {
    pub(super) fn new(handle: LocalSessionHandle, caller: &Caller, most_broken: usize) -> Self {
        let state = State {
            last_used: Instant::now(),
            readers: HashMap::new(),
            broken: VecDeque::new(),
            unanswered: HashMap::new(),
            listeners: 0,
            has_ended: false,
        };
        Self {
            handle,
            client_id: session_id(),
            owner: caller.owner(),
            caller: caller.label(),
            pending: PendingRequests::default(),
            revision: OnceLock::new(),
            most_broken,
            state: Mutex::new(state),
            resuming: tokio::sync::RwLock::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(super) fn touch(&self) {
        self.state().last_used = Instant::now();
    }

    pub(super) fn note_revision(&self, revision: &ProtocolVersion) {
        self.revision.get_or_init(|| revision.clone());
    }

    pub(in crate::serve::http) fn revision(&self) -> Option<&ProtocolVersion> {
        self.revision.get()
    }

    /// Whether a stream may open with an event that has only an id, from which to resume it. That
    /// is new in 2025-11-25, and older clients try to parse the event as a message.
    fn takes_empty_events(&self) -> bool {
        self.revision() >= Some(&ProtocolVersion::V_2025_11_25)
    }

    pub(super) fn note_cancellation(&self, id: &RequestId) {
        for request in self.state().unanswered.values_mut() {
            request.is_cancelled |= request.id == *id;
        }
    }

    /// Whether some stream reads this channel, and an answer is still to come on it.
    pub(super) fn will_answer_on(&self, channel: Channel) -> bool {
        let state = self.state();
        let request = state.unanswered.get(&channel);
        state.readers.contains_key(&channel) && request.is_some_and(|it| !it.is_cancelled)
    }

    pub(super) fn end(&self) {
        self.state().has_ended = true;
        self.pending.end_all();
    }

    pub(super) fn usage(&self, sessions_of_its_caller: usize, now: Instant) -> Usage {
        let state = self.state();
        Usage {
            has_call_in_flight: !state.readers.is_empty() || !self.pending.is_empty(),
            is_there: state.listeners > 0 || now.duration_since(state.last_used) < STILL_THERE,
            sessions_of_its_caller: Reverse(sessions_of_its_caller),
            last_used: state.last_used,
        }
    }

    pub(in crate::serve::http) async fn request(
        self: Arc<Self>,
        mut message: ClientJsonRpcMessage,
    ) -> Result<Events, SessionError> {
        let receiver = self.handle.establish_request_wise_channel().await?;
        let channel = receiver.http_request_id;
        let events = Events::new(Arc::clone(&self), receiver);
        if let (JsonRpcMessage::Request(request), Some(channel)) = (&mut message, channel) {
            let (connection, of_the_call) = Connection::open();
            request.request.extensions_mut().insert(of_the_call);
            let request = Unanswered {
                id: request.id.clone(),
                connection,
                is_cancelled: false,
            };
            self.state().unanswered.insert(channel, request);
        }
        self.handle.push_message(message, channel).await?;
        Ok(events)
    }

    /// The stream for messages that belong to no request.
    pub(super) async fn listen(self: Arc<Self>) -> Result<Events, SessionError> {
        let receiver = self.handle.establish_common_channel().await?;
        let mut events = Events::new(self, receiver);
        // To rmcp, this id means that none of the stream's events has been read.
        events.opening = Some(ServerSseMessage::priming("0", RETRY));
        Ok(events)
    }

    pub(super) async fn resume(self: Arc<Self>, last: EventId) -> Result<Events, SessionError> {
        let _resuming = self.resuming.read().await;
        let receiver = self.handle.resume(last).await?;
        Ok(Events::new(Arc::clone(&self), receiver))
    }

    /// Called when a stream of this channel has been dropped.
    async fn settle(&self, channel: Channel, progress: Progress) {
        // Resuming a channel ends its earlier stream. That must not pass for a cancellation, so
        // wait until the new stream has been counted among the readers.
        let resuming = self.resuming.write().await;
        let unwanted = self
            .state()
            .unwanted_after(channel, progress, self.most_broken);
        drop(resuming);
        if let Some(channel) = unwanted {
            self.state().unanswered.remove(&channel);
            // If the session has ended, so has the channel.
            let _ = self.handle.close_request_wise_channel(channel).await;
        }
    }
}

impl State {
    fn tell_call(&self, channel: Channel, connection: ConnectionState) {
        if let Some(request) = self.unanswered.get(&channel) {
            request.connection.send_replace(connection);
        }
    }

    /// Counts a reader out, and gives a channel that nobody will read again, if there now is one.
    fn unwanted_after(
        &mut self,
        channel: Channel,
        progress: Progress,
        most_broken: usize,
    ) -> Option<Channel> {
        self.last_used = Instant::now();
        let readers = self.readers.get_mut(&channel)?;
        *readers -= 1;
        if *readers > 0 {
            return None;
        }
        self.readers.remove(&channel);
        if progress == Progress::Over {
            return Some(channel);
        }
        self.broken.push_back(channel);
        if self.broken.len() > most_broken {
            return self.broken.pop_front();
        }
        None
    }
}

impl Events {
    fn new(session: Arc<Session>, receiver: StreamableHttpMessageReceiver) -> Self {
        if let Some(channel) = receiver.http_request_id {
            let mut state = session.state();
            *state.readers.entry(channel).or_default() += 1;
            state.broken.retain(|broken| *broken != channel);
            state.tell_call(channel, ConnectionState::Open);
        } else {
            session.state().listeners += 1;
        }
        Self {
            session,
            receiver,
            opening: None,
            progress: Progress::Open,
        }
    }

    /// The next event that this client can read.
    fn poll_event(&mut self, cx: &mut Context<'_>) -> Poll<Option<ServerSseMessage>> {
        loop {
            let event = match self.opening.take() {
                Some(opening) => Some(opening),
                None => ready!(self.receiver.inner.poll_recv(cx)),
            };
            let is_empty = event.as_ref().is_some_and(|it| it.message.is_none());
            if !is_empty || self.session.takes_empty_events() {
                return Poll::Ready(event);
            }
        }
    }
}

impl Stream for Events {
    type Item = ServerSseMessage;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<ServerSseMessage>> {
        let event = ready!(self.poll_event(cx));
        if event.as_ref().is_none_or(is_answer) {
            self.progress = Progress::Over;
            // rmcp ends a session's streams without a word, and the client would wait for its
            // answer.
            let mut state = self.session.state();
            // A stream also ends when another resumes it, and that one must still find the request.
            if (event.is_some() || state.has_ended)
                && let Some(channel) = self.receiver.http_request_id
                && let Some(Unanswered { id, connection, .. }) = state.unanswered.remove(&channel)
            {
                if event.is_some() {
                    connection.send_replace(ConnectionState::Answered);
                    return Poll::Ready(event);
                }
                // The session is not kept locked while the log is written.
                drop(state);
                let answer = JsonRpcMessage::error(session_ended(), Some(id));
                return Poll::Ready(Some(ServerSseMessage::from_message(answer)));
            }
        }
        Poll::Ready(event)
    }
}

/// The answer to a request whose response had begun when its session ended.
pub(in crate::serve::http) fn session_ended() -> ErrorData {
    let message = "The session ended before this request was answered";
    unserved("session_ended", message)
}

fn is_answer(event: &ServerSseMessage) -> bool {
    matches!(
        event.message.as_deref(),
        Some(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_))
    )
}

impl Drop for Events {
    fn drop(&mut self) {
        let mut state = self.session.state();
        match self.receiver.http_request_id {
            None => state.listeners -= 1,
            Some(channel) => {
                let is_resumed = state.readers.get(&channel).is_some_and(|count| *count > 1);
                if self.progress == Progress::Open && !is_resumed {
                    state.tell_call(channel, ConnectionState::Broken);
                }
            }
        }
        drop(state);
        if let Some(channel) = self.receiver.http_request_id
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let session = Arc::clone(&self.session);
            let progress = self.progress;
            runtime.spawn(async move { session.settle(channel, progress).await });
        }
    }
}
