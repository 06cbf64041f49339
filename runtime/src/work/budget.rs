//! The memory that the arguments of running work take. A transport stops counting them once it has
//! answered the call.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Map, Value};

use crate::limits::OBJECT_BYTES;

#[derive(Default)]
pub(crate) struct ArgumentBudget(Arc<AtomicUsize>);

/// Part of an [`ArgumentBudget`], until this is dropped.
pub(crate) struct HeldArguments {
    total: Arc<AtomicUsize>,
    bytes: usize,
}

impl ArgumentBudget {
    /// `None` if there is no room. Arguments that are over the limit by themselves have room when
    /// no others are held. The request's `_meta` counts with them, since the work keeps that too.
    pub(crate) fn hold(
        &self,
        arguments: &Value,
        meta: &Map<String, Value>,
        limit: usize,
    ) -> Option<HeldArguments> {
        let held = HeldArguments {
            total: Arc::clone(&self.0),
            bytes: tree_bytes(arguments) + object_bytes(meta),
        };
        let others = self.0.fetch_add(held.bytes, SeqCst);
        if others > 0 && others + held.bytes > limit {
            return None;
        }
        Some(held)
    }
}

impl Drop for HeldArguments {
    fn drop(&mut self) {
        self.total.fetch_sub(self.bytes, SeqCst);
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
