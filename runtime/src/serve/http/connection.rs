//! Bounds on connections: how many there are, and how long one may keep the server waiting.
//!
//! A connection is in one of three phases. It waits for *headers* from when it opens, or from the first byte of a later
//! request. It is *serving* from when the router has the request until the response has been handed over, and then no
//! read times out, since a call may take long. After that it is *idle*. The stream cannot see where a request begins or
//! ends, so [`Tracked`] tells it, through the [`Link`] that they share.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Waker, ready};
use std::{future, io};

use axum::Router;
use axum::body::Body;
use axum::extract::{ConnectInfo, Request};
use axum::response::Response;
use axum::serve::{IncomingStream, Listener};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, Sleep, sleep};
use tower_service::Service;

use super::limits::{HttpLimits, Timeouts};
use super::service::ResponseBody;
use crate::mutex::lock;
use crate::tool::invoke::Running;

pub(super) struct BoundedListener {
    listener: TcpListener,
    places: Arc<Semaphore>,
    timeouts: Timeouts,
}

pub(super) struct Connection {
    stream: TcpStream,
    link: Link,
    timeouts: Timeouts,
    read_timer: Pin<Box<Sleep>>,
    /// Runs while the client takes none of what is written.
    write_timer: Option<Pin<Box<Sleep>>>,
    _place: OwnedSemaphorePermit,
}

/// What a connection shares with its requests.
#[derive(Clone)]
struct Link {
    peer: SocketAddr,
    activity: Arc<Mutex<Activity>>,
}

struct Activity {
    phase: Phase,
    /// The task of the read that waits. It is woken when the connection goes idle, so that it sets its timer anew.
    reader: Option<Waker>,
}

#[derive(Clone, Copy)]
enum Phase {
    Headers {
        since: Instant,
    },
    /// HTTP/2 may have several requests at once.
    Serving {
        requests: usize,
    },
    Idle {
        since: Instant,
    },
}

impl BoundedListener {
    pub(super) fn new(listener: TcpListener, limits: &HttpLimits) -> Self {
        Self {
            listener,
            places: Arc::new(Semaphore::new(
                limits.connections.min(Semaphore::MAX_PERMITS),
            )),
            timeouts: limits.timeouts,
        }
    }
}

impl Listener for BoundedListener {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        let place = Arc::clone(&self.places).acquire_owned().await;
        let (stream, peer) = Listener::accept(&mut self.listener).await;
        // A stream's events are small writes, which Nagle's algorithm would hold back.
        let _ = stream.set_nodelay(true);
        let activity = Activity {
            phase: Phase::Headers {
                since: Instant::now(),
            },
            reader: None,
        };
        let connection = Connection {
            stream,
            link: Link {
                peer,
                activity: Arc::new(Mutex::new(activity)),
            },
            timeouts: self.timeouts,
            read_timer: Box::pin(sleep(self.timeouts.headers)),
            write_timer: None,
            _place: place.expect("the semaphore is never closed"),
        };
        (connection, peer)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

impl Link {
    fn activity(&self) -> MutexGuard<'_, Activity> {
        lock(&self.activity)
    }
}

/// Gives each connection a [`Tracked`] copy of this router.
pub(super) struct Track(pub(super) Router);

/// Marks its connection as serving until a response is dropped, and gives each request its peer's address.
#[derive(Clone)]
pub(super) struct Tracked {
    router: Router,
    link: Link,
}

impl Service<IncomingStream<'_, BoundedListener>> for Track {
    type Response = Tracked;
    type Error = Infallible;
    type Future = future::Ready<Result<Tracked, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, incoming: IncomingStream<'_, BoundedListener>) -> Self::Future {
        future::ready(Ok(Tracked {
            router: self.0.clone(),
            link: incoming.io().link.clone(),
        }))
    }
}

impl Service<Request> for Tracked {
    type Response = Response;
    type Error = Infallible;
    type Future = Running<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request) -> Self::Future {
        request.extensions_mut().insert(ConnectInfo(self.link.peer));
        let serving = Serving::begin(self.link.clone());
        let responding = self.router.call(request);
        Box::pin(async move {
            let response = responding.await?;
            Ok(response.map(|body| Body::new(ResponseBody::holding(body, serving))))
        })
    }
}

struct Serving(Link);

impl Serving {
    fn begin(link: Link) -> Self {
        let mut activity = link.activity();
        let requests = match activity.phase {
            Phase::Serving { requests } => requests + 1,
            Phase::Headers { .. } | Phase::Idle { .. } => 1,
        };
        activity.phase = Phase::Serving { requests };
        drop(activity);
        Self(link)
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        let mut activity = self.0.activity();
        if let Phase::Serving {
            requests: requests @ 2..,
        } = &mut activity.phase
        {
            *requests -= 1;
            return;
        }
        activity.phase = Phase::Idle {
            since: Instant::now(),
        };
        if let Some(reader) = activity.reader.take() {
            reader.wake();
        }
    }
}

impl Connection {
    /// Resolves when a read has waited too long for its phase.
    fn poll_read_timeout(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let mut activity = self.link.activity();
        activity.reader = Some(cx.waker().clone());
        let (timeout, since) = match activity.phase {
            Phase::Headers { since } => (self.timeouts.headers, since),
            Phase::Idle { since } => (self.timeouts.idle, since),
            Phase::Serving { .. } => return Poll::Pending,
        };
        // A timeout too long for the clock never ends.
        let Some(deadline) = since.checked_add(timeout) else {
            return Poll::Pending;
        };
        if self.read_timer.deadline() != deadline {
            self.read_timer.as_mut().reset(deadline);
        }
        self.read_timer.as_mut().poll(cx)
    }

    fn time_write(
        &mut self,
        cx: &mut Context<'_>,
        written: Poll<io::Result<usize>>,
    ) -> Poll<io::Result<usize>> {
        if written.is_pending() {
            let timer = self
                .write_timer
                .get_or_insert_with(|| Box::pin(sleep(self.timeouts.write)));
            ready!(timer.as_mut().poll(cx));
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        }
        self.write_timer = None;
        // The end of a response may still be going out to a slow reader.
        if let Phase::Idle { since } = &mut self.link.activity().phase {
            *since = Instant::now();
        }
        written
    }
}

impl AsyncRead for Connection {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let Poll::Ready(read) = Pin::new(&mut self.stream).poll_read(cx, buffer) else {
            ready!(self.poll_read_timeout(cx));
            return Poll::Ready(Err(io::ErrorKind::TimedOut.into()));
        };
        let mut activity = self.link.activity();
        if let Phase::Idle { .. } = activity.phase {
            activity.phase = Phase::Headers {
                since: Instant::now(),
            };
        }
        Poll::Ready(read)
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(cx, bytes);
        self.time_write(cx, written)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(cx, slices);
        self.time_write(cx, written)
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
