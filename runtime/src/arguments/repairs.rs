//! The record of what was repaired in one call, for telemetry.

use std::fmt;

use serde::Serialize;

use super::path::{self, Step};

/// How many different repairs of one call are recorded.
const MOST_RECORDED: usize = 16;

/// A way in which an argument was repaired. It displays as the word that the log has.
///
/// The order of the variants means nothing, and may change.
///
#[doc = include_str!("../docs/repairs.md")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RepairKind {
    /// `"[1]"` became `[1]`.
    Unquoted,
    /// `2` became `"2"`.
    ToString,
    /// `2.0` became `2`.
    WholeNumber,
    /// `"OPEN"` became `"open"`, or `"True"` became `true`.
    LetterCase,
    /// An alias became the name that it stands for.
    Alias,
    /// `null`, `""` or `"null"` was taken for an argument that was left out.
    BlankDropped,
    /// A key that a client adds for its own use was removed.
    ClientKeyDropped,
}

impl fmt::Display for RepairKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A repair as telemetry knows it. Nothing in it is of the caller's choosing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Repair {
    /// Declared names only, such as `rows[].age` or `tags.*`.
    pub(crate) path: String,
    pub(crate) kind: RepairKind,
}

/// Adds a repair, unless the list has it or is full.
pub(super) fn record(repairs: &mut Vec<Repair>, path: &[Step], kind: RepairKind) {
    if repairs.len() == MOST_RECORDED {
        return;
    }
    let path = path::label(path);
    extend(repairs, [Repair { path, kind }]);
}

/// As `record`, for repairs that are already labelled.
pub(super) fn extend(repairs: &mut Vec<Repair>, more: impl IntoIterator<Item = Repair>) {
    for repair in more {
        if repairs.len() < MOST_RECORDED && !repairs.contains(&repair) {
            repairs.push(repair);
        }
    }
}
