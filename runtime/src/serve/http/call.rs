//! A call over HTTP that goes [directly](crate::serve::direct) to the dispatch. That of an older
//! client never does: rmcp has its session, with the streams that it can resume.

use axum::body::Body;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Response, StatusCode};

use crate::Reply;
use crate::budget::Held;
use crate::context::Extensions;
use crate::reply::ResultType;
use crate::rmcp3::caller_of_request;
use crate::serve::direct::{Direct, LATEST};
use crate::serve::intake::ParsedCall;

const JSON: &str = "application/json";

pub(super) fn can_go_directly(direct: &Direct, call: &ParsedCall, headers: &HeaderMap) -> bool {
    let only = |name: &str| {
        let mut values = headers.get_all(name).iter();
        values
            .next()
            .filter(|_| values.next().is_none())?
            .to_str()
            .ok()
    };
    let accepts = |kind| {
        let accepted = only(ACCEPT.as_str()).unwrap_or_default();
        accepted.split(',').any(|it| it.trim() == kind)
    };
    only("mcp-protocol-version") == Some(LATEST.as_str())
        && only("mcp-method") == Some("tools/call")
        && only("mcp-name") == Some(&call.name)
        && only(CONTENT_TYPE.as_str()) == Some(JSON)
        && accepts(JSON)
        && accepts("text/event-stream")
        && !headers.contains_key("mcp-session-id")
        && !headers.contains_key("last-event-id")
        && direct.revision_of(call, None).is_some()
}

/// Dropping the future cancels the call.
pub(super) async fn answer(
    direct: &Direct,
    call: ParsedCall,
    mut request: Parts,
) -> Response<Body> {
    // Left among the extensions, it would be held by any work that the tool spawns with its context.
    let _room: Option<Held> = request.extensions.remove();
    let (id, caller) = (call.id.clone(), caller_of_request(&request));
    let mut extensions = Extensions::default();
    extensions.0.insert(request);
    let outgoing = direct.answer(call, LATEST, caller, extensions, None).await;

    let mut body = Vec::with_capacity(1024);
    // Writing to memory fails only for a map whose keys are not text, and JSON has none.
    let _ = outgoing.write_response(&mut body, &id, ResultType::Written);
    let mut response = Response::new(Body::from(body));
    response
        .headers_mut()
        .insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
    if matches!(&outgoing.reply, Reply::ProtocolError(error) if error.is_a_bad_request()) {
        *response.status_mut() = StatusCode::BAD_REQUEST;
    }
    response
}
