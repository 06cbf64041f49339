//! A [plain call](PlainCall) over HTTP, which rmcp need not parse again.
//!
//! Under 2026-07-28 it goes [directly](crate::serve::direct) to the dispatch. That of an older
//! client goes to its session, which rmcp runs, with the streams that it can resume. If the headers
//! are not the usual ones, rmcp gets the text, and decides what they mean.

use std::sync::Arc;

use axum::body::Body;
use futures_util::StreamExt;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use rmcp::model::{GetExtensions, JsonRpcMessage};

use super::errors::no_session;
use super::events::{self, EVENT_STREAM};
use super::sessions::{BoundedSessions, SESSION_ID, Session};
use crate::Reply;
use crate::budget::Held;
use crate::context::Extensions;
use crate::reply::Revision;
use crate::rmcp3::{VERSION_KEY, caller_of_request};
use crate::serve::direct::{Direct, LATEST};
use crate::serve::intake::PlainCall;

const JSON: &str = "application/json";
const REVISION: &str = "mcp-protocol-version";

/// The header's value, if it has exactly one.
fn only<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let mut values = headers.get_all(name).iter();
    let value = values.next().filter(|_| values.next().is_none())?;
    value.to_str().ok()
}

fn has_usual_media_types(headers: &HeaderMap) -> bool {
    let accepted = only(headers, ACCEPT.as_str()).unwrap_or_default();
    let accepts = |kind| accepted.split(',').any(|it| it.trim() == kind);
    only(headers, CONTENT_TYPE.as_str()) == Some(JSON) && accepts(JSON) && accepts(EVENT_STREAM)
}

pub(super) fn can_go_directly(direct: &Direct, call: &PlainCall, headers: &HeaderMap) -> bool {
    only(headers, REVISION) == Some(LATEST.as_str())
        && only(headers, "mcp-method") == Some("tools/call")
        && only(headers, "mcp-name") == Some(&call.name)
        && has_usual_media_types(headers)
        && !headers.contains_key(SESSION_ID)
        && !headers.contains_key("last-event-id")
        && direct.revision_of(call, None).is_some()
}

/// Dropping the future cancels the call.
pub(super) async fn answer(direct: &Direct, call: PlainCall, mut request: Parts) -> Response<Body> {
    // Left among the extensions, it would be held by any work that the tool spawns with its context.
    let _room: Option<Held> = request.extensions.remove();
    let (id, caller) = (call.id.clone(), caller_of_request(&request));
    let mut extensions = Extensions::default();
    extensions.0.insert(request);
    let outgoing = direct.answer(call, LATEST, caller, extensions, None).await;

    let mut body = Vec::with_capacity(1024);
    let server_info = &direct.server_info;
    // Writing to memory fails only for a map whose keys are not text, and JSON has none.
    let _ = outgoing.write_response(&mut body, &id, Revision::Latest { server_info });
    let mut response = Response::new(Body::from(body));
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
    if matches!(&outgoing.reply, Reply::ProtocolError(error) if error.is_a_bad_request()) {
        *response.status_mut() = StatusCode::BAD_REQUEST;
    }
    response
}

/// The session that the call can be put into as it is.
pub(super) fn session_for(
    sessions: &BoundedSessions,
    call: &PlainCall,
    headers: &HeaderMap,
) -> Option<Arc<Session>> {
    let session = sessions.touch(only(headers, SESSION_ID)?)?;
    let revision = session.revision()?;
    let is_usual = revision.has_initialize()
        && (only(headers, REVISION) == Some(revision.as_str()) || !headers.contains_key(REVISION))
        && has_usual_media_types(headers)
        && !call.meta.contains_key(VERSION_KEY);
    is_usual.then_some(session)
}

pub(super) async fn answer_in(
    session: Arc<Session>,
    call: PlainCall,
    request: Parts,
) -> Response<Body> {
    let mut call = call.into_request();
    call.request.extensions_mut().insert(request);
    match session.request(JsonRpcMessage::Request(call)).await {
        Ok(answer) => events::response(answer.map(events::of_session)),
        Err(_) => no_session(),
    }
}
