//! Escaping U+2028 and U+2029 in each message that goes out, whether rmcp wrote it or we did.

use std::borrow::Cow;
use std::pin::Pin;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes};
use http::Response;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http_body::Frame;

use super::keep_alive::EVENT_STREAM;
use crate::text::escape_separators;

pub(super) async fn escape_in(response: Response<Body>) -> Response<Body> {
    let (mut head, body) = response.into_parts();
    let body = match head.headers.get(CONTENT_TYPE) {
        Some(sort) if sort == EVENT_STREAM => Body::new(EscapedEvents(body)),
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

/// A message is written as one frame, so no character is split between two.
struct EscapedEvents(Body);

impl http_body::Body for EscapedEvents {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let frame = Pin::new(&mut self.0).poll_frame(cx);
        frame.map_ok(|frame| frame.map_data(escaped))
    }

    fn is_end_stream(&self) -> bool {
        self.0.is_end_stream()
    }
}
