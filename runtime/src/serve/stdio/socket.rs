//! A standard stream that is a socket, as those of Node's children are.
//!
//! Tokio's own sockets must be non-blocking. That setting belongs to the socket and not to our
//! descriptor, so it would also change for everyone else who holds the stream. Here each read and
//! write asks by itself not to block.
#![expect(unsafe_code, reason = "std cannot pass flags to `recv` and `send`")]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileTypeExt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::unix::AsyncFd;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};

pub(super) struct Socket(AsyncFd<File>);

impl Socket {
    /// `None` if the stream is no socket.
    pub(super) fn of(stream: &File, interest: Interest) -> Option<Self> {
        if !stream.metadata().ok()?.file_type().is_socket() {
            return None;
        }
        let own = stream.try_clone().ok()?;
        #[allow(
            deprecated,
            reason = "its successor needs Tokio 1.55, and a `File` is safe here"
        )]
        AsyncFd::with_interest(own, interest).ok().map(Self)
    }
}

fn receive(socket: &File, buffer: &mut [u8]) -> io::Result<usize> {
    let (start, length) = (buffer.as_mut_ptr().cast(), buffer.len());
    // SAFETY: the descriptor is open, and `recv` writes at most `length` bytes, which are all the
    // buffer's.
    let received = unsafe { libc::recv(socket.as_raw_fd(), start, length, libc::MSG_DONTWAIT) };
    usize::try_from(received).map_err(|_| io::Error::last_os_error())
}

fn send(socket: &File, bytes: &[u8]) -> io::Result<usize> {
    let flags = libc::MSG_DONTWAIT | libc::MSG_NOSIGNAL;
    // SAFETY: the descriptor is open, and `send` reads no more than the slice.
    let sent = unsafe {
        libc::send(
            socket.as_raw_fd(),
            bytes.as_ptr().cast(),
            bytes.len(),
            flags,
        )
    };
    usize::try_from(sent).map_err(|_| io::Error::last_os_error())
}

impl AsyncRead for Socket {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        loop {
            let mut readiness = ready!(self.0.poll_read_ready(cx))?;
            let room = buffer.initialize_unfilled();
            // An error here means that it would have blocked after all.
            if let Ok(received) = readiness.try_io(|socket| receive(socket.get_ref(), room)) {
                buffer.advance(received?);
                return Poll::Ready(Ok(()));
            }
        }
    }
}

impl AsyncWrite for Socket {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        loop {
            let mut readiness = ready!(self.0.poll_write_ready(cx))?;
            if let Ok(sent) = readiness.try_io(|socket| send(socket.get_ref(), bytes)) {
                return Poll::Ready(sent);
            }
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// The stream goes back to the process, so it stays open.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
