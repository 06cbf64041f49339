//! The arguments that a call was sent with.
//!
//! In general they are one JSON object, which lives until the call ends, since a failure must know
//! what the caller sent. But building and freeing that object is much of what a small call costs,
//! and a good call needs only its values. So our transports hand over a list of those, whose keys
//! stay in the message's text. The object is then made only if someone asks for it.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};

use super::canonical::canonicalise;
use super::size;
use crate::Limits;
use crate::redact::PanicGuard;

/// A call's arguments.
#[derive(Clone)]
pub struct Arguments {
    /// It is empty only while there is a list.
    tree: OnceLock<Value>,
    list: Option<List>,
    /// The defaults that were evaluated for this call. They are no part of what was sent, by which
    /// two calls are known to be equal.
    pub(super) defaults: Vec<(&'static str, Value)>,
    /// Present if the tool has secrets. It is kept here so as to last as long as they do.
    pub(super) panic_guard: Option<Arc<PanicGuard>>,
}

#[derive(Clone)]
struct List {
    message: Box<str>,
    /// Where each key is in the message, and its value. No two keys are equal.
    fields: Vec<(Range<usize>, Value)>,
}

impl From<Value> for Arguments {
    fn from(tree: Value) -> Self {
        Self {
            tree: tree.into(),
            list: None,
            defaults: Vec::new(),
            panic_guard: None,
        }
    }
}

impl Arguments {
    /// The fields must have been parsed from this message, and their keys must be slices of it.
    pub fn of_message(message: &str, fields: Vec<(&str, Value)>) -> Self {
        let locate = |(key, value): (&str, Value)| {
            let start = key.as_ptr().addr() - message.as_ptr().addr();
            (start..start + key.len(), value)
        };
        let list = List {
            message: message.into(),
            fields: fields.into_iter().map(locate).collect(),
        };
        Self {
            tree: OnceLock::new(),
            list: Some(list),
            defaults: Vec::new(),
            panic_guard: None,
        }
    }

    pub(crate) fn is_object(&self) -> bool {
        self.list.is_some() || self.json().is_object()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        let Some(List { message, fields }) = &self.list else {
            return self.json().get(name);
        };
        let (_, value) = fields
            .iter()
            .find(|(key, _)| message[key.clone()] == *name)?;
        Some(value)
    }

    pub(super) fn default_for(&self, name: &str) -> Option<&Value> {
        let (_, value) = self.defaults.iter().find(|(own, _)| *own == name)?;
        Some(value)
    }

    /// If they are a list, the first call of this copies it.
    pub(crate) fn json(&self) -> &Value {
        self.tree.get_or_init(|| {
            let mut tree = self.list.clone().map(List::into_tree).unwrap_or_default();
            // As the general way would have left it, even under serde_json's `preserve_order`.
            tree.sort_all_objects();
            tree
        })
    }

    pub(crate) fn json_mut(&mut self) -> &mut Value {
        if let Some(list) = self.list.take() {
            self.tree = list.into_tree().into();
        }
        self.tree
            .get_mut()
            .expect("without a list, there is a tree")
    }

    /// Keeps only the tree, so that a call that lasts does not hold its arguments twice.
    pub(crate) fn drop_list(&mut self) {
        self.json();
        self.list = None;
    }

    /// Visits each key, as bytes, with its value.
    pub(super) fn try_for_each<'a>(
        &'a self,
        mut visit: impl FnMut(&[u8], &'a Value) -> Option<()>,
    ) -> Option<()> {
        if let Some(List { message, fields }) = &self.list {
            for (key, value) in fields {
                visit(&message.as_bytes()[key.clone()], value)?;
            }
        } else {
            for (key, value) in self.json().as_object()? {
                visit(key.as_bytes(), value)?;
            }
        }
        Some(())
    }

    /// Holds them to the limits on size, and then makes them canonical. The error is a limit, in
    /// words.
    pub(super) fn measure_and_canonicalise(&mut self, limits: &Limits) -> Result<(), String> {
        if let Some(list) = &mut self.list
            && self.tree.get().is_none()
            && size::is_surely_within(&list.message, limits)
        {
            for (_, value) in &mut list.fields {
                canonicalise(value);
            }
            return Ok(());
        }
        let tree = self.json_mut();
        if let Some(limit) = size::exceeded(tree, limits) {
            return Err(limit);
        }
        canonicalise(tree);
        Ok(())
    }
}

impl List {
    fn into_tree(self) -> Value {
        let mut object = Map::new();
        for (key, value) in self.fields {
            object.insert(self.message[key].to_owned(), value);
        }
        Value::Object(object)
    }
}

impl fmt::Debug for Arguments {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.json().fmt(f)
    }
}
