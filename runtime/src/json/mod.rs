//! The tree that a call's arguments are held in, and that the checker reads.
//!
//! serde_json's `Value` takes 640 bytes for the smallest object, and an allocation for every key.
//! Here an object is a sorted slice, and a short string has no allocation. This tree is also the
//! same whichever of serde_json's features other crates turn on.

mod convert;
mod fields;
mod parse;

use std::fmt;
use std::ops::Index;

use serde_json::Number;
pub(crate) use smol_str::SmolStr as Text;

pub(crate) use self::fields::{Fields, Iter};
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::parse::Parsed;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Text),
    Array(Box<[Json]>),
    Object(Fields),
}

/// A `&Json::Null` that is written in place lasts only for its statement.
pub(crate) static NULL: Json = Json::Null;

impl Json {
    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub(crate) fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }

    pub(crate) fn is_string(&self) -> bool {
        matches!(self, Self::String(_))
    }

    pub(crate) fn is_array(&self) -> bool {
        matches!(self, Self::Array(_))
    }

    pub(crate) fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn as_array(&self) -> Option<&[Self]> {
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    pub(crate) fn as_object(&self) -> Option<&Fields> {
        match self {
            Self::Object(fields) => Some(fields),
            _ => None,
        }
    }

    /// `None` if this is no object, or lacks the key.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.as_object()?.get(key)
    }

    /// What is absent reads as `null`.
    pub(crate) fn item(&self, index: usize) -> &Self {
        self.as_array()
            .and_then(|items| items.get(index))
            .unwrap_or(&NULL)
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        match self {
            Self::Object(fields) => fields.get_mut(key),
            _ => None,
        }
    }
}

/// What is absent reads as `null`.
impl Index<&str> for Json {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&NULL)
    }
}

/// Compact JSON.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
