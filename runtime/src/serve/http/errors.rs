//! JSON-RPC errors that are answered before rmcp has the request, or in its place.

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use http::StatusCode;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use rmcp::ErrorData;
use rmcp::model::{RequestId, ServerJsonRpcMessage};

use crate::rmcp3::error_data;
use crate::toolset::Overload;

pub(super) fn error_body(error: ErrorData, id: Option<RequestId>) -> Body {
    let text = serde_json::to_vec(&ServerJsonRpcMessage::error(error, id));
    text.expect("an error of ours is JSON").into()
}

/// What rmcp says of a session that has ended.
pub(super) fn no_session() -> Response {
    let body = Body::from("Not Found: Session not found");
    (StatusCode::NOT_FOUND, body).into_response()
}

pub(super) fn overloaded(overload: &Overload, id: Option<RequestId>) -> Response {
    let error = error_data(overload.refusal());
    error_response(StatusCode::SERVICE_UNAVAILABLE, error, id)
}

pub(super) fn error_response(
    status: StatusCode,
    error: ErrorData,
    id: Option<RequestId>,
) -> Response {
    let wait = (status == StatusCode::SERVICE_UNAVAILABLE).then_some([(RETRY_AFTER, "5")]);
    let json = [(CONTENT_TYPE, "application/json")];
    (status, wait, json, error_body(error, id)).into_response()
}
