//! A program with all the processes that it starts.

use std::io;
use std::process::{ExitStatus, Stdio};

use process_wrap::tokio::{ChildWrapper, CommandWrap};
use tokio::process::{ChildStderr, ChildStdout, Command};

/// Dropping it kills them all.
pub(super) struct Group(Box<dyn ChildWrapper>);

impl Group {
    pub(super) fn start(command: &mut Command) -> io::Result<Self> {
        // Over stdio, the server's own stdin and stdout carry the protocol.
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // The wrapper must own the command, which is put back afterwards.
        let mut wrapped = CommandWrap::from(std::mem::replace(command, Command::new("")));
        // A new session has no terminal, so a prompt for a password fails at once. In a group
        // alone, the program would be stopped for ever.
        #[cfg(unix)]
        wrapped.wrap(process_wrap::tokio::ProcessSession);
        #[cfg(windows)]
        wrapped.wrap(process_wrap::tokio::JobObject);
        let child = wrapped.spawn();
        *command = wrapped.into_command();
        child.map(Self)
    }

    pub(super) fn take_output(&mut self) -> (ChildStdout, ChildStderr) {
        let stdout = self.0.stdout().take().expect("stdout is piped");
        let stderr = self.0.stderr().take().expect("stderr is piped");
        (stdout, stderr)
    }

    /// Waits for the program alone. What it has left in the background may never end.
    pub(super) async fn exit(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait().await
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // It fails if they have all ended.
        let _ = self.0.start_kill();
    }
}
