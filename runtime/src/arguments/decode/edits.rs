//! Changes to how an argument is shown to serde, so that its reaction answers a question.
//!
//! They can reorder, repeat and leave out what the caller sent, which JSON itself cannot express.
//! What is decoded with edits never reaches a function.

use std::collections::{BTreeMap, BTreeSet};

use super::word::Word;
use crate::arguments::place::Address;
use crate::json::Json;

#[derive(Default)]
pub(crate) struct Edits<'a>(BTreeMap<Address, Edit<'a>>);

/// What is shown in place of one value.
#[derive(Clone)]
pub(crate) enum Edit<'a> {
    Word(Word<'a>),
    Items(&'a [Json]),
    Entries(Vec<Entry<'a>>),
}

#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) key: Word<'a>,
    pub(crate) value: &'a Json,
    pub(super) shown: Shown,
}

/// How an entry's value is shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    WithEdits,
    /// Repeats inside repeats would double at each level.
    AsSent,
    /// As invalid UTF-8, which no type that reads JSON takes.
    Spoilt,
}

/// Where a second entry for a key goes in its object.
#[derive(Clone, Copy)]
pub(super) enum Position {
    First,
    AfterKey,
    Last,
}

impl<'a> Entry<'a> {
    pub(crate) fn new(key: Word<'a>, value: &'a Json) -> Self {
        let shown = Shown::WithEdits;
        Self { key, value, shown }
    }

    pub(crate) fn repeated(self) -> Self {
        let shown = Shown::AsSent;
        Self { shown, ..self }
    }

    /// The entries of an object, but for those whose key is to be left out.
    pub(crate) fn all(object: &'a Json, is_left_out: impl Fn(&str) -> bool) -> Vec<Self> {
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
    pub(super) object: &'a Json,
    pub(super) name: &'a str,
}

impl<'a> Key<'a> {
    pub(super) fn value(self) -> &'a Json {
        &self.object[self.name]
    }
}

impl<'a> Edits<'a> {
    /// Gives each of these keys a second time, at the end of its object. A field objects to that,
    /// and a map does not.
    pub(super) fn repeat(&mut self, keys: &[Key<'a>]) {
        for key in keys {
            self.add(*key, Shown::AsSent, Position::Last);
        }
    }

    /// Gives each key a second time, with a value that whoever reads it objects to.
    pub(super) fn spoil(&mut self, keys: &[Key<'a>], position: Position) {
        for key in keys {
            self.add(*key, Shown::Spoilt, position);
        }
    }

    pub(super) fn leave_out(&mut self, keys: &[Key<'a>]) {
        for of_one_object in keys.chunk_by(|a, b| std::ptr::eq(a.object, b.object)) {
            let names: BTreeSet<&str> = of_one_object.iter().map(|key| key.name).collect();
            let object = of_one_object[0].object;
            self.insert(
                object,
                Edit::Entries(Entry::all(object, |key| names.contains(key))),
            );
        }
    }

    fn add(&mut self, key: Key<'a>, shown: Shown, position: Position) {
        let edit = self.0.entry(Address::of(key.object));
        let edit = edit.or_insert_with(|| Edit::Entries(Entry::all(key.object, |_| false)));
        let Edit::Entries(entries) = edit else {
            return;
        };
        let value = key.value();
        let index = match position {
            Position::First => 0,
            Position::AfterKey => {
                let own = entries.iter().position(|it| std::ptr::eq(it.value, value));
                own.map_or(0, |own| own + 1)
            }
            Position::Last => entries.len(),
        };
        let key = Word::Text(key.name);
        entries.insert(index, Entry { key, value, shown });
    }

    pub(crate) fn insert(&mut self, value: &Json, edit: Edit<'a>) {
        self.0.insert(Address::of(value), edit);
    }

    pub(super) fn get(&self, value: &Json) -> Option<&Edit<'a>> {
        self.0.get(&Address::of(value))
    }
}
