//! The two fixed vocabularies of a failure: its kind, and its closing step.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What sort of thing went wrong, for programs to match on. A failure of any kind is sent as a
/// result with `isError`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A rule of the domain forbids the call.
    Business,
    /// An argument is wrong.
    Input,
    /// Something that the call names does not exist.
    NotFound,
    /// A service behind the tool failed.
    Upstream,
    /// The caller or the user may not do this.
    Denied,
    /// There were too many calls.
    RateLimited,
    /// The work took too long.
    Timeout,
}

/// The closing step: the sentence after a failure's fix, which tells the model what to do next.
///
/// The library writes it in the words below, where `TOOL` is the tool that was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Then {
    /// ``Then call `TOOL` again.`` If nothing is to change, and there is no wait:
    /// ``Before you answer, call `TOOL` again.``
    CallAgain,
    /// ``This may already have taken effect: check before calling `TOOL` again.`` If the tool has a
    /// [`check_with`](crate::Tool::check_with), it ends on that tool instead.
    CheckFirst,
    /// `Only the user can do this: make no call now, and tell them.`
    AskUser,
    /// `Do not repeat this call.`
    Stop,
    /// For a failure after which the work may have been done. It goes out as
    /// [`CallAgain`](Self::CallAgain) from a tool that is `read_only` or `idempotent`, and as
    /// [`CheckFirst`](Self::CheckFirst) from any other.
    CallAgainIfSafe,
}

/// The name on the wire, such as `not_found`.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The name on the wire, such as `ask_user`.
impl fmt::Display for Then {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
