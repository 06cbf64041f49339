//! Broken calls, made from a tool's advertised schema: a valid call with one thing wrong.
//!
//! For a required `seats` from 1 to 9, `schema::sample` makes up the valid call `{"seats": 1}`.
//! `breaks` offers wrong values for it, and `planner` puts each in its place: `{}`,
//! `{"seats": "zq? zq"}` and `{"seats": 10}`. Our own checker confirms that each is really broken.

mod breaks;
mod clues;
mod filler;
mod near_miss;
pub(crate) mod plan;
mod planner;

use std::fmt;

use serde_json::Value;

pub(crate) use self::filler::Fillers;
#[cfg(feature = "cli")]
pub(crate) use self::near_miss::NearMiss;
pub(crate) use self::plan::Plan;

/// What is wrong with a probe's arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Missing,
    WrongType,
    OutOfRange,
    BadMember,
    BadFormat,
    UnknownKey,
}

impl Class {
    pub(crate) const ALL: [Self; 6] = [
        Self::Missing,
        Self::WrongType,
        Self::OutOfRange,
        Self::BadMember,
        Self::BadFormat,
        Self::UnknownKey,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::WrongType => "wrong type",
            Self::OutOfRange => "out of range",
            Self::BadMember => "bad member",
            Self::BadFormat => "bad format",
            Self::UnknownKey => "unknown key",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub(crate) class: Class,
    /// Where the break is, such as `rows[0].age`.
    pub(crate) path: String,
    /// The last key on that path, which a good answer names.
    pub(super) key: String,
    pub(crate) arguments: Value,
    /// An answer that has any of these states the rule.
    pub(super) clues: Vec<String>,
    /// The tool's other arguments that this call leaves out.
    pub(super) unsent: Vec<String>,
    /// Those of the other arguments.
    pub(super) fillers: Fillers,
}

impl fmt::Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} `{}`", self.class.name(), self.path)
    }
}
