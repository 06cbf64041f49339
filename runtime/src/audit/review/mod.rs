//! The rules at work: on what a tool lists, on the failures that it declares, and on the answers that it gave.

mod answers;
mod listing;
pub(super) mod prose;
mod wording;

pub(super) use self::answers::answers;
pub(crate) use self::listing::listing;
pub(super) use self::wording::declared;
