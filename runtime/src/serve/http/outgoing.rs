//! The last step of every response, whether rmcp wrote it or we did: U+2028 and U+2029 are escaped,
//! and a stream is kept alive.

use std::borrow::Cow;
use std::time::Duration;

use axum::body::{Body, Bytes};
use futures_util::TryStreamExt;
use http::Response;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};

use super::events::{self, EVENT_STREAM};
use crate::text::escape_separators;

pub(super) async fn finish(response: Response<Body>, keep_alive: Duration) -> Response<Body> {
    let (mut head, body) = response.into_parts();
    let body = match head.headers.get(CONTENT_TYPE) {
        // An event is one frame, so no character is split between two.
        Some(sort) if sort == EVENT_STREAM => {
            Body::from_stream(events::kept_alive(body, keep_alive).map_ok(escaped))
        }
        // Such a body is in memory already, and its length must be known before it is sent.
        Some(sort) if sort == "application/json" => {
            head.headers.remove(CONTENT_LENGTH);
            let json = axum::body::to_bytes(body, usize::MAX).await;
            escaped(json.unwrap_or_default()).into()
        }
        _ => body,
    };
    Response::from_parts(head, body)
}

fn escaped(bytes: Bytes) -> Bytes {
    match escape_separators(&bytes) {
        Cow::Borrowed(_) => bytes,
        Cow::Owned(escaped) => escaped.into(),
    }
}
