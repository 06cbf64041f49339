//! The closing step, as it is for one call, and the library's own fix before it.

use super::CallSite;
use crate::failure::class::{Actionable, Wait};
use crate::failure::{Kind, Then};

pub(super) const SAME_ARGUMENTS: &str = "keep the same arguments";

/// A [`Then`], settled for the tool that failed and for its caller.
#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    CallAgain {
        wait: Option<Wait>,
    },
    /// `reader` is the tool that shows whether the call took effect, if the caller has one.
    CheckFirst {
        reader: Option<&'a str>,
    },
    AskUser,
    Stop,
}

impl<'a> Step<'a> {
    pub(super) fn of(failure: &Actionable, site: &'a dyn CallSite) -> Self {
        let wait = failure.retry_after;
        match failure.then {
            Then::CallAgain => Self::CallAgain { wait },
            Then::CallAgainIfSafe if site.is_repeatable() => Self::CallAgain { wait },
            Then::CallAgainIfSafe | Then::CheckFirst => Self::CheckFirst {
                reader: site.check_with(),
            },
            Then::AskUser => Self::AskUser,
            Then::Stop => Self::Stop,
        }
    }

    /// What `_meta` calls it.
    pub(super) fn then(self) -> Then {
        match self {
            Self::CallAgain { .. } => Then::CallAgain,
            Self::CheckFirst { .. } => Then::CheckFirst,
            Self::AskUser => Then::AskUser,
            Self::Stop => Then::Stop,
        }
    }

    pub(super) fn wait(self) -> Option<Wait> {
        match self {
            Self::CallAgain { wait } => wait,
            _ => None,
        }
    }

    /// A model tends to make the call that is named last. So a step that wants no call now names
    /// no tool, and one that wants a check ends on the tool to check with.
    pub(super) fn in_words(self, tool: &str) -> String {
        match self {
            Self::CallAgain { wait: None } => ["Then call `", tool, "` again."].concat(),
            Self::CallAgain { wait: Some(wait) } => {
                format!("Then call `{tool}` again in {}.", wait.in_words())
            }
            Self::CheckFirst { reader: None } => {
                format!("This may already have taken effect: check before calling `{tool}` again.")
            }
            Self::CheckFirst {
                reader: Some(reader),
            } => format!(
                "Do not repeat this call yet, since it may already have taken effect. Check with \
                 `{reader}`."
            ),
            Self::AskUser => {
                "Only the user can do this: make no call now, and tell them.".to_owned()
            }
            Self::Stop => "Do not repeat this call.".to_owned(),
        }
    }

    /// The words that follow this fix. If it asks for no change and no wait, "then" follows from
    /// nothing, and a model tends to report the failure and stop.
    pub(super) fn after_fix(self, fix: &str, tool: &str) -> String {
        match self {
            Self::CallAgain { wait: None } if fix.strip_suffix('.') == Some(SAME_ARGUMENTS) => {
                format!("Before you answer, call `{tool}` again.")
            }
            _ => self.in_words(tool),
        }
    }

    /// The fix of a failure that has none of its own.
    pub(super) fn default_fix(self, kind: Kind) -> &'static str {
        match self {
            Self::CallAgain { wait: Some(_) } => SAME_ARGUMENTS,
            Self::CallAgain { wait: None } => match kind {
                Kind::Upstream | Kind::RateLimited | Kind::Timeout => SAME_ARGUMENTS,
                _ => "change the call so that it avoids what went wrong",
            },
            Self::CheckFirst { reader: None } => {
                "look up the current state with a tool that only reads"
            }
            Self::CheckFirst { reader: Some(_) } => "see whether it worked",
            Self::AskUser => "put right what went wrong",
            Self::Stop => "tell the user what went wrong",
        }
    }
}
