//! Reads a message that has half of a surrogate pair, as from a server that cut an emoji in two.
//!
//! JSON allows that, and other clients read it. rmcp would drop the message, and the server would
//! seem to hang.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt};
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::model::ClientJsonRpcMessage;
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
};

use crate::arguments::read_with_half_a_pair;

type Headers = HashMap<HeaderName, HeaderValue>;
type HttpResult<T> = Result<T, StreamableHttpError<reqwest::Error>>;

/// The message with U+FFFD for each half.
pub(super) fn mended(message: &str) -> String {
    match read_with_half_a_pair(message.as_bytes()) {
        Some((json, _)) => format!("{json}\n"),
        None => message.to_owned(),
    }
}

fn mended_events(events: BoxedSseResponse) -> BoxedSseResponse {
    let events = events.map_ok(|mut event| {
        event.data = event.data.as_deref().map(mended);
        event
    });
    events.boxed()
}

/// rmcp's own HTTP client, with each event mended.
#[derive(Clone)]
pub(super) struct LenientClient(pub(super) reqwest::Client);

impl StreamableHttpClient for LenientClient {
    type Error = reqwest::Error;

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> HttpResult<StreamableHttpPostResponse> {
        Ok(
            match self
                .0
                .post_message(uri, message, session, token, headers)
                .await?
            {
                StreamableHttpPostResponse::Sse(events, session) => {
                    StreamableHttpPostResponse::Sse(mended_events(events), session)
                }
                other => other,
            },
        )
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> HttpResult<BoxedSseResponse> {
        let events = self.0.get_stream(uri, session, last_event, token, headers);
        events.await.map(mended_events)
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> HttpResult<()> {
        self.0.delete_session(uri, session, token, headers).await
    }
}
