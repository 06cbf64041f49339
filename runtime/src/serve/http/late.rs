//! Beginning a response before its answer is known.
//!
//! Under 2026-07-28 nothing is sent, not even a status, until the call has something to say. A
//! proxy takes that for a dead server, often after a minute. So a call that stays quiet, or waits
//! for room, gets its response begun for it, as an event stream. What it gives in the end goes on
//! that stream: a JSON body as one event, a stream as it is, and a bare status as a JSON-RPC error.

use std::pin::Pin;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use futures_util::{Stream, StreamExt, stream};
use http::header::CONTENT_TYPE;
use http::{Response, StatusCode};
use rmcp::ErrorData;
use rmcp::model::RequestId;
use tokio::time::timeout;

use super::errors::error_body;
use super::events::{self, EVENT_STREAM, Event};
use super::sessions::session_ended;
use crate::serve::unserved::unserved;

pub(super) type Responding = Pin<Box<dyn Future<Output = Response<Body>> + Send>>;

/// The response itself if it comes within `patience`, and otherwise a stream that will carry it.
pub(super) async fn respond(
    mut responding: Responding,
    id: Option<RequestId>,
    patience: Duration,
) -> Response<Body> {
    if let Ok(response) = timeout(patience, &mut responding).await {
        return response;
    }
    events::response(stream::iter([events::comment()]).chain(as_events(responding, id)))
}

/// Dropping the stream drops `responding`, or the stream that it gave.
pub(super) fn as_events(
    responding: Responding,
    id: Option<RequestId>,
) -> impl Stream<Item = Event> + Send {
    let body = async move {
        let (head, body) = responding.await.into_parts();
        let json = match head.headers.get(CONTENT_TYPE) {
            Some(kind) if kind == EVENT_STREAM => return body,
            Some(kind) if kind == "application/json" => body,
            _ => error_for(head.status, id),
        };
        let json = to_bytes(json, usize::MAX).await.unwrap_or_default();
        Body::from(events::of_json(&json))
    };
    stream::once(body).flat_map(Body::into_data_stream)
}

/// The answer to a request whose status has come too late to be sent.
fn error_for(status: StatusCode, id: Option<RequestId>) -> Body {
    let error = if status == StatusCode::NOT_FOUND {
        session_ended()
    } else if status.is_client_error() {
        ErrorData::invalid_request(format!("The request was refused with {status}"), None)
    } else {
        unserved("late_status", &format!("The call ended with {status}"))
    };
    error_body(error, id)
}
