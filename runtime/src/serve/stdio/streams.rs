//! Taking stdin and stdout away from the rest of the process.

use std::fs::File;
use std::io::{self, Write};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::toolset::Pool;

/// The size of the read buffer, and the size that other buffers shrink to after a long message.
pub(super) const BUFFER_BYTES: usize = 64 << 10;

pub(super) type Input = Box<dyn AsyncRead + Send + Unpin>;
pub(super) type Output = Box<dyn AsyncWrite + Send + Unpin>;

#[derive(Clone, Copy)]
enum Stream {
    Stdin,
    Stdout,
}

/// Private copies of stdin and stdout, which children do not inherit.
pub(super) struct Streams {
    pub(super) input: Input,
    pub(super) output: Output,
    pub(super) output_watch: OutputWatch,
}

/// Finds out, without writing, that stdout has lost its reader.
pub(super) struct OutputWatch(pub(super) File);

impl OutputWatch {
    const INTERVAL: Duration = Duration::from_millis(100);

    pub(super) async fn reader_gone(&self) {
        loop {
            tokio::time::sleep(Self::INTERVAL).await;
            if system::has_lost_its_reader(&self.0) {
                return;
            }
        }
    }
}

/// Gives the process its streams back when it is dropped.
pub(super) struct Restore {
    stdin: File,
    stdout: File,
}

/// Takes the streams for the protocol. The process's own stdout is then stderr, and its stdin is
/// empty.
pub(super) fn take_over() -> io::Result<(Streams, Restore)> {
    let input = system::duplicate(io::stdin())?;
    let output = system::duplicate(io::stdout())?;
    let restore = Restore {
        stdin: input.try_clone()?,
        stdout: output.try_clone()?,
    };
    let output_watch = OutputWatch(output.try_clone()?);
    system::redirect(Stream::Stdin, File::open(system::NULL_DEVICE)?)?;
    system::redirect(Stream::Stdout, system::duplicate(io::stderr())?)?;

    let (input, output) = match polled(&input, &output) {
        Some(polled) => polled,
        None => (
            Box::new(OnItsOwnThread::new(input)) as Input,
            Box::new(OnItsOwnThread::new(output)) as Output,
        ),
    };
    let streams = Streams {
        input,
        output,
        output_watch,
    };
    Ok((streams, restore))
}

/// The streams, if Tokio can poll them. That is much cheaper than handing each read and write to
/// another thread.
#[cfg(target_os = "linux")]
fn polled(input: &File, output: &File) -> Option<(Input, Output)> {
    use tokio::io::Interest;
    use tokio::net::unix::pipe;

    use super::socket::Socket;

    // A pipe is opened anew, so that making it non-blocking affects no one else who holds it.
    if let (Some(input), Some(output)) = (pipe_path(input), pipe_path(output)) {
        let receiver = pipe::OpenOptions::new().open_receiver(input).ok()?;
        let sender = pipe::OpenOptions::new().open_sender(output).ok()?;
        return Some((Box::new(receiver), Box::new(sender)));
    }
    let input = Socket::of(input, Interest::READABLE)?;
    let output = Socket::of(output, Interest::WRITABLE)?;
    Some((Box::new(input), Box::new(output)))
}

#[cfg(not(target_os = "linux"))]
fn polled(_: &File, _: &File) -> Option<(Input, Output)> {
    None
}

/// A file whose reads and writes block a thread that is its alone. On the runtime's blocking pool
/// they would wait behind other work, and a read that never ends would keep the runtime from
/// shutting down.
struct OnItsOwnThread {
    file: tokio::fs::File,
    pool: Pool,
}

impl OnItsOwnThread {
    fn new(file: File) -> Self {
        Self {
            file: tokio::fs::File::from_std(file),
            pool: Pool::new("toolfix-stdio", 1),
        }
    }

    /// Tokio's file blocks on the pool of whichever runtime is current.
    fn with_file<T>(&mut self, poll: impl FnOnce(Pin<&mut tokio::fs::File>) -> T) -> T {
        let _current = self.pool.runtime().enter();
        poll(Pin::new(&mut self.file))
    }
}

impl AsyncRead for OnItsOwnThread {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.with_file(|file| file.poll_read(cx, buffer))
    }
}

impl AsyncWrite for OnItsOwnThread {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.with_file(|file| file.poll_write(cx, bytes))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.with_file(|file| file.poll_flush(cx))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.with_file(|file| file.poll_shutdown(cx))
    }
}

/// A path that opens this file again, if it is an anonymous pipe.
#[cfg(target_os = "linux")]
fn pipe_path(file: &File) -> Option<String> {
    use std::os::fd::AsRawFd;

    let path = format!("/proc/self/fd/{}", file.as_raw_fd());
    let target = std::fs::read_link(&path).ok()?;
    target
        .to_string_lossy()
        .starts_with("pipe:")
        .then_some(path)
}

impl Drop for Restore {
    fn drop(&mut self) {
        // What was printed meanwhile, and is still in the buffer, belongs to stderr.
        let _ = io::stdout().flush();
        let _ = give_back(Stream::Stdin, &self.stdin);
        let _ = give_back(Stream::Stdout, &self.stdout);
    }
}

fn give_back(stream: Stream, original: &File) -> io::Result<()> {
    system::redirect(stream, original.try_clone()?)
}

#[cfg(unix)]
#[expect(
    unsafe_code,
    reason = "std can neither redirect nor poll the process's own streams"
)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::fd::{AsFd, AsRawFd};

    use super::Stream;

    pub(super) const NULL_DEVICE: &str = "/dev/null";

    pub(super) fn duplicate(stream: impl AsFd) -> io::Result<File> {
        stream.as_fd().try_clone_to_owned().map(File::from)
    }

    pub(super) fn redirect(stream: Stream, to: File) -> io::Result<()> {
        let descriptor = match stream {
            Stream::Stdin => libc::STDIN_FILENO,
            Stream::Stdout => libc::STDOUT_FILENO,
        };
        // SAFETY: `dup2` touches no memory, `to` is open, and the standard descriptor is replaced
        // in one step, so std never finds it closed.
        if unsafe { libc::dup2(to.as_raw_fd(), descriptor) } < 0 {
            Err(io::Error::last_os_error())
        } else {
            Ok(())
        }
    }

    pub(super) fn has_lost_its_reader(output: &File) -> bool {
        let mut watched = libc::pollfd {
            fd: output.as_raw_fd(),
            // macOS reports nothing unless some event is asked for.
            events: libc::POLLOUT,
            revents: 0,
        };
        // SAFETY: the pointer is to one `pollfd`, which outlives the call. With a timeout of 0 it
        // does not block.
        let ready = unsafe { libc::poll(&raw mut watched, 1, 0) };
        ready > 0 && watched.revents & (libc::POLLERR | libc::POLLHUP) != 0
    }
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "std cannot redirect the process's own streams")]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::windows::io::{AsHandle, IntoRawHandle, RawHandle};

    use super::Stream;

    pub(super) const NULL_DEVICE: &str = "NUL";

    const STD_INPUT_HANDLE: u32 = (-10_i32).cast_unsigned();
    const STD_OUTPUT_HANDLE: u32 = (-11_i32).cast_unsigned();

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetStdHandle(stream: u32, handle: RawHandle) -> i32;
    }

    pub(super) fn duplicate(stream: impl AsHandle) -> io::Result<File> {
        stream.as_handle().try_clone_to_owned().map(File::from)
    }

    pub(super) fn redirect(stream: Stream, to: File) -> io::Result<()> {
        let stream = match stream {
            Stream::Stdin => STD_INPUT_HANDLE,
            Stream::Stdout => STD_OUTPUT_HANDLE,
        };
        // SAFETY: the handle is open and is never closed, so it stays valid for as long as std may
        // look it up.
        if unsafe { SetStdHandle(stream, to.into_raw_handle()) } == 0 {
            Err(io::Error::last_os_error())
        } else {
            Ok(())
        }
    }

    /// Windows has no documented way to ask, so it is the next write that finds out.
    pub(super) fn has_lost_its_reader(_: &File) -> bool {
        false
    }
}
