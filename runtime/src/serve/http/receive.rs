//! Reading the body of a `POST`, within the limits on size, time and memory.
//!
//! A large request takes memory twice. As its body arrives, it takes a seat in the waiting room.
//! Once it is measured, it waits for room to run in, gives the seat back, and keeps that room until
//! its call ends.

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
use rmcp::ErrorData;
use rmcp::model::RequestId;
use tokio::time::Instant;

use super::errors::error_response;
use super::keep_alive;
use super::sessions::{BoundedSessions, Withdrawal};
use super::waiting_room::{Seat, WaitingRoom};
use crate::Limits;
use crate::limits::SMALL_MESSAGE_BYTES;
use crate::serve::budget::Budget;
use crate::serve::intake::{
    Content, Heading, Id, Incoming, Kind, Measured, PlainCall, Sizes, Weight,
};
use crate::serve::unserved::Overload;

/// The body timeout starts again after this many bytes, so that a large body may take longer than a
/// small one.
const BYTES_PER_TIMEOUT: usize = 1 << 20;

pub(super) struct Receiver {
    sizes: Sizes,
    timeout: Duration,
    sessions: Arc<BoundedSessions>,
    waiting_room: WaitingRoom,
    overload: Overload,
    large_running: Budget,
    /// Small requests have a budget of their own, so that they never wait behind a large one.
    small_running: Budget,
}

/// A message that is within the limits on size.
pub(super) struct Received {
    pub(super) heading: Heading,
    content: Content,
    /// Only a large body has one.
    seat: Option<Seat>,
}

/// The answer to a body that is not passed on.
type Refusal = Box<Response<Body>>;

impl Receiver {
    pub(super) fn new(limits: &Limits, timeout: Duration, sessions: Arc<BoundedSessions>) -> Self {
        Self {
            sizes: Sizes::of(limits),
            timeout,
            sessions,
            waiting_room: WaitingRoom::new(limits.serving.waiting_bytes),
            overload: Overload::default(),
            large_running: Budget::new(limits.serving.running_bytes),
            small_running: Budget::new(limits.serving.running_bytes),
        }
    }

    pub(super) async fn receive<B>(&self, body: B) -> Result<Received, Refusal>
    where
        B: http_body::Body<Data: Send, Error: fmt::Display> + Send,
    {
        let (Measured { heading, content }, seat) = self.read(body).await?;
        match content {
            Ok(content) => Ok(Received {
                heading,
                content,
                seat,
            }),
            Err(error) => {
                let id = match heading.id {
                    Id::Known(id) => Some(id),
                    _ => None,
                };
                Err(error_response(StatusCode::PAYLOAD_TOO_LARGE, error, id).into())
            }
        }
    }

    /// Gives the message to `pass_on` once there is room to run it, unless its session withdraws it
    /// first.
    pub(super) async fn in_turn<F: Future<Output = Response<Body>>>(
        &self,
        mut request: Parts,
        received: Received,
        pass_on: impl FnOnce(Parts, Body) -> F,
    ) -> Response<Body> {
        let pending = received
            .request_id()
            .and_then(|id| self.sessions.announce(&request.headers, id));
        let passing_on = async move {
            let body = self.wait_for_room(&mut request, received).await;
            pass_on(request, body).await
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

    /// Gives the text that rmcp may parse. The request gets its room as an extension, and also any
    /// arguments that were taken out of the text.
    async fn wait_for_room(&self, request: &mut Parts, received: Received) -> Body {
        let Received {
            heading,
            content,
            seat,
        } = received;
        // A cancellation or the answer to a question never waits here, since it may be what frees
        // some room.
        let is_subscription =
            heading.kind == Kind::OtherMethod && is_plain_subscription(request, &content.text);
        if heading.id != Id::Absent && heading.kind != Kind::Answer && !is_subscription {
            let budget = match seat {
                Some(_) => &self.large_running,
                None => &self.small_running,
            };
            let room = budget.reserve(content.weight.in_work).await;
            request.extensions.insert(room);
        }
        if let Some(arguments) = content.parsed {
            request.extensions.insert(arguments);
        } else if let Some(arguments) = content.unparsed {
            request.extensions.insert(arguments);
        }
        content.text.into()
    }

    async fn read<B>(&self, body: B) -> Result<(Measured, Option<Seat>), Refusal>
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
                let growing = self.waiting_room.grow(seat.get_or_insert_default(), length);
                if tokio::time::timeout(self.timeout, growing).await.is_err() {
                    let error = self.overload.refusal();
                    return Err(error_response(StatusCode::SERVICE_UNAVAILABLE, error, None).into());
                }
                // That wait was not the client's doing.
                timed_from += asked_at.elapsed();
            }
            if length / BYTES_PER_TIMEOUT > incoming.length() / BYTES_PER_TIMEOUT {
                timed_from = Instant::now();
            }
            incoming.push(&data.copy_to_bytes(data.remaining()));
        }
        let shortcut = |text: &[u8]| PlainCall::parse(text)?.into_text(Weight::of_text(text));
        match incoming.take_small(shortcut) {
            Some(call) => Ok((call, seat)),
            None => Ok((incoming.take(), seat)),
        }
    }
}

impl Received {
    /// The message, without any arguments that were taken out of it.
    pub(super) fn text(&self) -> &[u8] {
        &self.content.text
    }

    /// The id, if this is a request and its id could be read.
    pub(super) fn request_id(&self) -> Option<RequestId> {
        match &self.heading.id {
            Id::Known(id) if self.heading.kind != Kind::Answer => Some(id.clone()),
            _ => None,
        }
    }
}

/// A subscription never ends, so it would keep its room from calls for good. One of the usual size
/// takes none, and is bounded by the limit on connections. rmcp refuses a request whose header and
/// body disagree.
fn is_plain_subscription(request: &Parts, message: &[u8]) -> bool {
    const USUAL_BYTES: usize = 2048;
    let method = request.headers.get("mcp-method");
    message.len() <= USUAL_BYTES && method.is_some_and(|method| method == "subscriptions/listen")
}

/// What rmcp would have said, had it known of the request.
fn response_to(withdrawal: Withdrawal) -> Response<Body> {
    match withdrawal {
        Withdrawal::Cancelled => keep_alive::event_stream(Body::empty()),
        Withdrawal::SessionEnded => {
            let body = Body::from("Not Found: Session not found");
            (StatusCode::NOT_FOUND, body).into_response()
        }
    }
}

fn invalid_body(status: StatusCode, message: &'static str) -> Refusal {
    let error = ErrorData::invalid_request(message, None);
    Box::new(error_response(status, error, None))
}
