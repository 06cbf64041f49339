//! The memory that work takes: its arguments while it runs, and then its result. A transport stops
//! counting a call's arguments once it has answered it, or it is cancelled.

use std::io;

use serde_json::{Map, Value};

use crate::Reply;
use crate::limits::OBJECT_BYTES;

/// Roughly what running work takes beside its arguments.
const WORK_BYTES: usize = 8 << 10;

/// What running work holds. The request's `_meta` counts, since the work keeps that too.
pub(crate) fn argument_bytes(arguments: &Value, meta: &Map<String, Value>) -> usize {
    WORK_BYTES + tree_bytes(arguments) + object_bytes(meta)
}

pub(crate) fn reply_bytes(reply: &Reply) -> usize {
    match reply {
        Reply::Success(success) => {
            let mut content = ByteCount(0);
            // Counting cannot fail.
            let _ = serde_json::to_writer(&mut content, success.content());
            content.0 + success.structured().map_or(0, tree_bytes) + object_bytes(success.meta())
        }
        // Its facts repeat most of its text.
        Reply::Failure(report) => 2 * report.text().len(),
        _ => 0,
    }
}

struct ByteCount(usize);

impl io::Write for ByteCount {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn tree_bytes(value: &Value) -> usize {
    let mut bytes = size_of::<Value>();
    match value {
        Value::String(text) => bytes += text.len(),
        Value::Array(items) => bytes += items.iter().map(tree_bytes).sum::<usize>(),
        Value::Object(fields) => bytes += object_bytes(fields),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
    bytes
}

fn object_bytes(fields: &Map<String, Value>) -> usize {
    let mut bytes = OBJECT_BYTES;
    for (key, field) in fields {
        bytes += size_of::<String>() + key.len() + tree_bytes(field);
    }
    bytes
}
