//! The memory that work takes: its arguments while it runs, and then its result. A transport stops
//! counting a call's arguments once it has answered it, or it is cancelled.

use serde_json::{Map, Value};

use crate::Reply;
use crate::json::Json;
use crate::meter::memory_of;

/// Roughly what running work takes beside its arguments.
const WORK_BYTES: usize = 8 << 10;

/// What running work holds. The request's `_meta` counts, since the work keeps that too.
pub(crate) fn argument_bytes(arguments: &Json, meta: &Map<String, Value>) -> usize {
    WORK_BYTES + memory_of(arguments) + meta_bytes(meta)
}

pub(crate) fn reply_bytes(reply: &Reply) -> usize {
    match reply {
        Reply::Success(success) => {
            let content = serde_json::to_vec(success.content()).unwrap_or_default();
            let structured = success.structured().map(|it| memory_of(&it.into()));
            content.len() + structured.unwrap_or(0) + meta_bytes(success.meta())
        }
        // Its facts repeat most of its text.
        Reply::Failure(report) => 2 * report.text().len(),
        _ => 0,
    }
}

fn meta_bytes(meta: &Map<String, Value>) -> usize {
    let members = meta.iter();
    members
        .map(|(key, it)| key.len() + memory_of(&it.into()))
        .sum()
}
