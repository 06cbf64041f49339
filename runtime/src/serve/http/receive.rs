//! Reading the body of a `POST`, within the limits on size, time and memory.
//!
//! A large request takes memory twice. As its body arrives, it takes a seat in the waiting room.
//! Once it is measured, it waits for room to run in, gives the seat back, and keeps that room until
//! its call ends. A small request takes a seat only if it has to wait.

use std::fmt;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::response::IntoResponse;
use bytes::Buf;
use http::request::Parts;
use http::{Response, StatusCode};
use http_body::Body as _;
use http_body_util::BodyExt;
use rmcp::ErrorData;
use rmcp::model::{ErrorCode, RequestId};
use tokio::time::Instant;

use super::errors::{error_response, no_session, overloaded};
use super::sessions::{BoundedSessions, Withdrawal};
use super::waiting_room::{Seat, WaitingRoom};
use super::{events, places};
use crate::budget::{Budget, Held};
use crate::limits::SMALL_MESSAGE_BYTES;
use crate::rmcp3::caller_of_request;
use crate::serve::intake::{
    Content, Heading, Id, Incoming, Kind, Measured, PlainCall, Sizes, messages_in,
};
use crate::toolset::{Overload, Sent};
use crate::{Caller, Limits};

/// The body timeout starts again after this many bytes, so that a large body may take longer than a
/// small one.
const BYTES_PER_TIMEOUT: usize = 1 << 20;

pub(super) struct Receiver {
    sizes: Sizes,
    timeout: Duration,
    queue_timeout: Duration,
    sessions: Arc<BoundedSessions>,
    waiting_room: WaitingRoom,
    overload: Overload,
    large_running: Budget,
    /// Small requests have half of the memory to themselves, so that they never wait behind a large
    /// one.
    small_running: Budget,
}

/// A message that is within the limits on size.
pub(super) struct Received {
    pub(super) heading: Heading,
    content: Content,
    /// The message again, if it is a plain call.
    pub(super) call: Option<PlainCall>,
    /// Only a large body has one. The messages of a batch share theirs.
    seat: Option<Arc<Seat>>,
}

/// The answer to a body that is not passed on.
type Refusal = Box<Response<Body>>;

impl Receiver {
    pub(super) fn new(limits: &Limits, timeout: Duration, sessions: Arc<BoundedSessions>) -> Self {
        Self {
            sizes: Sizes::of(limits),
            timeout,
            queue_timeout: limits.serving.queue_timeout,
            sessions,
            waiting_room: WaitingRoom::new(limits.serving.waiting_bytes),
            overload: Overload::default(),
            large_running: Budget::new(limits.serving.running_bytes / 2),
            small_running: Budget::new(limits.serving.running_bytes / 2),
        }
    }

    pub(super) async fn receive<B>(&self, request: &Parts, body: B) -> Result<Received, Refusal>
    where
        B: http_body::Body<Data: Send, Error: fmt::Display> + Send,
    {
        let (incoming, seat) = self.read(&caller_of_request(request), body).await?;
        Received::new(incoming, seat.map(Arc::new))
    }

    /// The messages of a batch.
    pub(super) fn split(
        &self,
        batch: Received,
    ) -> Result<Vec<Result<Received, Refusal>>, ErrorData> {
        let mut messages = Vec::new();
        for text in messages_in(batch.text())? {
            let mut incoming = Incoming::new(self.sizes);
            incoming.push(text);
            messages.push(Received::new(incoming, batch.seat.clone()));
        }
        Ok(messages)
    }

    /// Gives the message to `pass_on` once there is room to run it, unless its session withdraws it
    /// first, or it has waited too long.
    pub(super) async fn in_turn<F: Future<Output = Response<Body>>>(
        &self,
        mut request: Parts,
        mut received: Received,
        pass_on: impl FnOnce(Parts, Received) -> F,
    ) -> Response<Body> {
        let id = received.request_id();
        let pending = (id.clone()).and_then(|id| self.sessions.announce(&request.headers, id));
        let passing_on = async move {
            // A cancellation or the answer to a question needs neither a place nor room, since it
            // may be what frees some.
            if received.heading.id == Id::Absent || received.heading.kind == Kind::Answer {
                return pass_on(request, received).await;
            }
            let Ok(place) = places::for_request(&request) else {
                return overloaded(&self.overload, id);
            };
            if !is_plain_subscription(&received) {
                let caller = caller_of_request(&request);
                let Some(room) = self.room_for(&caller, &received).await else {
                    return overloaded(&self.overload, id);
                };
                request.extensions.insert(room);
            }
            received.seat = None;
            holding(place, pass_on(request, received).await)
        };
        let withdrawn = async move {
            match pending {
                Some(mut pending) => pending.withdrawn().await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            withdrawal = withdrawn => response_to(withdrawal),
            response = passing_on => response,
        }
    }

    /// Gives a `GET`, with which an older client opens or resumes a stream, to `pass_on`.
    pub(super) async fn open_stream<F: Future<Output = Response<Body>>>(
        &self,
        request: Parts,
        pass_on: impl FnOnce(Parts, Body) -> F,
    ) -> Response<Body> {
        let Ok(place) = places::for_request(&request) else {
            return overloaded(&self.overload, None);
        };
        let headers = request.headers.clone();
        let response = pass_on(request, Body::empty()).await;
        // A client resumes any stream that ended with no answer, even that of a call which it has
        // cancelled. After an empty stream it would open another. 204 is how SSE says to stop.
        if response.status() == StatusCode::OK && self.sessions.resumes_in_vain(&headers) {
            return StatusCode::NO_CONTENT.into_response();
        }
        holding(place, response)
    }

    /// `None` if no room came in time, or there was none to wait in.
    async fn room_for(&self, caller: &Caller, received: &Received) -> Option<Held> {
        let weight = received.content.weight;
        let budget = match received.seat {
            Some(_) => &self.large_running,
            None => &self.small_running,
        };
        if let Some(room) = budget.try_take(caller, weight.in_work) {
            return Some(room);
        }
        let _seat = match received.seat {
            Some(_) => None,
            None => Some(self.waiting_room.try_seat(caller, weight.waiting)?),
        };
        let waiting = tokio::time::timeout(self.queue_timeout, budget.take(caller, weight.in_work));
        // Boxed, so that a request which need not wait does not carry a timer.
        Box::pin(waiting).await.ok()
    }

    async fn read<B>(&self, caller: &Caller, body: B) -> Result<(Incoming, Option<Seat>), Refusal>
    where
        B: http_body::Body<Data: Send, Error: fmt::Display> + Send,
    {
        let mut body = pin!(body);
        let mut incoming = Incoming::new(self.sizes);
        let mut seat = None;
        let mut timed_from = Instant::now();
        while !incoming.is_too_long() {
            let next = poll_fn(|cx| {
                body.as_mut().poll_frame(cx).map_err(|_| {
                    invalid_body(StatusCode::BAD_REQUEST, "The body could not be read")
                })
            });
            let time_left = self.timeout.saturating_sub(timed_from.elapsed());
            let frame = match tokio::time::timeout(time_left, next).await {
                Ok(Some(frame)) => frame?,
                Ok(None) => break,
                Err(_) => {
                    let message = "The body did not arrive in time";
                    return Err(invalid_body(StatusCode::REQUEST_TIMEOUT, message));
                }
            };
            let Ok(mut data) = frame.into_data() else {
                continue;
            };
            let length = incoming.length().saturating_add(data.remaining());
            if length > SMALL_MESSAGE_BYTES {
                let asked_at = Instant::now();
                let growing = self
                    .waiting_room
                    .grow(caller, seat.get_or_insert_default(), length);
                if tokio::time::timeout(self.timeout, growing).await.is_err() {
                    return Err(overloaded(&self.overload, None).into());
                }
                // That wait was not the client's doing.
                timed_from += asked_at.elapsed();
            }
            if length / BYTES_PER_TIMEOUT > incoming.length() / BYTES_PER_TIMEOUT {
                timed_from = Instant::now();
            }
            incoming.push(&data.copy_to_bytes(data.remaining()));
        }
        Ok((incoming, seat))
    }
}

impl Received {
    fn new(mut incoming: Incoming, seat: Option<Arc<Seat>>) -> Result<Self, Refusal> {
        if let Some((call, weight)) = incoming.plain_call() {
            let heading = Heading {
                id: Id::Known(call.id.clone()),
                kind: Kind::Call,
            };
            let content = Content {
                text: incoming.into_text(),
                unparsed: None,
                weight,
            };
            return Ok(Self {
                heading,
                content,
                call: Some(call),
                seat,
            });
        }
        let Measured { heading, content } = incoming.take();
        match content {
            Ok(content) => Ok(Self {
                heading,
                content,
                call: None,
                seat,
            }),
            Err(error) => {
                let status = match error.code {
                    ErrorCode::INVALID_REQUEST => StatusCode::PAYLOAD_TOO_LARGE,
                    _ => StatusCode::BAD_REQUEST,
                };
                Err(error_response(status, error, request_id(&heading)).into())
            }
        }
    }

    /// Gives the text that rmcp may parse. The request gets any arguments that were taken out of
    /// the text as an extension.
    pub(super) fn into_body(self, request: &mut Parts) -> Body {
        if let Some(arguments) = self.content.unparsed {
            request.extensions.insert(Sent::Unparsed(arguments));
        }
        self.content.text.into()
    }

    /// The message, without any arguments that were taken out of it.
    pub(super) fn text(&self) -> &[u8] {
        &self.content.text
    }

    pub(super) fn request_id(&self) -> Option<RequestId> {
        request_id(&self.heading)
    }
}

/// The id, if the message is a request and its id could be read.
fn request_id(heading: &Heading) -> Option<RequestId> {
    match &heading.id {
        Id::Known(id) if heading.kind != Kind::Answer => Some(id.clone()),
        _ => None,
    }
}

/// A subscription never ends, so it would keep its room from calls for good. One of the usual size
/// takes none, and is bounded by the share of connections.
fn is_plain_subscription(received: &Received) -> bool {
    const USUAL_BYTES: usize = 2048;
    received.heading.kind == Kind::Subscription && received.text().len() <= USUAL_BYTES
}

/// A response that is a stream keeps its request's place until it ends.
fn holding(place: Option<Held>, response: Response<Body>) -> Response<Body> {
    if place.is_none() || response.body().size_hint().exact().is_some() {
        return response;
    }
    response.map(|events| {
        Body::new(events.map_frame(move |frame| {
            let _held_by_the_stream = &place;
            frame
        }))
    })
}

/// What rmcp would have said, had it known of the request.
fn response_to(withdrawal: Withdrawal) -> Response<Body> {
    match withdrawal {
        Withdrawal::Cancelled => events::response(futures_util::stream::empty()),
        Withdrawal::SessionEnded => no_session(),
    }
}

fn invalid_body(status: StatusCode, message: &'static str) -> Refusal {
    let error = ErrorData::invalid_request(message, None);
    Box::new(error_response(status, error, None))
}
