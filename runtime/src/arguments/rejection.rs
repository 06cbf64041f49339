//! Why a call ends before its function has run, or as it fails.

use crate::failure::{Problems, Raised, builtin};

/// A failure, with the problems in the arguments if they were its cause.
#[derive(Debug)]
pub(crate) struct Rejection {
    pub(crate) raised: Raised,
    pub(crate) problems: Option<Problems>,
}

impl Rejection {
    pub(crate) fn of(raised: impl Into<Raised>) -> Box<Self> {
        Box::new(Self {
            raised: raised.into(),
            problems: None,
        })
    }

    pub(super) fn of_problems(problems: Problems, cause: String) -> Box<Self> {
        let failure = builtin::INVALID_ARGUMENTS.fill(&[]);
        Box::new(Self {
            raised: Raised { failure, cause },
            problems: Some(problems),
        })
    }

    pub(super) fn of_limit(limit: String) -> Box<Self> {
        Self::of(builtin::ARGUMENTS_TOO_LARGE.fill_with(limit))
    }
}
