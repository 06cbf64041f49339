//! [`CommandFailure`]: what to tell the model when a program does not succeed.

use std::fmt;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{ExitStatus, Output};

use tokio::process::Command;

use crate::failure::builtin::{self, GivenBy};
use crate::failure::{Failure, FailureList, FieldText, Redaction, ToolFailure};
use crate::text::words;

/// Why [`run`](super::run) did not succeed. Return it from a tool, or keep it in a variant of your
/// own error that is marked `#[failure(transparent)]`.
///
/// | The program | Code | The model is told to |
/// |---|---|---|
/// | Exited with a code other than 0 | `command_failed` | Correct the cause. Then call again if that is safe, and else check first. |
/// | Was ended by a signal, or by a cancellation | `command_killed` | Call again if that is safe, and else check first |
/// | Succeeded, and printed too much | `command_output_too_large` | Ask for less, in the same way |
/// | Is missing, or cannot be run | `command_not_found` | Tell the user |
/// | Could not take its arguments, or its folder is missing | `command_not_started` | Change the call |
///
/// It names the program, but not its folder or its arguments. It quotes the start and the end of
/// the output, which keeps its stack frames and hosts, and loses its colours and credentials. The
/// lines of both streams are in the order in which they came.
#[must_use]
pub struct CommandFailure(Box<Inner>);

/// Boxed, so that a `Result` with a `CommandFailure` in it stays small.
struct Inner {
    program: String,
    cause: Cause,
    /// Both streams, less their middle if they are long.
    report: String,
    fix: Option<String>,
}

pub(super) enum Cause {
    Missing(io::Error),
    BadArguments(io::Error),
    NoFolder(String),
    /// By itself, or by a signal that was not ours.
    Ended(Output),
    Cancelled,
    TooMuch {
        bytes: usize,
        limit: usize,
    },
    Fault(io::Error),
}

impl CommandFailure {
    pub(super) fn new(command: &Command, cause: Cause, report: String) -> Self {
        let program = Path::new(command.as_std().get_program());
        let name = program.file_name().unwrap_or_default();
        Self(Box::new(Inner {
            program: name.to_string_lossy().into_owned(),
            cause,
            report,
            fix: None,
        }))
    }

    pub(super) fn not_started(command: &Command, error: io::Error) -> Self {
        let cause = match (error.kind(), command.as_std().get_current_dir()) {
            // The system gives the same error for a missing folder as for a missing program.
            (_, Some(folder)) if !folder.is_dir() => {
                Cause::NoFolder(folder.to_string_lossy().into_owned())
            }
            (ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied, _) => {
                Cause::Missing(error)
            }
            (
                ErrorKind::InvalidInput
                | ErrorKind::InvalidFilename
                | ErrorKind::ArgumentListTooLong,
                _,
            ) => Cause::BadArguments(error),
            _ => Cause::Fault(error),
        };
        Self::new(command, cause, String::new())
    }

    /// The program's exit code, if it exited with one other than 0. For some programs that is no
    /// failure: `grep` exits with 1 if it finds nothing.
    pub fn exit_code(&self) -> Option<i32> {
        self.output()?.status.code()
    }

    /// The status and the streams of a program that failed, or that a signal ended. Nothing is
    /// redacted. A stream of over 8 MiB has lost its middle, and says so there.
    pub fn output(&self) -> Option<&Output> {
        match &self.0.cause {
            Cause::Ended(output) => Some(output),
            _ => None,
        }
    }

    /// Replaces the library's fix. A tool that it names in backticks is shown only to a caller who
    /// has it.
    pub fn fix(mut self, text: impl fmt::Display) -> Self {
        self.0.fix = Some(text.to_string());
        self
    }
}

/// Such as `exit code 3`, or `signal 9`.
fn in_words(status: ExitStatus) -> String {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return format!("signal {signal}");
    }
    format!("exit code {}", status.code().unwrap_or_default())
}

#[diagnostic::do_not_recommend]
impl ToolFailure for CommandFailure {
    fn to_failure(&self) -> Failure {
        let Inner {
            program,
            cause,
            report,
            fix,
        } = &*self.0;
        // A name such as `build.local` is no host.
        let name = FieldText::new(program.clone(), Redaction::SecretsAndCredentials);
        let mut failure = match cause {
            Cause::Missing(_) => builtin::COMMAND_NOT_FOUND.fill(&[name]),
            Cause::BadArguments(_) => builtin::COMMAND_BAD_ARGUMENTS.fill(&[name]),
            Cause::NoFolder(folder) => builtin::COMMAND_NO_FOLDER
                .fill(&[name])
                .param_holding(folder),
            Cause::Ended(output) => {
                let mut outcome = in_words(output.status);
                if report.trim().is_empty() {
                    outcome += ", no output";
                }
                let spec = match output.status.code() {
                    Some(_) => &builtin::COMMAND_FAILED,
                    None => &builtin::COMMAND_KILLED,
                };
                spec.fill(&[name, FieldText::of(outcome)])
            }
            Cause::Cancelled => builtin::COMMAND_CANCELLED.fill(&[name]),
            Cause::TooMuch { bytes, limit } => {
                let [size, limit] = [bytes, limit].map(|it| FieldText::of(words::size(*it)));
                builtin::COMMAND_OUTPUT_TOO_LARGE.fill(&[name, size, limit])
            }
            Cause::Fault(_) => return builtin::COMMAND_FAULT.fill(&[]),
        };
        if let Some(fix) = fix {
            failure = failure.with_fix(fix.clone());
        }
        failure.with_report(report.clone())
    }

    fn list_failures(list: &mut FailureList) {
        list.include_builtins(GivenBy::CommandFailure);
    }
}

/// So that `?` works in a tool that returns a [`Failure`].
impl From<CommandFailure> for Failure {
    fn from(failure: CommandFailure) -> Self {
        failure.to_failure().with_cause(&failure)
    }
}

impl fmt::Display for CommandFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.0.program)?;
        match &self.0.cause {
            Cause::Missing(error) | Cause::BadArguments(error) | Cause::Fault(error) => {
                error.fmt(f)
            }
            Cause::NoFolder(folder) => write!(f, "there is no folder {folder}"),
            Cause::Ended(output) => f.write_str(&in_words(output.status)),
            Cause::Cancelled => f.write_str("its call was cancelled"),
            Cause::TooMuch { bytes, .. } => write!(f, "it printed {}", words::size(*bytes)),
        }
    }
}

/// It leaves out the output, which may take megabytes.
impl fmt::Debug for CommandFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CommandFailure({self})")
    }
}

impl std::error::Error for CommandFailure {}
