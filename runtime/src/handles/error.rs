use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::failure::builtin::{self, GivenBy};
use crate::failure::{Failure, FailureList, ToolFailure};

/// Why a handle could not be made or used. Return it from a tool, or keep it in a variant of your
/// own error that is marked `#[failure(transparent)]`.
#[derive(Clone, Debug)]
pub struct HandleError {
    pub(super) creator: Arc<str>,
    pub(super) cause: Cause,
}

/// The strings are for the log.
#[derive(Clone, Debug)]
#[cfg_attr(
    not(feature = "redis"),
    expect(dead_code, reason = "memory is never out of reach")
)]
pub(super) enum Cause {
    Unknown,
    Full {
        first_expiry: Duration,
    },
    Unavailable(String),
    /// The store answered with an error, and changed nothing.
    Refused(String),
    /// A write was sent, and no answer came.
    Unconfirmed(String),
    Fault(String),
}

impl HandleError {
    /// Whether the handle is unknown, expired or another caller's.
    pub fn is_unknown(&self) -> bool {
        matches!(self.cause, Cause::Unknown)
    }
}

#[diagnostic::do_not_recommend]
impl ToolFailure for HandleError {
    fn to_failure(&self) -> Failure {
        match self.cause {
            Cause::Unknown => builtin::UNKNOWN_HANDLE
                .fill_with(&self.creator)
                .with_fields_as_links(),
            Cause::Full { first_expiry } => builtin::TOO_MANY_HANDLES
                .fill(&[])
                .retry_after(first_expiry),
            Cause::Unavailable(_) | Cause::Refused(_) => {
                builtin::HANDLE_STORE_UNAVAILABLE.fill(&[])
            }
            Cause::Unconfirmed(_) => builtin::HANDLE_STORE_UNCONFIRMED.fill(&[]),
            Cause::Fault(_) => builtin::HANDLE_FAULT.fill(&[]),
        }
    }

    fn list_failures(list: &mut FailureList) {
        list.include_builtins(GivenBy::HandleError);
    }
}

impl fmt::Display for HandleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Cause::Unknown => f.write_str("the handle is unknown or has expired"),
            Cause::Full { .. } => f.write_str("the store of handles is full"),
            Cause::Unavailable(why) => write!(f, "the store of handles is not answering: {why}"),
            Cause::Refused(why) => write!(f, "the store of handles refused: {why}"),
            Cause::Unconfirmed(why) => {
                write!(f, "the store of handles did not confirm a change: {why}")
            }
            Cause::Fault(why) => write!(f, "a handle is unusable: {why}"),
        }
    }
}

impl std::error::Error for HandleError {}
