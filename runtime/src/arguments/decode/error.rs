//! Our `Deserializer`'s error, and a record of the errors that serde makes and then swallows.
//!
//! Under a tag or `flatten`, serde copies its input and reads from the copy, where a `Deserializer`
//! sees nothing. But it still builds its errors with our type, through functions that say what is
//! wrong. That is all that we learn of what happens in a copy, and it needs no text to be parsed.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::de::value::Error as Wording;
use serde::de::{self, Expected, Unexpected};

use crate::arguments::place::Address;
use crate::json::Json;

#[derive(Debug)]
pub struct Error {
    pub(crate) cause: Box<Cause>,
    /// The innermost value that was being read, outside any copy.
    pub(super) at: Option<Address>,
}

#[derive(Debug)]
pub(crate) enum Cause {
    /// The type's `Deserialize` refused, in these words. They may quote anything.
    Refused(String),
    /// It passed over a value.
    Skipped,
    TooMuchWork,
    /// The answer to a [`Word::Asked`](super::Word::Asked), which ends the decoding.
    Identified(Identity),
}

/// Which field or variant a word names. Two words have the same one if they name the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Identity(u64);

impl Identity {
    /// serde's derive turns a name into a variant of a private enum.
    pub(super) fn of<T>(identifier: &T) -> Self {
        Self(hash(std::mem::discriminant(identifier)))
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// What an error was about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Complaint {
    MissingField(&'static str),
    /// It has the field's own name, whichever alias was used.
    DuplicateField(&'static str),
    /// It has all the names that the enum takes, aliases included.
    UnknownVariant(&'static [&'static str]),
    OutOfRange(u64),
    /// A value of another shape, which is how an untagged enum usually moves on.
    OtherShape,
    /// A type's own refusal, as from `try_from`. The number tells different texts apart.
    Custom(u64),
}

/// How often each complaint was made.
#[derive(Clone, Debug, Default)]
pub(crate) struct Complaints(BTreeMap<Complaint, usize>);

thread_local! {
    // serde builds an error with no `self`, so there is no other place to keep them.
    static COMPLAINTS: RefCell<Complaints> = const { RefCell::new(Complaints(BTreeMap::new())) };
    // A good call reads only this, which costs far less.
    static HAS_COMPLAINTS: Cell<bool> = const { Cell::new(false) };
}

impl Complaints {
    /// Those that were made on this thread since the last call of this, if there are any.
    #[inline]
    pub(super) fn take() -> Option<Self> {
        HAS_COMPLAINTS.replace(false).then(|| COMPLAINTS.take())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Complaint> {
        self.0.keys().copied()
    }

    pub(crate) fn times(&self, complaint: Complaint) -> usize {
        self.0.get(&complaint).copied().unwrap_or(0)
    }

    pub(crate) fn total(&self) -> usize {
        self.0.values().sum()
    }

    pub(super) fn duplicates(&self) -> usize {
        self.iter()
            .filter(|complaint| matches!(complaint, Complaint::DuplicateField(_)))
            .map(|complaint| self.times(complaint))
            .sum()
    }

    /// How many were made here, and not in `other`.
    pub(super) fn count_beyond(&self, other: &Self) -> usize {
        self.beyond(other)
            .map(|complaint| self.times(complaint) - other.times(complaint))
            .sum()
    }

    /// Those that were made more often here than in `other`.
    pub(crate) fn beyond(&self, other: &Self) -> impl Iterator<Item = Complaint> {
        self.iter()
            .filter(|complaint| self.times(*complaint) > other.times(*complaint))
    }
}

impl Error {
    pub(super) fn new(cause: Cause) -> Self {
        Self {
            cause: Box::new(cause),
            at: None,
        }
    }

    fn refusal(complaint: Complaint, text: String) -> Self {
        HAS_COMPLAINTS.set(true);
        COMPLAINTS.with_borrow_mut(|complaints| *complaints.0.entry(complaint).or_default() += 1);
        Self::new(Cause::Refused(text))
    }

    /// Notes the value that was being read, unless one inside it is noted already.
    #[cold]
    pub(super) fn within(mut self, value: &Json) -> Self {
        self.at.get_or_insert(Address::of(value));
        self
    }
}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        let text = message.to_string();
        Self::refusal(Complaint::Custom(hash(&text)), text)
    }

    fn missing_field(name: &'static str) -> Self {
        let text = Wording::missing_field(name).to_string();
        Self::refusal(Complaint::MissingField(name), text)
    }

    fn duplicate_field(name: &'static str) -> Self {
        let text = Wording::duplicate_field(name).to_string();
        Self::refusal(Complaint::DuplicateField(name), text)
    }

    fn unknown_variant(word: &str, names: &'static [&'static str]) -> Self {
        let text = Wording::unknown_variant(word, names).to_string();
        Self::refusal(Complaint::UnknownVariant(names), text)
    }

    fn unknown_field(key: &str, names: &'static [&'static str]) -> Self {
        let text = Wording::unknown_field(key, names).to_string();
        Self::refusal(Complaint::OtherShape, text)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let text = Wording::invalid_type(found, expected).to_string();
        Self::refusal(Complaint::OtherShape, text)
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let text = Wording::invalid_value(found, expected).to_string();
        match found {
            Unexpected::Unsigned(number) => Self::refusal(Complaint::OutOfRange(number), text),
            _ => Self::refusal(Complaint::Custom(hash(&text)), text),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match &*self.cause {
            Cause::Refused(text) => text,
            Cause::Skipped => "a value was skipped",
            Cause::TooMuchWork => "the value is too large for its depth",
            Cause::Identified(_) => "a name was identified",
        })
    }
}

impl std::error::Error for Error {}
