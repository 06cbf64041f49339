//! A batch of messages in one `POST`. The answers come on one stream, each when it is ready.

use std::collections::HashSet;
use std::future::ready;

use axum::body::Body;
use axum::response::IntoResponse;
use futures_util::stream::{self, select_all};
use http::request::Parts;
use http::{Response, StatusCode};
use rmcp::ErrorData;
use rmcp::model::RequestId;

use super::errors::{error_response, no_session};
use super::events;
use super::late::{self, Responding};
use super::receive::{Received, Receiver};
use super::sessions::{BoundedSessions, SESSION_ID};
use crate::serve::intake::{Id, Kind, has_batches};

/// `answer` is given each message in turn.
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
    let messages = match receiver.split(batch) {
        Ok(messages) => messages,
        Err(error) => return error_response(StatusCode::BAD_REQUEST, error, None),
    };

    let mut ids = HashSet::new();
    let mut is_owed_an_answer = false;
    let mut responses: Vec<(Responding, Option<RequestId>)> = Vec::new();
    for message in messages {
        let checked = message.and_then(|message| check(message, &mut ids));
        let id = checked.as_ref().ok().and_then(Received::request_id);
        is_owed_an_answer |= id.is_some() || checked.is_err();
        let responding: Responding = match checked {
            Ok(message) => answer(request.clone(), message),
            Err(refusal) => Box::pin(ready(*refusal)),
        };
        responses.push((responding, id));
    }

    if is_owed_an_answer {
        let streams = responses.into_iter().map(|(responding, id)| {
            Box::pin(late::as_events(
                Box::pin(silent_if_accepted(responding)),
                id,
            ))
        });
        return events::response(select_all(streams));
    }
    for (responding, _) in responses {
        let response = responding.await;
        if response.status() != StatusCode::ACCEPTED {
            return response;
        }
    }
    StatusCode::ACCEPTED.into_response()
}

/// Refuses a message whose answer could not be told from another's.
fn check(message: Received, ids: &mut HashSet<RequestId>) -> Result<Received, Box<Response<Body>>> {
    let id = message.request_id();
    let problem = match &id {
        Some(id) if !ids.insert(id.clone()) => "A request with this id is still running",
        None if message.heading.id == Id::Unreadable => "Invalid request",
        None if matches!(message.heading.kind, Kind::Unknown | Kind::List) => "Invalid request",
        _ => return Ok(message),
    };
    let error = ErrorData::invalid_request(problem, None);
    Err(error_response(StatusCode::BAD_REQUEST, error, id).into())
}

/// A notification has no answer.
async fn silent_if_accepted(responding: Responding) -> Response<Body> {
    let response = responding.await;
    if response.status() == StatusCode::ACCEPTED {
        return events::response(stream::empty());
    }
    response
}
