//! The memory that work takes: its arguments while it runs, and then its result. A transport stops
//! counting a call's arguments once it has answered it, or it is cancelled.

use serde_json::{Map, Value, json};

use crate::Reply;
use crate::json::Json;
use crate::meter::memory_of;

/// Roughly what running work takes beside its arguments.
const WORK_BYTES: usize = 8 << 10;

/// What running work holds. The request's `_meta` counts, since the work keeps that too.
pub(crate) fn argument_bytes(arguments: &Json, meta: &Map<String, Value>) -> usize {
    WORK_BYTES + memory_of(arguments) + memory_of(&Json::from(&json!(meta)))
}

pub(crate) fn reply_bytes(reply: &Reply) -> usize {
    match reply {
        Reply::Success(success) => {
            let parts = json!([success.content(), success.structured(), success.meta()]);
            memory_of(&Json::from(&parts))
        }
        // Its facts repeat most of its text.
        Reply::Failure(report) => 2 * report.text().len(),
        _ => 0,
    }
}
