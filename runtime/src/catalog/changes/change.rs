//! One difference between two catalogues, and the wording of its line.

use std::fmt;

use serde::Serialize;
use serde_json::{Value, json};

use crate::schema::equal_values;
use crate::text::{escape_controls, escape_to_one_line};

/// One difference between two catalogues. It displays as a line for a changelog, such as
/// ``Removed: failure `sold_out` of `book_flight`.``
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub(super) verb: Verb,
    pub(super) detail: String,
    origin: Origin,
}

impl Change {
    /// Who writes the part of the catalogue that has changed.
    pub fn origin(&self) -> Origin {
        self.origin
    }
}

/// Who writes a part of the catalogue. It follows from where the part is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The server's author: a tool's description, hints and guards, and a failure's message and
    /// fix.
    Author,
    /// toolfix makes it from the author's source: a schema, or the `param` that a tool is given.
    Both,
    /// toolfix: its own failures, and the words of each closing step.
    Library,
}

/// Those most likely to break a caller come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verb {
    Removed,
    MovedChannel,
    Stricter,
    Changed,
    Reworded,
    Looser,
    Added,
}

impl Verb {
    /// A change that refuses some calls and lets others in is neither stricter nor looser.
    pub(super) fn of_inclusion(only_refuses_more: bool, only_allows_more: bool) -> Self {
        match (only_refuses_more, only_allows_more) {
            (true, false) => Self::Stricter,
            (false, true) => Self::Looser,
            _ => Self::Changed,
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.verb {
            Verb::Removed => "Removed",
            Verb::MovedChannel => "Moved channel",
            Verb::Stricter => "Made stricter",
            Verb::Changed => "Changed",
            Verb::Reworded => "Reworded",
            Verb::Looser => "Made looser",
            Verb::Added => "Added",
        };
        write!(f, "{verb}: {}.", self.detail)
    }
}

#[derive(Default)]
pub(super) struct Changes(pub(super) Vec<Change>);

impl Changes {
    pub(super) fn about(&mut self, origin: Origin, name: impl Into<String>) -> Subject<'_> {
        Subject {
            changes: self,
            origin,
            name: name.into(),
        }
    }
}

/// Writes the changes to one thing, such as a tool or an argument.
pub(super) struct Subject<'a> {
    changes: &'a mut Changes,
    origin: Origin,
    name: String,
}

impl Subject<'_> {
    /// Writes the subject's name, and then these words.
    pub(super) fn say(&mut self, verb: Verb, predicate: &str) {
        self.push(verb, &format!("{}{predicate}", self.name));
    }

    /// Writes that a part of the subject went from one value to another.
    pub(super) fn went(&mut self, verb: Verb, part: &str, from: &str, to: &str) {
        let name = &self.name;
        self.push(verb, &format!("the {part} of {name}, from {from} to {to}"));
    }

    /// As [`went`](Self::went), if the values differ.
    pub(super) fn compare<T: Serialize>(&mut self, verb: Verb, part: &str, old: T, new: T) {
        if let Some((from, to)) = difference(old, new) {
            self.went(verb, part, &from, &to);
        }
    }

    /// Writes that the subject itself went from one value to another, if they differ.
    pub(super) fn compare_whole<T: Serialize>(&mut self, verb: Verb, old: T, new: T) {
        if let Some((from, to)) = difference(old, new) {
            self.say(verb, &format!(", from {from} to {to}"));
        }
    }

    /// Writes that a part was added or removed, if it was.
    pub(super) fn presence(&mut self, part: &str, was_there: bool, is_there: bool) {
        if was_there != is_there {
            let verb = if is_there { Verb::Added } else { Verb::Removed };
            self.push(verb, &format!("the {part} of {}", self.name));
        }
    }

    fn push(&mut self, verb: Verb, detail: &str) {
        self.changes.0.push(Change {
            verb,
            detail: escape_to_one_line(&escape_controls(detail)).into_owned(),
            origin: self.origin,
        });
    }
}

/// The two values in words, unless they are equal.
fn difference<T: Serialize>(old: T, new: T) -> Option<(String, String)> {
    let (old, new) = (json!(old), json!(new));
    let in_words = |value: &Value| match value {
        Value::Null => "none".to_owned(),
        other => other.to_string(),
    };
    (!equal_values(&old, &new)).then(|| (in_words(&old), in_words(&new)))
}
