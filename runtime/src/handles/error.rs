use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crate::failure::builtin::{self, GivenBy};
use crate::failure::spec::FailureSpec;
use crate::failure::{Failure, FailureList, ToolFailure};

/// Why a handle could not be made or used. Return it from a tool, or keep it in a variant of your
/// own error that is marked `#[failure(transparent)]`.
#[derive(Clone)]
pub struct HandleError {
    pub(super) creator: Arc<str>,
    /// The id that was asked for, to find the argument that it came in.
    pub(super) id: Option<String>,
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
    /// Its owner removed it, so whatever it was for may have been done.
    Removed,
    Full {
        until_there_is_room: Duration,
    },
    Unavailable(String),
    /// The store answered with an error, and changed nothing.
    Refused(String),
    /// A write was sent, and no answer came.
    Unconfirmed(String),
    Fault(String),
}

impl HandleError {
    /// Whether the handle is unknown, expired, removed or another caller's.
    pub fn is_unknown(&self) -> bool {
        matches!(self.cause, Cause::Unknown | Cause::Removed)
    }

    /// A failure that links to the creating tool, and names the handle's argument.
    fn gone(&self, spec: &'static FailureSpec) -> Failure {
        let failure = spec.fill_with(&self.creator).with_fields_as_links();
        match &self.id {
            Some(id) => failure.param_holding(id),
            None => failure,
        }
    }
}

#[diagnostic::do_not_recommend]
impl ToolFailure for HandleError {
    fn to_failure(&self) -> Failure {
        match self.cause {
            Cause::Unknown => self.gone(&builtin::UNKNOWN_HANDLE),
            Cause::Removed => self.gone(&builtin::REMOVED_HANDLE),
            Cause::Full {
                until_there_is_room,
            } => builtin::TOO_MANY_HANDLES
                .fill(&[])
                .retry_after(until_there_is_room),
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

/// So that a tool which returns a [`Failure`] can use [`try_update`](super::Handles::try_update).
impl From<HandleError> for Failure {
    fn from(error: HandleError) -> Self {
        // A `Failure` has no `Debug` text of the error behind it, so a fault must carry its cause.
        if let Cause::Fault(_) = error.cause {
            return error.to_failure().detail(&error);
        }
        error.to_failure()
    }
}

/// This goes to the log, so it leaves out the id, which may be another caller's live handle.
impl fmt::Debug for HandleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HandleError")
            .field("creator", &self.creator)
            .field("cause", &self.cause)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for HandleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.cause {
            Cause::Unknown => f.write_str("the handle is unknown or has expired"),
            Cause::Removed => f.write_str("the handle was removed"),
            Cause::Full { .. } => f.write_str("the store of handles is full for this caller"),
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
