//! Reading the body of a `POST`, within the limits on size, time and memory.
//!
//! A large request takes memory twice. Before its body is read on, it reserves room to wait in. Once it is measured,
//! it waits for room to work in, gives the first room back, and keeps the second until its call ends.

use std::fmt;
use std::future::poll_fn;
use std::pin::pin;
use std::time::Duration;

use axum::body::Body;
use bytes::Buf;
use http::header::CONTENT_TYPE;
use http::request::Parts;
use http::{HeaderValue, Response, StatusCode};
use rmcp::ErrorData;
use rmcp::model::ServerJsonRpcMessage;
use tokio::time::Instant;

use crate::Limits;
use crate::limits::SMALL_MESSAGE_BYTES;
use crate::serve::budget::{Budget, Room};
use crate::serve::intake::{Content, Heading, Id, Incoming, Kind, Measured, Sizes};

/// The body timeout starts again after this many bytes, so that a large body may take longer than a small one.
const BYTES_PER_TIMEOUT: usize = 1 << 20;

pub(super) struct Receiver {
    sizes: Sizes,
    timeout: Duration,
    waiting: Budget,
    large_in_work: Budget,
    /// Small requests have a budget of their own, so that they never wait behind a large one.
    small_in_work: Budget,
}

/// A message that is within the limits on size.
pub(super) struct Received {
    pub(super) heading: Heading,
    content: Content,
    /// Only a large body has needed any.
    room_to_wait: Option<Room>,
}

/// Why a body is not passed on.
pub(super) enum Refusal {
    TimedOut,
    Unreadable,
    TooLarge(Id, ErrorData),
}

impl Receiver {
    pub(super) fn new(limits: &Limits, timeout: Duration) -> Self {
        Self {
            sizes: Sizes::of(limits),
            timeout,
            waiting: Budget::new(limits.serving.waiting_bytes),
            large_in_work: Budget::new(limits.serving.running_bytes),
            small_in_work: Budget::new(limits.serving.running_bytes),
        }
    }

    pub(super) async fn receive<B>(&self, body: B) -> Result<Received, Refusal>
    where
        B: http_body::Body<Data: Send, Error: fmt::Display> + Send,
    {
        let (Measured { heading, content }, room_to_wait) = self.read(body).await?;
        match content {
            Ok(content) => Ok(Received {
                heading,
                content,
                room_to_wait,
            }),
            Err(error) => Err(Refusal::TooLarge(heading.id, error)),
        }
    }

    /// Waits until there is room to work on the message, and gives the text that rmcp may parse. The request gets that
    /// [`Room`] as an extension, and also any arguments that were taken out of the text.
    pub(super) async fn wait_for_room(&self, request: &mut Parts, received: Received) -> Body {
        let Received {
            heading,
            content,
            room_to_wait,
        } = received;
        // A cancellation or the answer to a question never waits, since it may be what frees some room.
        if heading.id != Id::Absent && heading.kind != Kind::Answer {
            let budget = match room_to_wait {
                Some(_) => &self.large_in_work,
                None => &self.small_in_work,
            };
            let room = budget.reserve(content.weight.in_work).await;
            request.extensions.insert(room);
        }
        if let Some(arguments) = content.arguments {
            request.extensions.insert(arguments);
        }
        content.text.into()
    }

    /// Only a large body needs room to wait in. It reserves all that it may come to at once, since bodies that each
    /// held a part could wait for one another for ever.
    async fn read<B>(&self, body: B) -> Result<(Measured, Option<Room>), Refusal>
    where
        B: http_body::Body<Data: Send, Error: fmt::Display> + Send,
    {
        let announced = body
            .size_hint()
            .upper()
            .and_then(|bytes| usize::try_from(bytes).ok());
        let most_bytes = announced
            .unwrap_or(usize::MAX)
            .min(self.sizes.message_bytes);
        let mut body = pin!(body);
        let mut incoming = Incoming::new(self.sizes);
        let mut room = None;
        let mut timed_from = Instant::now();
        while !incoming.is_too_long() {
            let next = poll_fn(|cx| {
                body.as_mut()
                    .poll_frame(cx)
                    .map_err(|_| Refusal::Unreadable)
            });
            let time_left = self.timeout.saturating_sub(timed_from.elapsed());
            let frame = match tokio::time::timeout(time_left, next).await {
                Ok(Some(frame)) => frame?,
                Ok(None) => break,
                Err(_) => return Err(Refusal::TimedOut),
            };
            let Ok(mut data) = frame.into_data() else {
                continue;
            };
            let length = incoming.length().saturating_add(data.remaining());
            if length > SMALL_MESSAGE_BYTES && room.is_none() {
                room = Some(self.waiting.reserve(most_bytes).await);
                // That wait was not the client's doing.
                timed_from = Instant::now();
            }
            if length / BYTES_PER_TIMEOUT > incoming.length() / BYTES_PER_TIMEOUT {
                timed_from = Instant::now();
            }
            incoming.push(&data.copy_to_bytes(data.remaining()));
        }
        Ok((incoming.take(), room))
    }
}

impl Refusal {
    pub(super) fn into_response(self) -> Response<Body> {
        let invalid = |message| ErrorData::invalid_request(message, None);
        let (status, id, error) = match self {
            Self::TimedOut => (
                StatusCode::REQUEST_TIMEOUT,
                None,
                invalid("The body did not arrive in time"),
            ),
            Self::Unreadable => (
                StatusCode::BAD_REQUEST,
                None,
                invalid("The body could not be read"),
            ),
            Self::TooLarge(Id::Known(id), error) => {
                (StatusCode::PAYLOAD_TOO_LARGE, Some(id), error)
            }
            Self::TooLarge(_, error) => (StatusCode::PAYLOAD_TOO_LARGE, None, error),
        };
        let text = serde_json::to_vec(&ServerJsonRpcMessage::error(error, id));
        let mut response = Response::new(Body::from(text.expect("an error of ours is JSON")));
        *response.status_mut() = status;
        let json = HeaderValue::from_static("application/json");
        response.headers_mut().insert(CONTENT_TYPE, json);
        response
    }
}
