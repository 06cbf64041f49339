//! Reading a program's two streams, in bounded memory.

use std::io;

use memchr::memmem;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdout};

use crate::text::ends::Ends;

const CHUNK_BYTES: usize = 64 << 10;

pub(super) struct Capture {
    stdout: Stream,
    stderr: Stream,
    /// The lines of both in the order in which they came, as a terminal would show them. A test
    /// runner's verdict is then at the end, whichever stream it is on.
    report: Ends,
}

struct Stream {
    kept: Ends,
    /// What the report has not had yet. It takes whole lines and whole PEM blocks, so that the
    /// other stream cannot split a credential.
    open_line: Vec<u8>,
}

impl Capture {
    pub(super) fn new(stream_bytes: usize) -> Self {
        let stream = || Stream {
            kept: Ends::new(stream_bytes),
            open_line: Vec::new(),
        };
        Self {
            stdout: stream(),
            stderr: stream(),
            report: Ends::for_a_failure(),
        }
    }

    /// Reads both at once until they close, since a program stops when either pipe is full.
    pub(super) async fn read(
        &mut self,
        mut stdout: ChildStdout,
        mut stderr: ChildStderr,
    ) -> io::Result<()> {
        let (mut from_stdout, mut from_stderr) = (vec![0; CHUNK_BYTES], vec![0; CHUNK_BYTES]);
        let (mut is_stdout_open, mut is_stderr_open) = (true, true);
        while is_stdout_open || is_stderr_open {
            tokio::select! {
                biased;
                read = stdout.read(&mut from_stdout), if is_stdout_open => {
                    let chunk = &from_stdout[..read?];
                    is_stdout_open = !chunk.is_empty();
                    self.stdout.push(chunk, &mut self.report);
                }
                read = stderr.read(&mut from_stderr), if is_stderr_open => {
                    let chunk = &from_stderr[..read?];
                    is_stderr_open = !chunk.is_empty();
                    self.stderr.push(chunk, &mut self.report);
                }
            }
        }
        Ok(())
    }

    /// Adds a line of ours to stderr.
    pub(super) fn remark(&mut self, remark: &str) {
        self.stdout.close_line(&mut self.report);
        if self
            .stderr
            .open_line
            .last()
            .is_some_and(|last| *last != b'\n')
        {
            self.stderr.push(b"\n", &mut self.report);
        }
        let line = format!("{remark}\n");
        self.stderr.push(line.as_bytes(), &mut self.report);
    }

    /// Stdout, stderr and the report.
    pub(super) fn end(mut self) -> (Ends, Ends, Ends) {
        self.stdout.close_line(&mut self.report);
        self.stderr.close_line(&mut self.report);
        (self.stdout.kept, self.stderr.kept, self.report)
    }
}

impl Stream {
    fn push(&mut self, chunk: &[u8], report: &mut Ends) {
        self.kept.push(chunk);
        self.open_line.extend(chunk);
        let ready = match memchr::memrchr(b'\n', without_open_key(&self.open_line)) {
            Some(at) => at + 1,
            // The last byte stays, to show that the line is open.
            None if self.open_line.len() > CHUNK_BYTES => self.open_line.len() - 1,
            None => 0,
        };
        report.push(&self.open_line[..ready]);
        self.open_line.drain(..ready);
    }

    fn close_line(&mut self, report: &mut Ends) {
        if !self.open_line.is_empty() {
            let rest = std::mem::take(&mut self.open_line);
            report.push(rest.strip_suffix(b"\n").unwrap_or(&rest));
            report.push(b"\n");
        }
    }
}

/// What comes before a PEM block that has not ended yet, and may be a private key.
fn without_open_key(text: &[u8]) -> &[u8] {
    let Some(begin) = memmem::rfind(text, b"-----BEGIN") else {
        return text;
    };
    let block = &text[begin..];
    let has_ended = memmem::find(block, b"-----END").is_some_and(|at| block[at..].contains(&b'\n'));
    if has_ended || block.len() > CHUNK_BYTES {
        return text;
    }
    &text[..begin]
}
