//! Keeping the connection of a quiet, slow call alive.
//!
//! Under 2026-07-28 rmcp sends nothing, not even a status, until the call has something to say. A
//! proxy takes that for a dead server, often after a minute. So a call that stays quiet, or waits
//! for room, gets its response begun for it, as an event stream of comments. What rmcp gives in the
//! end goes on that stream: a JSON body as one event, a stream as it is, and a bare status as a
//! JSON-RPC error.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use axum::body::{Body, Bytes};
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderValue, Response, StatusCode};
use http_body::Frame;
use rmcp::model::RequestId;
use tokio::time::{Sleep, sleep, timeout};

use super::errors::error_body;
use super::sessions::session_ended;
use crate::serve::unserved::unserved;

pub(super) const EVENT_STREAM: &str = "text/event-stream";

pub(super) type Responding = Pin<Box<dyn Future<Output = Response<Body>> + Send>>;

/// The response itself if it comes within `interval`, and otherwise a stream that will carry it.
pub(super) async fn respond(
    mut responding: Responding,
    id: Option<RequestId>,
    interval: Duration,
) -> Response<Body> {
    if let Ok(response) = timeout(interval, &mut responding).await {
        return response;
    }
    event_stream(Body::new(LateAnswer::Awaited {
        responding,
        id,
        next_comment: Box::pin(sleep(Duration::ZERO)),
        interval,
    }))
}

pub(super) fn event_stream(events: Body) -> Response<Body> {
    let mut response = Response::new(events);
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(EVENT_STREAM));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    // Or nginx would hold the comments back.
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}

/// The answer to a call whose status has come too late to be sent.
fn error_for(status: StatusCode, id: Option<RequestId>) -> Body {
    let error = if status == StatusCode::NOT_FOUND {
        session_ended()
    } else {
        unserved("late_status", &format!("The call ended with {status}"))
    };
    error_body(error, id)
}

/// Dropping it drops rmcp's future or stream, which cancels the call.
enum LateAnswer {
    Awaited {
        responding: Responding,
        id: Option<RequestId>,
        next_comment: Pin<Box<Sleep>>,
        interval: Duration,
    },
    /// The event has been begun. rmcp writes compact JSON, so the body has no line break.
    Json(Body),
    Events(Body),
    Ended,
}

impl http_body::Body for LateAnswer {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let this = self.get_mut();
        let send = |text: &'static str| Poll::Ready(Some(Ok(Frame::data(Bytes::from(text)))));
        match this {
            Self::Awaited {
                responding,
                id,
                next_comment,
                interval,
            } => {
                let Poll::Ready(response) = responding.as_mut().poll(cx) else {
                    ready!(next_comment.as_mut().poll(cx));
                    next_comment.set(sleep(*interval));
                    return send(":\n\n");
                };
                let (head, body) = response.into_parts();
                let json = match head.headers.get(CONTENT_TYPE) {
                    Some(kind) if kind == EVENT_STREAM => {
                        *this = Self::Events(body);
                        return Pin::new(this).poll_frame(cx);
                    }
                    Some(kind) if kind == "application/json" => body,
                    _ => error_for(head.status, id.take()),
                };
                *this = Self::Json(json);
                send("data: ")
            }
            Self::Json(body) => {
                if let Some(frame) = ready!(Pin::new(body).poll_frame(cx)) {
                    return Poll::Ready(Some(frame));
                }
                *this = Self::Ended;
                send("\n\n")
            }
            Self::Events(body) => Pin::new(body).poll_frame(cx),
            Self::Ended => Poll::Ready(None),
        }
    }
}
