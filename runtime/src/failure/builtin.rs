//! The library's own failures. Their codes are frozen, and their wording changes only with a line
//! in the changelog.
//!
//! To add one:
//!
//! 1. Add an entry to the table below. `Field("limit", 0)` is a placeholder for the first value that
//!    it is filled with, and `template: None` makes a server fault. The catalogue lists the entry for
//!    the tools that its [`GivenBy`] names; the compiler shows where a new one of those is needed.
//! 2. Raise it with `builtin::NAME.fill(&[…])`, or `fill_with(value)` if it has one placeholder. If it
//!    has a `WAIT`, set that with `.retry_after(…)`.
//! 3. Add its row to `docs/wire-format.md` and a line to `CHANGELOG.md`, and accept the change to
//!    `tests/catalogs/library.json` as `docs/contributing.md` says.

use std::time::Duration;

use super::spec::Piece::{CalledTool, Field, Words};
use super::spec::{FailureSpec, FixTemplate, Piece, Source, Template};
use super::{FailureList, Kind, Then};

/// Which tools can give a built-in failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GivenBy {
    EveryTool,
    ReadOnlyTools,
    ToolsThatMayWrite,
    /// Tools that have a timeout, and are safe to call twice.
    RepeatableToolsWithTimeout,
    OtherToolsWithTimeout,
    /// Tools that have a timeout, in a toolset with `before` hooks.
    HookedToolsWithTimeout,
    /// The tools of a toolset that counts its rate limits in Redis.
    RateLimitsInRedis,
    /// Tools whose work may outlive a call.
    Tasks,
    TasksInRedis,
    /// Tools whose error type holds a [`HandleError`](crate::HandleError).
    HandleError,
    /// Tools whose error type holds an [`Unanswered`](crate::Unanswered).
    Unanswered,
    /// Tools whose error type holds an [`Upstream`](crate::Upstream).
    Upstream,
    /// Tools that return rmcp's `CallToolResult`, or a [`Reply`](crate::Reply).
    Relays,
}

/// One row of the table.
#[derive(Debug)]
pub(crate) struct Builtin {
    pub(crate) spec: &'static FailureSpec,
    pub(crate) given_by: GivenBy,
}

/// Makes a `static` of each entry, and [`ALL`] of them, so that none can be left out of the list.
macro_rules! builtins {
    ($($name:ident { code: $code:literal, given_by: $given_by:ident, template: $template:expr $(,)? })*) => {
        $(pub(crate) static $name: FailureSpec = FailureSpec { code: $code, template: $template };)*

        pub(crate) static ALL: &[Builtin] = &[$(Builtin { spec: &$name, given_by: GivenBy::$given_by }),*];
    };
}

/// One fix, which always applies.
macro_rules! fix {
    ($($piece:expr),* $(,)?) => {
        &[FixTemplate { pieces: &[$($piece),*], when: None }]
    };
}

const LIMIT: Piece = Field("limit", 0);
const NOTHING_DONE: Piece = Words("; nothing was done");
const NOT_FINISHED: &[Piece] = &[Words("The call did not finish within "), LIMIT];
const SERVICE: Piece = Field("service", 0);
/// Such as `HTTP 503`.
const OUTCOME: Piece = Field("outcome", 1);
const SAME_ARGUMENTS: &[FixTemplate] = fix![Words("keep the same arguments")];
/// No fix, so that the renderer gives the one that suits the closing step.
const SUITS_THE_STEP: &[FixTemplate] = &[];
const WAIT: Option<Source<Duration>> = Some(Source::Field("wait"));
const STORE_IS_DOWN: Template = Template {
    retry_after: Some(Source::Fixed(Duration::from_secs(5))),
    ..call_again(
        Kind::Upstream,
        &[Words("The server's store is not answering")],
        SAME_ARGUMENTS,
    )
};

const fn call_again(
    kind: Kind,
    message: &'static [Piece],
    fixes: &'static [FixTemplate],
) -> Template {
    Template {
        variant: None,
        kind,
        then: Then::CallAgain,
        message,
        fixes,
        param: None,
        retry_after: None,
        fields: &[],
    }
}

builtins! {
    INVALID_ARGUMENTS {
        code: "invalid_arguments",
        given_by: EveryTool,
        template: Some(call_again(
            Kind::Input,
            &[Words("Invalid arguments for "), CalledTool, NOTHING_DONE],
            fix![Words("correct these arguments")],
        )),
    }
    ARGUMENTS_TOO_LARGE {
        code: "arguments_too_large",
        given_by: EveryTool,
        template: Some(call_again(
            Kind::Input,
            &[Words("The arguments are over the limit of "), LIMIT, NOTHING_DONE],
            fix![Words("send smaller, flatter arguments, and split the work over several calls")],
        )),
    }
    RATE_LIMITED {
        code: "rate_limited",
        given_by: EveryTool,
        template: Some(Template {
            retry_after: WAIT,
            ..call_again(
                Kind::RateLimited,
                &[Words("This call is over the limit of "), LIMIT, NOTHING_DONE],
                SAME_ARGUMENTS,
            )
        }),
    }
    RATE_STORE_UNAVAILABLE {
        code: "store_unavailable",
        given_by: RateLimitsInRedis,
        template: Some(STORE_IS_DOWN),
    }
    TIMED_OUT_HARMLESSLY {
        code: "timed_out",
        given_by: RepeatableToolsWithTimeout,
        template: Some(call_again(
            Kind::Timeout,
            NOT_FINISHED,
            fix![Words("ask for less in one call, if the arguments allow it")],
        )),
    }
    TIMED_OUT {
        code: "timed_out",
        given_by: OtherToolsWithTimeout,
        template: Some(Template {
            then: Then::CheckFirst,
            ..call_again(Kind::Timeout, NOT_FINISHED, SUITS_THE_STEP)
        }),
    }
    TIMED_OUT_IN_A_HOOK {
        code: "timed_out",
        given_by: HookedToolsWithTimeout,
        template: Some(call_again(
            Kind::Timeout,
            &[Words("The call could not start within "), LIMIT, NOTHING_DONE],
            SAME_ARGUMENTS,
        )),
    }
    READ_TOO_LARGE {
        code: "output_too_large",
        given_by: ReadOnlyTools,
        template: Some(call_again(
            Kind::Business,
            &[
                Words("The result is over the limit of "),
                LIMIT,
                Words(", so it was not sent; nothing was changed"),
            ],
            fix![Words("ask for less, with a filter, a range or a lower count")],
        )),
    }
    OUTPUT_TOO_LARGE {
        code: "output_too_large",
        given_by: ToolsThatMayWrite,
        template: Some(Template {
            then: Then::Stop,
            ..call_again(
                Kind::Business,
                &[
                    Words("The call ran, but its result is over the limit of "),
                    LIMIT,
                    Words(", so it was not sent"),
                ],
                fix![Words(
                    "treat the work as done, and look up what you need of it with a tool that \
                     only reads",
                )],
            )
        }),
    }
    STILL_RUNNING {
        code: "still_running",
        given_by: Tasks,
        template: Some(call_again(
            Kind::Timeout,
            &[Words("The work is still running ("), Field("progress", 0), Words(")")],
            fix![Words("keep the same arguments, so that the next call waits for this work and does not start it again")],
        )),
    }
    TOO_MANY_TASKS {
        code: "too_many_tasks",
        given_by: Tasks,
        template: Some(Template {
            retry_after: Some(Source::Fixed(Duration::from_secs(10))),
            ..call_again(
                Kind::RateLimited,
                &[Words("The server holds as much long work as it can"), NOTHING_DONE],
                SAME_ARGUMENTS,
            )
        }),
    }
    WORK_LOST {
        code: "work_lost",
        given_by: Tasks,
        template: Some(Template {
            then: Then::CallAgainIfSafe,
            ..call_again(
                Kind::Upstream,
                &[Words("The result of this work is lost: its server stopped, or it was not collected in time")],
                SUITS_THE_STEP,
            )
        }),
    }
    TASK_STORE_UNAVAILABLE {
        code: "store_unavailable",
        given_by: TasksInRedis,
        template: Some(STORE_IS_DOWN),
    }
    UNKNOWN_HANDLE {
        code: "unknown_handle",
        given_by: HandleError,
        template: Some(call_again(
            Kind::NotFound,
            &[Words("The handle is unknown or has expired")],
            fix![Words("create a new handle with "), Field("creator", 0), Words(", and send that one")],
        )),
    }
    TOO_MANY_HANDLES {
        code: "too_many_handles",
        given_by: HandleError,
        template: Some(Template {
            retry_after: WAIT,
            ..call_again(
                Kind::RateLimited,
                &[Words("The server holds as many handles as it can, so none was created")],
                fix![Words("go on with a handle that you have, or wait for one to expire")],
            )
        }),
    }
    HANDLE_STORE_UNAVAILABLE {
        code: "store_unavailable",
        given_by: HandleError,
        template: Some(STORE_IS_DOWN),
    }
    HANDLE_STORE_UNCONFIRMED {
        code: "store_unconfirmed",
        given_by: HandleError,
        template: Some(Template {
            then: Then::CheckFirst,
            ..call_again(
                Kind::Upstream,
                &[Words("The server's store did not confirm the change")],
                SUITS_THE_STEP,
            )
        }),
    }
    HANDLE_FAULT {
        code: "handle_fault",
        given_by: HandleError,
        template: None,
    }
    USER_DECLINED {
        code: "user_declined",
        given_by: Unanswered,
        template: Some(Template {
            then: Then::Stop,
            ..call_again(
                Kind::Denied,
                &[Words("The user declined")],
                fix![Words("go on without this, or ask the user what they want instead")],
            )
        }),
    }
    USER_CANCELLED {
        code: "user_cancelled",
        given_by: Unanswered,
        template: Some(Template {
            then: Then::AskUser,
            ..call_again(
                Kind::Denied,
                &[Words("The user left the question unanswered")],
                fix![Words("decide whether to go ahead")],
            )
        }),
    }
    UPSTREAM_UNAVAILABLE {
        code: "upstream_unavailable",
        given_by: Upstream,
        template: Some(Template {
            retry_after: WAIT,
            ..call_again(
                Kind::Upstream,
                &[Words("Could not use "), SERVICE, Words(" just now ("), OUTCOME, Words(")")],
                SAME_ARGUMENTS,
            )
        }),
    }
    UPSTREAM_FAILED {
        code: "upstream_failed",
        given_by: Upstream,
        template: Some(Template {
            then: Then::CallAgainIfSafe,
            ..call_again(
                Kind::Upstream,
                &[Words("A request to "), SERVICE, Words(" failed ("), OUTCOME, Words(")")],
                SUITS_THE_STEP,
            )
        }),
    }
    UPSTREAM_RATE_LIMITED {
        code: "upstream_rate_limited",
        given_by: Upstream,
        template: Some(Template {
            retry_after: WAIT,
            ..call_again(
                Kind::RateLimited,
                &[Words("There were too many requests to "), SERVICE, Words(" ("), OUTCOME, Words(")")],
                SAME_ARGUMENTS,
            )
        }),
    }
    UPSTREAM_DENIED {
        code: "upstream_denied",
        given_by: Upstream,
        template: Some(Template {
            then: Then::AskUser,
            ..call_again(
                Kind::Denied,
                &[Words("Access was denied by "), SERVICE, Words(" ("), OUTCOME, Words(")")],
                fix![Words("check this server's credentials, permissions and subscription for "), SERVICE],
            )
        }),
    }
    UPSTREAM_NOT_FOUND {
        code: "upstream_not_found",
        given_by: Upstream,
        template: Some(call_again(
            Kind::NotFound,
            &[Words("What you asked for was not found by "), SERVICE, Words(" ("), OUTCOME, Words(")")],
            fix![Words("look up the right name or id with a tool that only reads, and send that")],
        )),
    }
    UPSTREAM_CONFLICT {
        code: "upstream_conflict",
        given_by: Upstream,
        template: Some(call_again(
            Kind::Business,
            &[Words("The call conflicts with the current state of "), SERVICE, Words(" ("), OUTCOME, Words(")")],
            fix![Words("look up that state with a tool that only reads, and change the arguments to match")],
        )),
    }
    UPSTREAM_REFUSED {
        code: "upstream_refused",
        given_by: Upstream,
        template: Some(call_again(
            Kind::Business,
            &[Words("The request was refused by "), SERVICE, Words(" ("), OUTCOME, Words(")")],
            fix![Words("change the arguments that it objects to")],
        )),
    }
    UPSTREAM_FAULT {
        code: "upstream_fault",
        given_by: Upstream,
        template: None,
    }
    RELAYED {
        code: "relayed",
        given_by: Relays,
        template: Some(call_again(Kind::Business, &[Field("text", 0)], SUITS_THE_STEP)),
    }
}

/// The row of the table that this is, if it is one of the library's.
pub(crate) fn find(spec: &FailureSpec) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| std::ptr::eq(builtin.spec, spec))
}

impl FailureList {
    pub(crate) fn include_builtins(&mut self, given_by: GivenBy) {
        for builtin in ALL {
            if builtin.given_by == given_by {
                self.push(builtin.spec);
            }
        }
    }
}
