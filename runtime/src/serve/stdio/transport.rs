//! What rmcp is given from stdin, and when.
//!
//! rmcp starts each request as soon as it gets it, so a request is kept from it while too much is
//! running, or while the client is behind with its reading. Reading goes on meanwhile, since a
//! cancellation or the answer to a question may be what lets a running call end.
//!
//! Once the queue is full too, reading stops, and the client's writes block. If the queue then does
//! not move for a while, reading goes on and new requests are refused, so a cancellation always
//! gets through. That takes a client who reads its answers, or else the refusals would pile up. A
//! request that has been in the queue for too long is refused too.
//!
//! rmcp's own transport gives calls in flight five seconds after the input ends. This one waits for
//! them all, for as long as someone can read their answers.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage, RequestId,
    ServerJsonRpcMessage, ServerNotification, ServerResult,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};

use super::Settings;
use super::batches::Batches;
use super::calls::DirectCalls;
use super::line::{BadLine, Line, LineReader, Message, Parsed};
use super::outbox::Outbox;
use super::schedule::{Request, Schedule};
use super::streams::{OutputWatch, Streams};
use crate::rmcp3::error_data;
use crate::serve::intake::{Sizes, Weight, has_batches};
use crate::serve::pace::Pace;
use crate::toolset::{Overload, Serving};

pub(super) struct LineTransport {
    lines: LineReader,
    outbox: Outbox,
    output_watch: OutputWatch,
    schedule: Schedule,
    batches: Batches,
    direct: Option<DirectCalls>,
    overload: Overload,
    pace: Arc<Pace>,
    serving: Arc<Serving>,
    /// A refusal has gone into an outbox that was full, so no more is read until it has room.
    has_overfilled_outbox: bool,
    /// Our requests that the client has yet to answer.
    server_requests: HashSet<RequestId>,
}

/// How a wait for the next thing to do ended.
enum Event {
    LineRead,
    /// Something that holds requests back may have changed.
    Change,
    /// The input has ended, and every answer is written.
    Done,
}

impl LineTransport {
    pub(super) fn new(streams: Streams, settings: Settings) -> Self {
        let limits = &settings.limits;
        let outbox = Outbox::new(streams.output, limits.serving.unsent_bytes);
        let mut lines = LineReader::new(streams.input, Sizes::of(limits));
        if settings
            .direct
            .as_ref()
            .is_none_or(DirectCalls::has_handler_beside)
        {
            lines.own_tools = Some(settings.mount.clone());
        }
        Self {
            lines,
            batches: Batches::new(outbox.clone(), limits.serving.unsent_bytes),
            outbox,
            output_watch: streams.output_watch,
            schedule: Schedule::new(limits.serving),
            direct: settings.direct,
            overload: Overload::default(),
            serving: Arc::clone(settings.mount.serving()),
            pace: settings.pace,
            has_overfilled_outbox: false,
            server_requests: HashSet::new(),
        }
    }

    pub(super) fn outbox(&self) -> Outbox {
        self.outbox.clone()
    }

    /// The message of the line that was read, if rmcp is to have it now.
    fn accept_line(&mut self) -> Option<ClientJsonRpcMessage> {
        match self.lines.take() {
            Line::One(parsed) => self.accept(parsed),
            Line::Batch(messages) => {
                self.write_unasked(|this| this.batches.open(messages));
                None
            }
        }
    }

    fn accept(&mut self, parsed: Parsed) -> Option<ClientJsonRpcMessage> {
        let (message, weight) = match parsed {
            Ok(parsed) => parsed,
            Err(bad_line) => return self.reject(bad_line),
        };
        self.finish_direct_calls();
        let revision = match (&message, &self.direct) {
            (Message::Call(call), Some(direct)) => direct.revision_of(call),
            _ => None,
        };
        let message = match (message, revision) {
            (Message::Call(call), Some(revision)) => {
                return self.start_or_hold(Request::Direct(call, revision), weight);
            }
            (message, _) => message.for_rmcp(),
        };
        if let JsonRpcMessage::Request(request) = message {
            if let (ClientRequest::InitializeRequest(_), Some(direct)) =
                (&request.request, &mut self.direct)
            {
                direct.note_initialize();
            }
            return self.start_or_hold(Request::ForRmcp(request), weight);
        }
        if let JsonRpcMessage::Notification(note) = &message
            && let Some(id) = cancelled(&note.notification)
        {
            self.schedule.cancel(id);
            if self.batches.awaits(id) {
                self.write_unasked(|this| this.batches.settle(id, None));
            }
        } else if let Some(id) = answered(&message) {
            self.server_requests.remove(id);
        }
        Some(message)
    }

    fn start_or_hold(&mut self, request: Request, weight: Weight) -> Option<ClientJsonRpcMessage> {
        if self.may_start(&request, weight) {
            return self.start(request, weight);
        }
        self.hold(request, weight);
        None
    }

    fn finish_direct_calls(&mut self) {
        if let Some(direct) = &self.direct {
            direct.for_each_answered(|id| drop(self.schedule.finish(id)));
        }
    }

    /// A request whose turn has come, or the failure of one of ours.
    fn next_without_reading(&mut self) -> Option<ClientJsonRpcMessage> {
        while !self.outbox.is_full()
            && !self.pace.is_ahead(self.schedule.running())
            && let Some((request, weight)) = self.schedule.dequeue()
        {
            if let Some(message) = self.start(request, weight) {
                return Some(message);
            }
        }
        self.refuse_the_overdue();
        if !self.lines.has_ended() {
            return None;
        }
        self.serving.closing.set();
        // The client can answer no more. A tool that has asked the user would otherwise wait in
        // vain.
        let id = self.server_requests.extract_if(|_| true).next()?;
        let error = ErrorData::internal_error("The client has gone", None);
        Some(JsonRpcMessage::error(error, Some(id)))
    }

    /// While the client is behind with its reading, the wait is its own doing, and is not timed.
    fn refuse_the_overdue(&mut self) {
        while !self.outbox.is_full() {
            let Some(request) = self.schedule.take_overdue() else {
                return;
            };
            self.refuse_for_overload(&request);
        }
        self.schedule.stop_the_clock();
    }

    fn refuse_for_overload(&mut self, request: &Request) {
        let error = error_data(self.overload.refusal());
        self.refuse(Some(request.id().clone()), error);
    }

    fn may_start(&self, request: &Request, weight: Weight) -> bool {
        // A ping goes ahead, or the client would take a busy server for a dead one.
        let has_turn = request.is(|it| matches!(it, ClientRequest::PingRequest(_)))
            || (!self.schedule.has_waiting() && self.schedule.has_room_for(weight));
        has_turn && !self.outbox.is_full()
    }

    /// `None` means that the request was refused, or is not for rmcp.
    fn start(&mut self, request: Request, weight: Weight) -> Option<ClientJsonRpcMessage> {
        let Ok(task) = self.schedule.start(&request, weight) else {
            let error = ErrorData::invalid_request("A request with this id is still running", None);
            self.refuse(Some(request.id().clone()), error);
            return None;
        };
        match request {
            Request::ForRmcp(request) => Some(JsonRpcMessage::Request(request)),
            Request::Direct(call, revision) => {
                let (outbox, pace) = (self.outbox.clone(), Arc::clone(&self.pace));
                *task = self
                    .direct
                    .as_ref()
                    .map(|it| it.start(call, revision, outbox, pace));
                None
            }
        }
    }

    fn hold(&mut self, request: Request, weight: Weight) {
        if self.schedule.queue_is_full() {
            self.refuse_for_overload(&request);
        } else {
            self.schedule.enqueue(request, weight);
        }
    }

    fn reject(&mut self, line: BadLine) -> Option<ClientJsonRpcMessage> {
        match line {
            BadLine::Request(id, error) => self.refuse(id, *error),
            BadLine::Answer(id, error) => {
                if self.server_requests.remove(&id) {
                    return Some(JsonRpcMessage::error(*error, Some(id)));
                }
            }
            BadLine::Ignored => {}
        }
        None
    }

    /// Answers a request that rmcp never sees.
    fn refuse(&mut self, id: Option<RequestId>, error: ErrorData) {
        self.write_unasked(|this| this.push(&JsonRpcMessage::error(error, id)));
    }

    /// Writes what `push` puts in the outbox, when rmcp has not asked to send anything.
    fn write_unasked(&mut self, push: impl FnOnce(&mut Self) -> io::Result<()>) {
        self.has_overfilled_outbox = self.outbox.is_full();
        if push(self).is_ok() {
            tokio::spawn(self.outbox.clone().drain());
        }
    }

    fn push(&mut self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        match answered(message) {
            Some(id) if self.batches.awaits(id) => self.batches.settle(id, Some(message)),
            _ => self.outbox.push(message),
        }
    }

    /// Whether there is more to wait for than the next line.
    fn is_held_up(&self) -> bool {
        self.schedule.has_waiting() || self.has_overfilled_outbox || self.lines.has_ended()
    }

    /// Waits for a line if one may be read, and for whatever but the end of a call may let a request
    /// start.
    async fn next_event(&mut self) -> Event {
        if self.lines.has_ended() {
            return self.next_event_after_input().await;
        }
        let outbox_is_full = self.outbox.is_full();
        if !outbox_is_full {
            self.has_overfilled_outbox = false;
        }
        if outbox_is_full && (self.has_overfilled_outbox || self.schedule.queue_is_full()) {
            self.outbox.room().await;
            return Event::Change;
        }
        if self.schedule.queue_is_full() {
            let time_to_move = self.schedule.time_to_move();
            if !time_to_move.is_zero() {
                let _ = tokio::time::timeout(time_to_move, self.outbox.room()).await;
                return Event::Change;
            }
        }
        tokio::select! {
            biased;
            () = self.outbox.room() => Event::Change,
            () = self.lines.read() => Event::LineRead,
        }
    }

    async fn next_event_after_input(&mut self) -> Event {
        let is_answered = self.schedule.running() == 0 && !self.schedule.has_waiting();
        tokio::select! {
            biased;
            _ = self.outbox.clone().drain(), if is_answered => return Event::Done,
            () = self.outbox.room() => {}
            () = self.output_watch.reader_gone() => self.outbox.mark_broken(),
        }
        Event::Change
    }
}

/// The request that a message answers.
fn answered<Q, R, N>(message: &JsonRpcMessage<Q, R, N>) -> Option<&RequestId> {
    match message {
        JsonRpcMessage::Response(response) => Some(&response.id),
        JsonRpcMessage::Error(error) => error.id.as_ref(),
        _ => None,
    }
}

/// The request that a notification cancels.
fn cancelled(notification: &ClientNotification) -> Option<&RequestId> {
    let ClientNotification::CancelledNotification(cancelled) = notification else {
        return None;
    };
    cancelled.params.request_id.as_ref()
}

impl Transport<RoleServer> for LineTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if let Some(id) = answered(&message) {
            self.schedule.finish(id);
            self.pace.wake();
        } else if let JsonRpcMessage::Request(request) = &message {
            self.server_requests.insert(request.id.clone());
        } else if let JsonRpcMessage::Notification(note) = &message
            && let ServerNotification::CancelledNotification(withdrawal) = &note.notification
            && let Some(id) = &withdrawal.params.request_id
        {
            self.server_requests.remove(id);
        }
        if let JsonRpcMessage::Response(response) = &message
            && let ServerResult::InitializeResult(agreed) = &response.result
        {
            self.lines.takes_batches = has_batches(&agreed.protocol_version);
        }
        let queued = self.push(&message);
        if matches!(message, JsonRpcMessage::Notification(_)) && self.outbox.is_full() {
            // rmcp drops this future if the call is cancelled, and a full outbox lets no other
            // request in.
            tokio::spawn(self.outbox.clone().drain());
        }
        let outbox = self.outbox.clone();
        async move { queued.and(outbox.drain().await) }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            self.finish_direct_calls();
            if self.pace.is_ahead(self.schedule.running()) {
                self.pace.parking().await;
                continue;
            }
            if let Some(parsed) = self.batches.next_message() {
                match self.accept(parsed) {
                    Some(message) => return Some(message),
                    None => continue,
                }
            }
            if self.is_held_up() {
                if let Some(message) = self.next_without_reading() {
                    return Some(message);
                }
                let pace = Arc::clone(&self.pace);
                let event = tokio::select! {
                    biased;
                    () = pace.parking() => Event::Change,
                    () = self.schedule.next_overdue() => Event::Change,
                    event = self.next_event() => event,
                };
                match event {
                    Event::LineRead => {}
                    Event::Change => continue,
                    Event::Done => return None,
                }
            } else {
                self.lines.read().await;
            }
            if let Some(message) = self.accept_line() {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.outbox.clone().drain().await
    }
}

#[cfg(test)]
mod tests;
