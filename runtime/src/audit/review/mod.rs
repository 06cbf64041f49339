//! The rules at work: on what a tool lists, on the failures that it declares, and on its responses
//! to calls.

mod echoes;
mod leaks;
mod listing;
mod person;
mod places;
mod portability;
mod rendered;
mod responses;
#[cfg(feature = "cli")]
mod valid_calls;
mod whole_list;
mod wording;

pub(super) use self::listing::listing;
pub(crate) use self::rendered::rendered;
pub(super) use self::responses::responses;
#[cfg(feature = "cli")]
pub(super) use self::valid_calls::valid_call;
pub(super) use self::whole_list::{Entry, whole_list};
pub(super) use self::wording::declared;
