//! Accepting connections, with bounds on how many there are and on how long one may keep the
//! server waiting. hyper serves them.

use std::convert::Infallible;
use std::future::ready;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use http::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use hyper_util::server::graceful::{GracefulConnection, GracefulShutdown};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::io::InspectReader;
use tower_service::Service;

use super::errors::overloaded;
use super::limits::{HttpLimits, Timeouts};
use super::places::{Places, RequestPlaces};
use crate::Caller;
use crate::budget::Budget;
use crate::toolset::Overload;

/// hyper and `TimeoutWriter` add a timeout to the clock, and would panic on `Duration::MAX`.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

/// How many connections are being refused at once, and how long each has to send its request. They
/// take files too, so any more are just closed.
const MOST_REFUSALS: usize = 32;
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(2);

/// Serves each new connection until `shutdown` resolves. Gives the connections that are open then.
///
/// When all places are taken, new connections wait. Once that has lasted for `patience`, they are
/// refused until there is a place again.
pub(super) async fn accept_until(
    mut listener: TcpListener,
    router: Router,
    limits: HttpLimits,
    patience: Duration,
    shutdown: impl Future<Output = ()>,
) -> GracefulShutdown {
    let open = GracefulShutdown::new();
    let places = Places::new(limits.connections);
    let refusals = Budget::new(MOST_REFUSALS);
    let overload = Arc::new(Overload::default());
    let mut shutdown = pin!(shutdown);
    let mut has_waited_in_vain = false;
    loop {
        let next = async {
            let wait = if has_waited_in_vain {
                Duration::ZERO
            } else {
                patience
            };
            has_waited_in_vain = timeout(wait, places.one_is_free()).await.is_err();
            // axum's `accept` tries again after an error, such as too many open files.
            Listener::accept(&mut listener).await
        };
        let (stream, peer) = tokio::select! {
            accepted = next => accepted,
            () = &mut shutdown => return open,
        };
        let address = Caller::anonymous_at(peer.ip());
        let Some(place) = places.for_connection(&address) else {
            if let Some(place) = refusals.try_take(&address, 1) {
                let refusing = timeout(REFUSAL_TIMEOUT, refuse(stream, Arc::clone(&overload)));
                tokio::spawn(async move {
                    let _ = refusing.await;
                    drop(place);
                });
            }
            continue;
        };
        has_waited_in_vain = false;
        let requests = places.requests.clone();
        let serving = open.watch(serve(
            stream,
            peer,
            requests,
            router.clone(),
            limits.timeouts,
        ));
        tokio::spawn(async move {
            // An error means that the client broke off, stalled or did not speak HTTP.
            let _ = serving.await;
            drop(place);
        });
    }
}

/// Answers one request with a 503.
async fn refuse(stream: TcpStream, overload: Arc<Overload>) -> hyper::Result<()> {
    let service = service_fn(|_| ready(Ok::<_, Infallible>(overloaded(&overload, None))));
    let connection = http1::Builder::new()
        .keep_alive(false)
        .serve_connection(TokioIo::new(stream), service);
    let mut stream = connection.without_shutdown().await?.io.into_inner();
    // Closing with some of the body unread would reset the connection, and might lose the answer.
    let _ = stream.shutdown().await;
    let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
    Ok(())
}

fn serve(
    stream: TcpStream,
    peer: SocketAddr,
    requests: RequestPlaces,
    router: Router,
    timeouts: Timeouts,
) -> impl GracefulConnection + Send {
    // A stream's events are small writes, which Nagle's algorithm would hold back.
    let _ = stream.set_nodelay(true);
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(timeouts.write.min(LONGEST_TIMEOUT)));

    let reads = watch::Sender::new(());
    let timer = HeaderTimer {
        idle: timeouts.idle,
        reads: reads.clone(),
        is_first_request: AtomicBool::new(true),
    };
    let stream = InspectReader::new(stream, move |_| reads.send_replace(()));

    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        request.extensions_mut().insert(requests.clone());
        router.clone().call(request)
    });
    http1::Builder::new()
        .timer(timer)
        .header_read_timeout(timeouts.headers.min(LONGEST_TIMEOUT))
        .serve_connection(TokioIo::new(Box::pin(stream)), service)
}

/// The timer of one connection's header timeout.
///
/// hyper has no idle timeout: it starts that of the headers as soon as the last response has been
/// sent. But an idle connection must outlast a proxy's, which is longer than headers should get.
/// So this timer first waits for a byte of the next request, for as long as `idle`.
struct HeaderTimer {
    idle: Duration,
    /// Signals each read from the connection.
    reads: watch::Sender<()>,
    is_first_request: AtomicBool,
}

impl hyper::rt::Timer for HeaderTimer {
    fn sleep(&self, headers: Duration) -> Pin<Box<dyn hyper::rt::Sleep>> {
        let is_first_request = self.is_first_request.swap(false, Ordering::Relaxed);
        let (idle, mut reads) = (self.idle, self.reads.subscribe());
        let expiry = async move {
            if is_first_request || timeout(idle, reads.changed()).await.is_ok() {
                sleep(headers).await;
            }
        };
        Box::pin(Expiry(Box::pin(expiry)))
    }

    fn sleep_until(&self, deadline: Instant) -> Pin<Box<dyn hyper::rt::Sleep>> {
        self.sleep(deadline.saturating_duration_since(Instant::now()))
    }
}

/// A future, in the form that hyper takes from a timer.
struct Expiry(Pin<Box<dyn Future<Output = ()> + Send + Sync>>);

impl Future for Expiry {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        self.0.as_mut().poll(cx)
    }
}

impl hyper::rt::Sleep for Expiry {}
