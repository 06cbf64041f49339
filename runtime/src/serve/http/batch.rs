//! A batch of messages in one `POST`. The answers come on one stream, each when it is ready.

use std::future::ready;

use axum::body::Body;
use axum::response::IntoResponse;
use futures_util::stream::select_all;
use http::request::Parts;
use http::{Response, StatusCode};
use rmcp::ErrorData;

use super::errors::{error_response, no_session};
use super::events;
use super::late::{self, Responding};
use super::receive::{Received, Receiver};
use super::sessions::{BoundedSessions, SESSION_ID};
use crate::serve::intake::{has_batches, messages_in};

/// `answer` is given each message as if it had come alone.
pub(super) async fn respond(
    receiver: &Receiver,
    sessions: &BoundedSessions,
    request: Parts,
    batch: Received,
    answer: impl Fn(Parts, Received) -> Responding,
) -> Response<Body> {
    let Some(id) = request.headers.get(SESSION_ID) else {
        return answer(request, batch).await;
    };
    let Some(session) = sessions.touch(id.to_str().unwrap_or_default()) else {
        return no_session();
    };
    if !session.revision().is_some_and(has_batches) {
        return answer(request, batch).await;
    }
    let bodies = match messages_in(batch.text()) {
        Ok(texts) => Vec::from_iter(texts.iter().map(|text| Body::from(text.to_vec()))),
        Err(error) => return error_response(StatusCode::BAD_REQUEST, error, None),
    };
    // Its messages take their own seats in the waiting room.
    drop(batch);

    let mut answers = Vec::new();
    for body in bodies {
        let received = match receiver.receive(&request, body).await {
            Ok(received) => received,
            Err(refusal) => {
                answers.push(late::as_events(Box::pin(ready(*refusal)), None));
                continue;
            }
        };
        let id = received.request_id();
        let responding = answer(request.clone(), received);
        if id.is_some() {
            answers.push(late::as_events(responding, id));
        } else if responding.await.status() != StatusCode::ACCEPTED {
            let error = ErrorData::invalid_request("Invalid request", None);
            let refusal = error_response(StatusCode::BAD_REQUEST, error, None);
            answers.push(late::as_events(Box::pin(ready(refusal)), None));
        }
    }
    if answers.is_empty() {
        return StatusCode::ACCEPTED.into_response();
    }
    events::response(select_all(answers.into_iter().map(Box::pin)))
}
