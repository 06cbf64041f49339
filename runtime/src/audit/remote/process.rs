//! A server on stdio: starts it, reads its output, and ends it together with any process that it
//! started.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{self, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;
use std::{env, io};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::lenient::mended;
use crate::mutex::lock;
use crate::text::escape_for_terminal;

const MESSAGE_BYTES: u64 = 16 << 20;
const STDERR_LINE_BYTES: u64 = 4 << 10;
const PIPE_BYTES: usize = 64 << 10;
/// Enough for a message and its stack trace, whichever comes first.
const STDERR_LINES: usize = 24;
/// How long a server has to exit by itself.
const GRACE: Duration = Duration::from_secs(1);

/// How to start a server.
pub(crate) struct Launch {
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<OsString>,
    /// Added to our own environment. Of two with one name, the later counts.
    pub(crate) variables: Vec<Variable>,
    pub(crate) folder: Option<PathBuf>,
}

/// An environment variable.
#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) value: String,
}

impl Launch {
    fn working_folder(&self) -> io::Result<PathBuf> {
        let Some(folder) = &self.folder else {
            return env::current_dir();
        };
        if !folder.is_dir() {
            return Err(io::Error::other(format!(
                "there is no folder `{}`",
                folder.display()
            )));
        }
        path::absolute(folder)
    }

    /// Finds the program as a shell would. On Windows `npx` is `npx.cmd`, which `Command` does not
    /// look for.
    fn find_program(&self, folder: &path::Path) -> io::Result<PathBuf> {
        let search_path = match self
            .variables
            .iter()
            .rfind(|variable| variable.name.eq_ignore_ascii_case("PATH"))
        {
            Some(variable) => Some(OsString::from(&variable.value)),
            None => env::var_os("PATH"),
        };
        which::which_in(&self.program, search_path, folder)
            .map_err(|_| io::Error::other("there is no such program, or it is not executable"))
    }
}

/// What a server printed besides its messages, over all the times that it was started. Clones share
/// it.
#[derive(Clone, Default)]
pub(super) struct ServerOutput(Arc<Mutex<CapturedLines>>);

#[derive(Default)]
pub(super) struct CapturedLines {
    /// The first line on stdout that is not a protocol message.
    pub(super) stdout_noise: Option<String>,
    /// The last lines on stderr since the latest start.
    pub(super) stderr_tail: VecDeque<String>,
}

impl ServerOutput {
    pub(super) fn lock(&self) -> MutexGuard<'_, CapturedLines> {
        lock(&self.0)
    }
}

/// What rmcp takes as a transport: the server's stdout with only its messages left, and its stdin.
type Streams = (DuplexStream, ChildStdin);

pub(super) struct Process {
    child: Box<dyn ChildWrapper>,
    stderr_reader: JoinHandle<()>,
}

impl Process {
    pub(super) fn start(launch: &Launch, output: &ServerOutput) -> io::Result<(Self, Streams)> {
        let folder = launch.working_folder()?;
        output.lock().stderr_tail.clear();
        let mut command = CommandWrap::with_new(launch.find_program(&folder)?, |command| {
            command
                .args(&launch.arguments)
                .envs(
                    launch
                        .variables
                        .iter()
                        .map(|variable| (&variable.name, &variable.value)),
                )
                .current_dir(&folder)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped());
        });
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        let mut child = command.spawn()?;
        let stdin = child.stdin().take().expect("stdin is piped");
        let stdout = child.stdout().take().expect("stdout is piped");
        let stderr = child.stderr().take().expect("stderr is piped");
        let (messages, sink) = tokio::io::duplex(PIPE_BYTES);
        tokio::spawn(forward_messages(stdout, sink, output.clone()));
        let stderr_reader = tokio::spawn(capture_stderr(stderr, output.clone()));
        Ok((
            Self {
                child,
                stderr_reader,
            },
            (messages, stdin),
        ))
    }

    /// Call this once its stdin is closed. It waits, then sends SIGTERM, then kills the whole
    /// group.
    ///
    /// There is a status only if the server exited by itself.
    pub(super) async fn end(mut self) -> Option<ExitStatus> {
        let status = timeout(GRACE, self.child.wait())
            .await
            .ok()
            .and_then(Result::ok);
        #[cfg(unix)]
        if status.is_none() && self.child.signal(libc::SIGTERM).is_ok() {
            let _ = timeout(GRACE, self.child.wait()).await;
        }
        let _ = self.child.start_kill();
        let _ = timeout(GRACE, async {
            tokio::join!(self.child.wait(), &mut self.stderr_reader)
        })
        .await;
        status
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.start_kill();
    }
}

/// A line that is too long comes in pieces.
async fn next_line(
    stream: &mut BufReader<impl AsyncRead + Unpin>,
    most_bytes: u64,
) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    // A flood of short lines must not keep the timers from running.
    tokio::task::coop::consume_budget().await;
    match stream.take(most_bytes).read_until(b'\n', &mut line).await {
        Ok(0) | Err(_) => None,
        Ok(_) => Some(line),
    }
}

/// Passes the protocol's messages on, and records the first line that is not one.
async fn forward_messages(stdout: ChildStdout, mut messages: DuplexStream, output: ServerOutput) {
    let mut stdout = BufReader::new(stdout);
    while let Some(line) = next_line(&mut stdout, MESSAGE_BYTES).await {
        let line = mended(&String::from_utf8_lossy(&line));
        if serde_json::from_str::<Value>(&line).is_ok_and(|message| message["jsonrpc"] == "2.0") {
            // Reading goes on after the client has gone, so that the server is never stuck in a
            // write.
            let _ = messages.write_all(line.as_bytes()).await;
        } else if !line.trim_ascii().is_empty() {
            let noise = &mut output.lock().stdout_noise;
            if noise.is_none() {
                *noise = Some(escape_for_terminal(line.trim_end()));
            }
        }
    }
}

async fn capture_stderr(stderr: ChildStderr, output: ServerOutput) {
    let mut stderr = BufReader::new(stderr);
    while let Some(line) = next_line(&mut stderr, STDERR_LINE_BYTES).await {
        let tail = &mut output.lock().stderr_tail;
        if tail.len() == STDERR_LINES {
            tail.pop_front();
        }
        tail.push_back(String::from_utf8_lossy(&line).trim_end().to_owned());
    }
}
