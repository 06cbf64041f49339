//! Running a program from a tool.
//!
//! The manual has more under [Files, commands and long lists](crate::manual::local_work).

mod capture;
mod failure;
mod group;

use std::borrow::BorrowMut;
use std::future::pending;
use std::io;
use std::pin::pin;
use std::process::{ExitStatus, Output};
use std::time::Duration;

use tokio::process::Command;
use tokio::time::timeout;

use self::capture::Capture;
use self::failure::Cause;
pub use self::failure::CommandFailure;
use self::group::Group;
use crate::ToolContext;

/// The most that is kept of each stream.
const STREAM_BYTES: usize = 8 << 20;
/// How long the output may stay open once the program has exited, as for a `tee` that it started.
const GRACE: Duration = Duration::from_secs(1);
const LEFT_RUNNING: &str = "[the output ends here, though a process still had it open]";

/// Runs a command, or a `&mut` one, to its end. If it succeeds, this gives its exact stdout.
///
/// - It has no stdin and no terminal, and its stdout and stderr are captured, whatever the command says.
/// - It has a process group of its own, or a job on Windows. That whole group is killed when this
///   returns, when the future is dropped, and when the call that awaits it is cancelled. That holds
///   even in a tool that may write. On a task that you have spawned, no cancellation reaches it.
/// - Over 8 MiB of stdout is a failure. Longer stderr loses its middle, and says so there.
/// - What it leaves in the background is killed once the output closes, or a second after it exits.
///   In that case stderr ends on a line that says so.
///
/// A process that leaves the group, as a daemon does, is not killed. Nor is the group if a signal
/// kills the server itself.
///
/// # Errors
///
/// If the program cannot be started, does not exit with 0, or prints too much.
///
/// ```
/// use tokio::process::Command;
/// use toolfix::prelude::*;
/// use toolfix::process::{self, CommandFailure};
///
/// /// Show which files have changed.
/// #[mcp_tool(read_only, timeout = "30s")]
/// async fn status() -> Result<String, CommandFailure> {
///     let output = process::run(Command::new("git").args(["status", "--short"])).await?;
///     Ok(String::from_utf8_lossy(&output.stdout).into_owned())
/// }
/// # fn main() {}
/// ```
pub async fn run(mut command: impl BorrowMut<Command>) -> Result<Output, CommandFailure> {
    let command = command.borrow_mut();
    let context = ToolContext::current();
    if context.as_ref().is_some_and(ToolContext::is_cancelled) {
        return Err(CommandFailure::new(
            command,
            Cause::Cancelled,
            String::new(),
        ));
    }
    let mut group =
        Group::start(command).map_err(|error| CommandFailure::not_started(command, error))?;

    let mut capture = Capture::new(STREAM_BYTES);
    let ended = tokio::select! {
        biased;
        ended = wait(&mut group, &mut capture) => ended.map_err(Cause::Fault),
        () = cancelled(context) => Err(Cause::Cancelled),
    };
    drop(group);

    let (stdout, stderr, report) = capture.end();
    let cause = match ended {
        Ok(status) if status.success() && !stdout.is_whole() => Cause::TooMuch {
            bytes: stdout.bytes(),
            limit: STREAM_BYTES,
        },
        Ok(status) => {
            let output = Output {
                status,
                stdout: stdout.into_bytes(),
                stderr: stderr.into_bytes(),
            };
            if status.success() {
                return Ok(output);
            }
            Cause::Ended(output)
        }
        Err(cause) => cause,
    };
    Err(CommandFailure::new(command, cause, report.into_text()))
}

/// Reads the output until the program has exited and the output has closed.
async fn wait(group: &mut Group, capture: &mut Capture) -> io::Result<ExitStatus> {
    let (stdout, stderr) = group.take_output();
    let (status, read) = {
        let mut reading = pin!(capture.read(stdout, stderr));
        tokio::select! {
            biased;
            read = &mut reading => (group.exit().await?, Some(read)),
            status = group.exit() => (status?, timeout(GRACE, reading).await.ok()),
        }
    };
    match read {
        Some(read) => read?,
        None => capture.remark(LEFT_RUNNING),
    }
    Ok(status)
}

async fn cancelled(context: Option<ToolContext>) {
    match context {
        Some(context) => context.cancelled().await,
        None => pending().await,
    }
}
