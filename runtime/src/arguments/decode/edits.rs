//! Changes to how an argument is shown to serde, so that its reaction answers a question.
//!
//! They can reorder, repeat and leave out what the caller sent, which JSON itself cannot express.
//! What is decoded with edits never reaches a function.

use std::collections::BTreeMap;

use serde_json::Value;

use super::word::Word;
use crate::arguments::place::Address;

#[derive(Default)]
pub(crate) struct Edits<'a>(BTreeMap<Address, Edit<'a>>);

/// What is shown in place of one value.
#[derive(Clone)]
pub(crate) enum Edit<'a> {
    Word(Word<'a>),
    Items(&'a [Value]),
    Entries(Vec<Entry<'a>>),
}

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) key: Word<'a>,
    pub(crate) value: &'a Value,
    /// The value of a repeat is shown without edits. Repeats inside repeats would double at each level.
    pub(crate) is_repeat: bool,
}

impl<'a> Entry<'a> {
    pub(crate) fn new(key: Word<'a>, value: &'a Value) -> Self {
        Self {
            key,
            value,
            is_repeat: false,
        }
    }

    pub(crate) fn repeated(self) -> Self {
        Self {
            is_repeat: true,
            ..self
        }
    }

    /// The entries of an object, but for those whose key is to be left out.
    pub(crate) fn all(object: &'a Value, is_left_out: impl Fn(&str) -> bool) -> Vec<Self> {
        let mut entries = Vec::new();
        for (key, value) in object.as_object().into_iter().flatten() {
            if !is_left_out(key) {
                entries.push(Self::new(Word::Text(key), value));
            }
        }
        entries
    }
}

/// One key of one object in an argument.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub(super) object: &'a Value,
    pub(super) name: &'a str,
}

impl<'a> Key<'a> {
    pub(super) fn value(self) -> &'a Value {
        &self.object[self.name]
    }

    pub(super) fn entry(self) -> Entry<'a> {
        Entry::new(Word::Text(self.name), self.value())
    }
}

impl<'a> Edits<'a> {
    /// Gives each of these keys a second time, at the end of its object. A field objects to that,
    /// and a map does not.
    pub(super) fn repeating(keys: &[Key<'a>]) -> Self {
        let mut edits = Self::default();
        for key in keys {
            let as_sent = || Edit::Entries(Entry::all(key.object, |_| false));
            let edit = edits.0.entry(Address::of(key.object));
            if let Edit::Entries(entries) = edit.or_insert_with(as_sent) {
                entries.push(key.entry().repeated());
            }
        }
        edits
    }

    pub(crate) fn insert(&mut self, value: &Value, edit: Edit<'a>) {
        self.0.insert(Address::of(value), edit);
    }

    pub(super) fn get(&self, value: &Value) -> Option<&Edit<'a>> {
        self.0.get(&Address::of(value))
    }
}
