//! The library's own failures. Their codes are frozen, and their wording changes only with a line
//! in the changelog.
//!
//! To add one:
//!
//! 1. Add an entry to the table below. `Field("limit", 0)` is a placeholder for the first value
//!    that it is filled with. With no `fix`, the renderer gives the one that suits the closing
//!    step, and with nothing after `given_by` the entry is a server fault. The catalogue lists the
//!    entry for the tools that its [`GivenBy`] names; the compiler shows where a new one of those
//!    is needed.
//! 2. Raise it with `builtin::NAME.fill(&[…])`, or `fill_with(value)` if it has one placeholder. If
//!    it has a `WAIT`, set that with `.retry_after(…)`.
//! 3. Add its row to `docs/wire-format.md` and a line to `CHANGELOG.md`, and accept the change to
//!    `tests/catalogs/library.json` as `docs/contributing.md` says.

use std::time::Duration;

use super::spec::Piece::{CalledTool, Field, Link, Words};
use super::spec::{FailureSpec, FixTemplate, Piece, Source, Template};
use super::{FailureList, Kind, Then};

/// The tool that takes a ticket.
pub(crate) const WAIT_FOR_RESULT: &str = "wait_for_result";

/// Which tools can give a built-in failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum GivenBy {
    EveryTool,
    /// Tools that only read, and have an argument with which to ask for less.
    ReadsWithArguments,
    ReadsWithNoArguments,
    ToolsThatMayWrite,
    /// Tools that have a timeout, and are safe to call twice.
    RepeatableToolsWithTimeout,
    /// `async` tools that have a timeout, and are not.
    OtherToolsWithTimeout,
    /// Tools that have a timeout, and may write. An `async` one gives it to a call that repeats.
    WritesWithTimeout,
    /// Tools whose timeout may pass in a `before` hook, or while a write waits for a thread.
    ToolsThatMayStartLate,
    /// The tools of a toolset that counts its rate limits in Redis.
    RateLimitsInRedis,
    /// Tools that hand their work off with a ticket.
    Tasks,
    /// Tools whose work may outlive a call: tasks, and all that may write.
    Work,
    /// Those, and `wait_for_result`, in a toolset that keeps track of work in Redis.
    WorkInRedis,
    /// `wait_for_result`
    Tickets,
    /// Tools whose error type holds a [`HandleError`](crate::HandleError).
    HandleError,
    /// Tools whose error type holds an [`Unanswered`](crate::Unanswered).
    Unanswered,
    /// Tools whose error type holds an [`Upstream`](crate::Upstream).
    Upstream,
    /// Tools whose error type holds a [`FileFailure`](crate::FileFailure).
    FileFailure,
    /// Tools whose error type holds a `process::CommandFailure`.
    CommandFailure,
    /// Tools that return rmcp's `CallToolResult`, or a [`Reply`](crate::Reply).
    Relays,
    /// Tools that return a [`Reply`](crate::Reply), which may be a JSON-RPC error.
    RelaysOfErrors,
}

/// One row of the table.
#[derive(Debug)]
pub(crate) struct Builtin {
    pub(crate) spec: &'static FailureSpec,
    pub(crate) given_by: GivenBy,
}

/// Makes a `static` of each entry, and [`ALL`] of them, so that none can be left out of the list.
macro_rules! builtins {
    ($($name:ident { code: $code:literal, given_by: $given_by:ident, $($rest:tt)* })*) => {
        $(pub(crate) static $name: FailureSpec = FailureSpec {
            code: $code,
            template: template!($($rest)*),
        };)*

        pub(crate) static ALL: &[Builtin] =
            &[$(Builtin { spec: &$name, given_by: GivenBy::$given_by }),*];
    };
}

/// The part of an entry that the model is told.
macro_rules! template {
    () => { None };
    (
        kind: $kind:ident,
        message: $message:expr,
        $(fix: $fix:expr,)?
        then: $then:ident,
        $(retry_after: $wait:expr,)?
    ) => {
        Some(Template {
            variant: None,
            kind: Kind::$kind,
            then: Then::$then,
            message: $message,
            fixes: &[$(FixTemplate { pieces: $fix, when: None, is_otherwise: false })?],
            param: None,
            retry_after: optional!($($wait)?),
            fields: &[],
        })
    };
}

macro_rules! optional {
    () => {
        None
    };
    ($value:expr) => {
        Some($value)
    };
}

const LIMIT: Piece = Field("limit", 0);
const NOTHING_DONE: Piece = Words("; nothing was done");
const NOT_FINISHED: &[Piece] = &[Words("The call did not finish within "), LIMIT];
const STORE_IS_DOWN: &[Piece] = &[Words("The server's store is not answering")];
const SERVICE: Piece = Field("service", 0);
/// Such as `HTTP 503`.
const OUTCOME: Piece = Field("outcome", 1);
const NOT_USABLE: &[Piece] = &[
    Words("Could not use "),
    SERVICE,
    Words(" just now ("),
    OUTCOME,
    Words(")"),
];
const SAME_ARGUMENTS: &[Piece] = &[Words("keep the same arguments")];
const READ_IS_TOO_LARGE: &[Piece] = &[
    Words("The result has "),
    Field("size", 0),
    Words(", over the limit of "),
    Field("limit", 1),
    Words(", so it was not sent; nothing was changed"),
];
const PROGRAM: Piece = Field("program", 0);
const WAIT: Source<Duration> = Source::Field("wait");

builtins! {
    INVALID_ARGUMENTS {
        code: "invalid_arguments",
        given_by: EveryTool,
        kind: Input,
        message: &[Words("Invalid arguments for "), CalledTool, NOTHING_DONE],
        fix: &[Words("correct these arguments")],
        then: CallAgain,
    }
    ARGUMENTS_TOO_LARGE {
        code: "arguments_too_large",
        given_by: EveryTool,
        kind: Input,
        message: &[Words("The arguments are over the limit of "), LIMIT, NOTHING_DONE],
        fix: &[Words("send smaller, flatter arguments, and split the work over several calls")],
        then: CallAgain,
    }
    RATE_LIMITED {
        code: "rate_limited",
        given_by: EveryTool,
        kind: RateLimited,
        message: &[Words("This call is over the limit of "), LIMIT, NOTHING_DONE],
        fix: SAME_ARGUMENTS,
        then: CallAgain,
        retry_after: WAIT,
    }
    RATE_STORE_UNAVAILABLE {
        code: "store_unavailable",
        given_by: RateLimitsInRedis,
        kind: Upstream,
        message: STORE_IS_DOWN,
        fix: SAME_ARGUMENTS,
        then: CallAgain,
        retry_after: Source::Fixed(Duration::from_secs(5)),
    }
    TIMED_OUT_HARMLESSLY {
        code: "timed_out",
        given_by: RepeatableToolsWithTimeout,
        kind: Timeout,
        message: NOT_FINISHED,
        fix: &[Words("ask for less in one call, if the arguments allow it")],
        then: CallAgain,
    }
    TIMED_OUT {
        code: "timed_out",
        given_by: OtherToolsWithTimeout,
        kind: Timeout,
        message: NOT_FINISHED,
        then: CheckFirst,
    }
    TIMED_OUT_BUT_RUNNING {
        code: "timed_out",
        given_by: WritesWithTimeout,
        kind: Timeout,
        message: &[
            Words("The call did not finish within "),
            LIMIT,
            Words(". It is still running, and may yet take effect"),
        ],
        then: CallAgainIfSafe,
    }
    TIMED_OUT_UNSTARTED {
        code: "timed_out",
        given_by: ToolsThatMayStartLate,
        kind: Timeout,
        message: &[Words("The call could not start within "), LIMIT, NOTHING_DONE],
        fix: SAME_ARGUMENTS,
        then: CallAgain,
    }
    READ_TOO_LARGE {
        code: "output_too_large",
        given_by: ReadsWithArguments,
        kind: Business,
        message: READ_IS_TOO_LARGE,
        fix: &[Words("ask for less, by changing "), Field("arguments", 2)],
        then: CallAgain,
    }
    READ_ALWAYS_TOO_LARGE {
        code: "output_too_large",
        given_by: ReadsWithNoArguments,
        kind: Business,
        message: READ_IS_TOO_LARGE,
        fix: &[Words("tell the user that the whole result is too large for this tool to send")],
        then: Stop,
    }
    OUTPUT_TOO_LARGE {
        code: "output_too_large",
        given_by: ToolsThatMayWrite,
        kind: Business,
        message: &[
            Words("The call ran, but its result has "),
            Field("size", 0),
            Words(", over the limit of "),
            Field("limit", 1),
            Words(", so it was not sent"),
        ],
        fix: &[Words(
            "treat the work as done, and look up what you need of it with a tool that only \
             reads",
        )],
        then: Stop,
    }
    STILL_RUNNING {
        code: "still_running",
        given_by: Tasks,
        kind: Timeout,
        message: &[Words("The work has not finished yet ("), Field("progress", 0), Words(")")],
        fix: &[
            Words("call "),
            Link(WAIT_FOR_RESULT),
            Words(" now, with the ticket "),
            Field("ticket", 1),
        ],
        then: CheckFirst,
    }
    TOO_MANY_TASKS {
        code: "too_many_tasks",
        given_by: Work,
        kind: RateLimited,
        message: &[Words("The server holds as much long work as it can"), NOTHING_DONE],
        fix: &[Words("collect any result that you have left waiting, and keep the same arguments")],
        then: CallAgain,
        retry_after: WAIT,
    }
    WORK_LOST {
        code: "work_lost",
        given_by: Work,
        kind: Upstream,
        message: &[Words(
            "The result of this work is lost: its server stopped, or it was not collected in \
             time",
        )],
        then: CallAgainIfSafe,
    }
    ANSWERED_BEFORE {
        code: "work_lost",
        given_by: Work,
        kind: Upstream,
        message: &[Words(
            "The work that asked this question is gone: it has had its answer already, or its \
             server stopped",
        )],
        then: CallAgainIfSafe,
    }
    TICKET_LOST {
        code: "work_lost",
        given_by: Tickets,
        kind: Upstream,
        message: &[Words(
            "There is no result for this ticket: it is mistyped or has expired, or its server \
             stopped",
        )],
        fix: &[Words(
            "send the ticket exactly as you got it, or else look up the current state with a tool \
             that only reads",
        )],
        then: CheckFirst,
    }
    CUT_OFF {
        code: "work_lost",
        given_by: EveryTool,
        kind: Upstream,
        message: &[Words("The server stopped before the call had finished")],
        then: CallAgainIfSafe,
    }
    QUESTION_LOST {
        code: "work_lost",
        given_by: Unanswered,
        kind: Upstream,
        message: &[Words("The server could not wait for the user's answer")],
        then: CallAgainIfSafe,
    }
    TASK_STORE_UNAVAILABLE {
        code: "store_unavailable",
        given_by: WorkInRedis,
        kind: Upstream,
        message: STORE_IS_DOWN,
        fix: SAME_ARGUMENTS,
        then: CallAgain,
        retry_after: Source::Fixed(Duration::from_secs(5)),
    }
    WORK_UNCONFIRMED {
        code: "store_unconfirmed",
        given_by: WorkInRedis,
        kind: Upstream,
        message: &[Words("The server could not find out how the work ended")],
        then: CallAgainIfSafe,
    }
    UNKNOWN_HANDLE {
        code: "unknown_handle",
        given_by: HandleError,
        kind: NotFound,
        message: &[Words("The handle is unknown or has expired, and all that it held is gone")],
        fix: &[
            Words("create a new handle with "),
            Field("creator", 0),
            Words(
                ". It holds none of your earlier changes, so first put them all in again, with \
                 the calls that made them. Send the new handle in each call",
            ),
        ],
        then: CallAgain,
    }
    REMOVED_HANDLE {
        code: "unknown_handle",
        given_by: HandleError,
        kind: NotFound,
        message: &[Words("An earlier call used up the handle, and all that it held is gone")],
        fix: &[
            Words("find out what that call did. Only for work that is still to be done, "),
            Words("create a new handle with "),
            Field("creator", 0),
            Words(" and put everything in again"),
        ],
        then: CheckFirst,
    }
    TOO_MANY_HANDLES {
        code: "too_many_handles",
        given_by: HandleError,
        kind: RateLimited,
        message: &[Words("The server can hold no more handles for you, so none was created")],
        fix: &[Words("go on with a handle that you have, or wait for one to expire")],
        then: CallAgain,
        retry_after: WAIT,
    }
    HANDLE_STORE_UNAVAILABLE {
        code: "store_unavailable",
        given_by: HandleError,
        kind: Upstream,
        message: STORE_IS_DOWN,
        fix: SAME_ARGUMENTS,
        then: CallAgain,
        retry_after: Source::Fixed(Duration::from_secs(5)),
    }
    HANDLE_STORE_UNCONFIRMED {
        code: "store_unconfirmed",
        given_by: HandleError,
        kind: Upstream,
        message: &[Words("The server's store did not confirm the change")],
        then: CheckFirst,
    }
    HANDLE_FAULT {
        code: "handle_fault",
        given_by: HandleError,
    }
    USER_DECLINED {
        code: "user_declined",
        given_by: Unanswered,
        kind: Denied,
        message: &[Words("The user declined")],
        fix: &[Words("go on without this, or ask the user what they want instead")],
        then: Stop,
    }
    USER_CANCELLED {
        code: "user_cancelled",
        given_by: Unanswered,
        kind: Denied,
        message: &[Words("The user left the question unanswered")],
        fix: &[Words("decide whether to go ahead")],
        then: AskUser,
    }
    UPSTREAM_UNAVAILABLE {
        code: "upstream_unavailable",
        given_by: Upstream,
        kind: Upstream,
        message: NOT_USABLE,
        fix: SAME_ARGUMENTS,
        then: CallAgain,
        retry_after: WAIT,
    }
    UPSTREAM_UNAVAILABLE_ONCE_SENT {
        code: "upstream_unavailable",
        given_by: Upstream,
        kind: Upstream,
        message: NOT_USABLE,
        then: CallAgainIfSafe,
        retry_after: WAIT,
    }
    UPSTREAM_FAILED {
        code: "upstream_failed",
        given_by: Upstream,
        kind: Upstream,
        message: &[Words("A request to "), SERVICE, Words(" failed ("), OUTCOME, Words(")")],
        then: CallAgainIfSafe,
    }
    UPSTREAM_RATE_LIMITED {
        code: "upstream_rate_limited",
        given_by: Upstream,
        kind: RateLimited,
        message: &[
            Words("There were too many requests to "), SERVICE, Words(" ("), OUTCOME, Words(")"),
        ],
        fix: SAME_ARGUMENTS,
        then: CallAgain,
        retry_after: WAIT,
    }
    UPSTREAM_DENIED {
        code: "upstream_denied",
        given_by: Upstream,
        kind: Denied,
        message: &[Words("Access was denied by "), SERVICE, Words(" ("), OUTCOME, Words(")")],
        fix: &[
            Words("check this server's credentials, permissions and subscription for "), SERVICE,
        ],
        then: AskUser,
    }
    UPSTREAM_BLOCKED {
        code: "upstream_denied",
        given_by: Upstream,
        kind: Denied,
        message: &[
            Words("This is blocked for legal reasons by "),
            SERVICE,
            Words(" ("),
            OUTCOME,
            Words(")"),
        ],
        fix: &[Words("tell the user that this is not available")],
        then: Stop,
    }
    UPSTREAM_NOT_FOUND {
        code: "upstream_not_found",
        given_by: Upstream,
        kind: NotFound,
        message: &[
            Words("What you asked for was not found by "),
            SERVICE,
            Words(" ("),
            OUTCOME,
            Words(")"),
        ],
        fix: &[Words("look up the right name or id with a tool that only reads, and send that")],
        then: CallAgain,
    }
    UPSTREAM_CONFLICT {
        code: "upstream_conflict",
        given_by: Upstream,
        kind: Business,
        message: &[
            Words("The call conflicts with the current state of "),
            SERVICE,
            Words(" ("),
            OUTCOME,
            Words(")"),
        ],
        fix: &[Words(
            "look up that state with a tool that only reads, and change the arguments to match",
        )],
        then: CallAgain,
    }
    UPSTREAM_LOCKED {
        code: "upstream_conflict",
        given_by: Upstream,
        kind: Business,
        message: &[
            Words("What you asked for is locked by "), SERVICE, Words(" ("), OUTCOME, Words(")"),
        ],
        fix: SAME_ARGUMENTS,
        then: CallAgain,
        retry_after: WAIT,
    }
    UPSTREAM_REFUSED {
        code: "upstream_refused",
        given_by: Upstream,
        kind: Business,
        message: &[Words("The request was refused by "), SERVICE, Words(" ("), OUTCOME, Words(")")],
        fix: &[Words("change the arguments that it objects to")],
        then: CallAgain,
    }
    UPSTREAM_UNSUPPORTED {
        code: "upstream_refused",
        given_by: Upstream,
        kind: Upstream,
        message: &[
            Words("This sort of request is not accepted by "),
            SERVICE,
            Words(" ("),
            OUTCOME,
            Words(")"),
        ],
        fix: &[Words("tell the user that this tool cannot do it")],
        then: Stop,
    }
    UPSTREAM_FAULT {
        code: "upstream_fault",
        given_by: Upstream,
    }
    FILE_NOT_FOUND {
        code: "file_not_found",
        given_by: FileFailure,
        kind: NotFound,
        message: &[Words("There is no such file or folder")],
        fix: &[Words("use a path that exists, or for a new file one in a folder that exists")],
        then: CallAgain,
    }
    FILE_EXISTS {
        code: "file_exists",
        given_by: FileFailure,
        kind: Business,
        message: &[Words("A file or folder with that path exists already")],
        fix: &[Words("use a path that is not taken, unless what is there will do")],
        then: CallAgain,
    }
    NOT_A_FILE {
        code: "not_a_file",
        given_by: FileFailure,
        kind: Input,
        message: &[Words("That is a folder, and a file is needed")],
        fix: &[Words("use the path of a file")],
        then: CallAgain,
    }
    NOT_A_FOLDER {
        code: "not_a_folder",
        given_by: FileFailure,
        kind: Input,
        message: &[Words("That path has a file where a folder is needed")],
        fix: &[Words("use a path that has a folder there")],
        then: CallAgain,
    }
    FOLDER_NOT_EMPTY {
        code: "folder_not_empty",
        given_by: FileFailure,
        kind: Business,
        message: &[Words("The folder is not empty")],
        fix: &[Words("see what it holds, and empty it only if the user wants all of that gone")],
        then: CallAgain,
    }
    FILE_NOT_TEXT {
        code: "file_not_text",
        given_by: FileFailure,
        kind: Input,
        message: &[Words("The file is not text, or not in a form that this tool reads")],
        fix: &[Words("use another file, or tell the user that this one cannot be read")],
        then: CallAgain,
    }
    BAD_PATH {
        code: "bad_path",
        given_by: FileFailure,
        kind: Input,
        message: &[Words("The file system cannot use that path for this")],
        fix: &[Words("use another path, with short names and no unusual characters")],
        then: CallAgain,
    }
    PATH_DENIED {
        code: "file_denied",
        given_by: FileFailure,
        kind: Denied,
        message: &[Words("This server may not use that path")],
        fix: &[Words("use a path inside the folder that this server works in")],
        then: CallAgain,
    }
    FILE_DENIED {
        code: "file_denied",
        given_by: FileFailure,
        kind: Denied,
        message: &[Words("The file system denies this server access to that path")],
        fix: &[Words("give this server access to it, or choose another path")],
        then: AskUser,
    }
    DISK_FULL {
        code: "disk_full",
        given_by: FileFailure,
        kind: Upstream,
        message: &[Words("The disk is full, so the file may be only partly written")],
        fix: &[Words("free some space on the disk")],
        then: AskUser,
    }
    FILE_FAULT {
        code: "file_fault",
        given_by: FileFailure,
    }
    COMMAND_FAILED {
        code: "command_failed",
        given_by: CommandFailure,
        kind: Business,
        message: &[Words("The program \""), PROGRAM, Words("\" failed ("), OUTCOME, Words(")")],
        fix: &[Words("find the cause from its exit code and its output, and correct that")],
        then: CallAgainIfSafe,
    }
    COMMAND_KILLED {
        code: "command_killed",
        given_by: CommandFailure,
        kind: Upstream,
        message: &[Words("The program \""), PROGRAM, Words("\" was killed ("), OUTCOME, Words(")")],
        fix: &[Words("give it less to do if you can, since it may have run out of memory")],
        then: CallAgainIfSafe,
    }
    COMMAND_CANCELLED {
        code: "command_killed",
        given_by: CommandFailure,
        kind: Upstream,
        message: &[
            Words("The program \""),
            PROGRAM,
            Words("\" was stopped, since the call was cancelled"),
        ],
        then: CallAgainIfSafe,
    }
    COMMAND_OUTPUT_TOO_LARGE {
        code: "command_output_too_large",
        given_by: CommandFailure,
        kind: Business,
        message: &[
            Words("The program \""),
            PROGRAM,
            Words("\" succeeded, but printed "),
            Field("size", 1),
            Words(", over the limit of "),
            Field("limit", 2),
        ],
        fix: &[Words("ask for less, if you need more than its start and its end")],
        then: CallAgainIfSafe,
    }
    COMMAND_NOT_FOUND {
        code: "command_not_found",
        given_by: CommandFailure,
        kind: NotFound,
        message: &[
            Words("The program \""),
            PROGRAM,
            Words("\" is not installed, or cannot be run"),
        ],
        fix: &[Words("install it where this server can find it and run it")],
        then: AskUser,
    }
    COMMAND_BAD_ARGUMENTS {
        code: "command_not_started",
        given_by: CommandFailure,
        kind: Input,
        message: &[
            Words("The program \""),
            PROGRAM,
            Words("\" could not start: an argument is too long, or has a NUL character"),
        ],
        fix: &[Words("send shorter values, with no NUL character")],
        then: CallAgain,
    }
    COMMAND_NO_FOLDER {
        code: "command_not_started",
        given_by: CommandFailure,
        kind: NotFound,
        message: &[
            Words("The program \""),
            PROGRAM,
            Words("\" could not start: its working folder does not exist"),
        ],
        fix: &[Words("name a folder that exists, or tell the user if the call names none")],
        then: CallAgain,
    }
    COMMAND_FAULT {
        code: "command_fault",
        given_by: CommandFailure,
    }
    RELAYED {
        code: "relayed",
        given_by: Relays,
        kind: Business,
        message: &[Field("text", 0)],
        then: CallAgainIfSafe,
    }
    RELAYED_REFUSAL {
        code: "relayed",
        given_by: RelaysOfErrors,
        kind: Input,
        message: &[Words("The arguments were refused")],
        fix: &[Words("correct the arguments that the quoted text objects to")],
        then: CallAgain,
    }
}

/// The row of the table that this is, if it is one of the library's.
pub(crate) fn find(spec: &FailureSpec) -> Option<&'static Builtin> {
    ALL.iter().find(|builtin| std::ptr::eq(builtin.spec, spec))
}

/// Whether this is the code of a `CommandFailure`.
pub(crate) fn is_of_a_command(code: &str) -> bool {
    ALL.iter()
        .any(|it| it.given_by == GivenBy::CommandFailure && it.spec.code == code)
}

/// Whether the detail of a failure with this code is a program's output or a tool's result, which
/// keeps its paths, hosts and frames on purpose.
pub(crate) fn quotes_a_report(code: &str) -> bool {
    let specs = [
        &COMMAND_FAILED,
        &COMMAND_KILLED,
        &COMMAND_OUTPUT_TOO_LARGE,
        &OUTPUT_TOO_LARGE,
    ];
    specs.iter().any(|spec| spec.code == code)
}

/// What takes the place of `check_first`'s usual words, which would name the wrong tool.
pub(super) fn own_closing_step(template: &Template) -> Option<&'static str> {
    if STILL_RUNNING.has(template) {
        Some("It waits for you.")
    } else if TICKET_LOST.has(template) {
        Some("The work may already have taken effect: check before you start it again.")
    } else {
        None
    }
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
