//! The arguments that a call was sent with. They live until the call ends, since a failure must know
//! what the caller sent.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use crate::json::{Fields, Json};
use crate::limits::DEEPEST_ARGUMENTS;
use crate::redact::PanicGuard;

/// A call's arguments.
#[derive(Clone)]
pub struct Arguments {
    json: Json,
    /// The same for a hook, made when one first asks.
    value: OnceLock<Value>,
    /// The defaults that were evaluated for this call. They are no part of what was sent, by which
    /// two calls are known to be equal.
    pub(super) defaults: Vec<(&'static str, Json)>,
    /// Present if the tool has secrets. It is kept here so as to last as long as they do.
    pub(super) panic_guard: Option<Arc<PanicGuard>>,
}

impl From<Json> for Arguments {
    fn from(json: Json) -> Self {
        Self {
            json,
            value: OnceLock::new(),
            defaults: Vec::new(),
            panic_guard: None,
        }
    }
}

impl From<Value> for Arguments {
    fn from(value: Value) -> Self {
        Json::of_levels(&value, DEEPEST_ARGUMENTS).into()
    }
}

impl Arguments {
    pub(crate) fn none() -> Self {
        Json::Object(Fields::default()).into()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Json> {
        self.json.get(name)
    }

    pub(super) fn default_for(&self, name: &str) -> Option<&Json> {
        let (_, value) = self.defaults.iter().find(|(own, _)| *own == name)?;
        Some(value)
    }

    pub(crate) fn json(&self) -> &Json {
        &self.json
    }

    pub(super) fn json_mut(&mut self) -> &mut Json {
        self.value.take();
        &mut self.json
    }

    pub(crate) fn value(&self) -> &Value {
        self.value.get_or_init(|| self.json.to_value())
    }
}

impl fmt::Debug for Arguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.json.fmt(f)
    }
}
