//! Responses that are streams of server-sent events. Each frame of such a body is a whole event.

use std::time::Duration;

use axum::body::{Body, Bytes};
use futures_util::{Stream, StreamExt, stream};
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use http::{HeaderValue, Response};
use rmcp::transport::streamable_http_server::session::ServerSseMessage;
use tokio::time::timeout;

pub(super) const EVENT_STREAM: &str = "text/event-stream";

/// It says nothing, and shows a proxy that the server is alive.
pub(super) fn comment() -> Event {
    Ok(Bytes::from_static(b":\n\n"))
}

pub(super) type Event = Result<Bytes, axum::Error>;

pub(super) fn response(events: impl Stream<Item = Event> + Send + 'static) -> Response<Body> {
    let mut response = Response::new(Body::from_stream(events));
    let headers = response.headers_mut();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(EVENT_STREAM));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    // Or nginx would hold the comments back.
    headers.insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}

/// The JSON must be compact, so that it has no line break.
pub(super) fn of_json(json: &[u8]) -> Bytes {
    [b"data: ", json, b"\n\n"].concat().into()
}

pub(super) fn of_session(event: ServerSseMessage) -> Event {
    let mut text = Vec::with_capacity(if event.message.is_some() { 1024 } else { 64 });
    text.extend_from_slice(b"data: ");
    if let Some(message) = &event.message {
        serde_json::to_writer(&mut text, &**message).map_err(axum::Error::new)?;
    }
    if let Some(id) = &event.event_id {
        text.extend_from_slice(b"\nid: ");
        text.extend_from_slice(id.as_bytes());
    }
    if let Some(retry) = event.retry {
        text.extend_from_slice(format!("\nretry: {}", retry.as_millis()).as_bytes());
    }
    text.extend_from_slice(b"\n\n");
    Ok(text.into())
}

/// The events, with a comment whenever there has been none for this long.
pub(super) fn kept_alive(events: Body, interval: Duration) -> impl Stream<Item = Event> {
    stream::unfold(events.into_data_stream(), move |mut events| async move {
        let next = timeout(interval, events.next()).await;
        Some((next.unwrap_or_else(|_| Some(comment()))?, events))
    })
}
