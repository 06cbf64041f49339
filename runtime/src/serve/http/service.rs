use std::convert::Infallible;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, Bytes};
use http::header::ORIGIN;
use http::request::Parts;
use http::{Method, Request, Response, StatusCode};
use http_body::{Frame, SizeHint};
use rmcp::transport::streamable_http_server::StreamableHttpService;
use tokio::sync::watch;
use tower_service::Service;

use super::gate::Gate;
use super::hosts::Hosts;
use super::late::{self, Responding};
use super::receive::{Received, Receiver};
use super::sessions::BoundedSessions;
use super::{batch, call, cors, outgoing};
use crate::rmcp3::Mount;
use crate::serve::Handler;
use crate::serve::direct::Direct;
use crate::serve::intake::Kind;

type Protocol = StreamableHttpService<Arc<Handler>, BoundedSessions>;

/// A [`Server`](crate::Server) as a tower `Service`, from
/// [`into_service`](crate::Server::into_service). It is cheap to clone.
///
/// Needs the feature `http`.
///
/// For anonymous callers to have a rate limit each, serve it with axum 0.8's
/// `into_make_service_with_connect_info`, or put the peer's `SocketAddr` among the request's
/// extensions. When your server stops, await [`shutdown`](Self::shutdown).
///
/// The manual has more under [Serving](crate::manual::serving).
///
/// ```no_run
/// use std::net::SocketAddr;
/// use toolfix::prelude::*;
///
/// #[tokio::main]
/// async fn main() -> Result<(), Box<dyn std::error::Error>> {
///     let service = Server::new("shop", "1.0.0", Toolset::builder().build()?).into_service();
///     let router = axum::Router::new().nest_service("/mcp", service);
///     let listener = tokio::net::TcpListener::bind("127.0.0.1:8080").await?;
///     axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).await?;
///     Ok(())
/// }
/// ```
///
#[doc = include_str!("../../docs/http.md")]
#[derive(Clone)]
pub struct HttpService(Arc<Inner>);

pub(super) struct Inner {
    pub(super) protocol: Protocol,
    pub(super) direct: Direct,
    pub(super) mount: Mount,
    pub(super) hosts: Hosts,
    pub(super) gate: Gate,
    pub(super) sessions: Arc<BoundedSessions>,
    pub(super) receiver: Receiver,
    pub(super) keep_alive: Duration,
    /// Each `POST` holds a receiver until its answer has been sent.
    pub(super) in_flight: watch::Sender<()>,
}

impl Inner {
    /// For a request whose `Host` and `Origin` have been checked.
    async fn respond<B>(self: Arc<Self>, mut request: Parts, body: B) -> Response<Body>
    where
        B: http_body::Body<Data: Send, Error: fmt::Display> + Send + 'static,
    {
        if let Some(refusal) = self.gate.authenticate(&mut request, &self.mount).await {
            return refusal;
        }
        let is_delete = request.method == Method::DELETE;
        self.sessions.translate_request(&mut request);
        let mut response = if request.method == Method::POST {
            self.post(request, body).await
        } else if request.method == Method::GET {
            let pass_on = |request, body| self.pass_on(request, body);
            Box::pin(self.receiver.open_stream(request, pass_on)).await
        } else {
            self.pass_on(request, Body::empty()).await
        };
        self.sessions.translate_response(response.headers_mut());
        // The session has ended by now, and the Python client takes rmcp's 202 for a failure to end
        // it.
        if is_delete && response.status() == StatusCode::ACCEPTED {
            *response.status_mut() = StatusCode::NO_CONTENT;
        }
        response
    }

    async fn post<B>(self: &Arc<Self>, request: Parts, body: B) -> Response<Body>
    where
        B: http_body::Body<Data: Send, Error: fmt::Display> + Send + 'static,
    {
        let received = match self.receiver.receive(&request, body).await {
            Ok(received) => received,
            Err(refusal) => return *refusal,
        };
        let kind = received.heading.kind;
        if kind == Kind::Call
            && self.gate.steps_up()
            && let Some(refusal) =
                Box::pin(self.gate.step_up(&request, received.text(), &self.mount)).await
        {
            return refusal;
        }
        if kind == Kind::List {
            let in_turn = |request, received| self.in_turn(request, received);
            let batch = batch::respond(&self.receiver, &self.sessions, request, received, in_turn);
            return Box::pin(batch).await;
        }
        let id = received.request_id();
        let responding = self.in_turn(request, received);
        if kind != Kind::Call {
            return responding.await;
        }
        late::respond(responding, id, self.keep_alive).await
    }

    /// Answers a message once there is room for it.
    fn in_turn(self: &Arc<Self>, request: Parts, received: Received) -> Responding {
        let inner = Arc::clone(self);
        Box::pin(async move {
            let answer = |request, received| inner.answer(request, received);
            inner.receiver.in_turn(request, received, answer).await
        })
    }

    async fn answer(&self, mut request: Parts, mut received: Received) -> Response<Body> {
        // rmcp parses the call to another handler's tool, with the features that serde_json has.
        if let Some(call) = received.call.take_if(|it| !self.direct.may_be_anothers(it)) {
            if call::can_go_directly(&self.direct, &call, &request.headers) {
                return call::answer(&self.direct, call, request).await;
            }
            if let Some(session) = call::session_for(&self.sessions, &call, &request.headers) {
                return Box::pin(call::answer_in(session, call, request)).await;
            }
        }
        let body = received.into_body(&mut request);
        self.pass_on(request, body).await
    }

    /// rmcp's future is large. Boxed, it does not swell those around it, each of which is copied as
    /// it begins.
    fn pass_on(&self, request: Parts, body: Body) -> impl Future<Output = Response<Body>> {
        let responding = Box::pin(self.protocol.handle(Request::from_parts(request, body)));
        async { responding.await.map(Body::new) }
    }
}

/// [`Inner::respond`], in the form that tower-http wraps.
struct WithoutCors(Arc<Inner>);

impl<B> Service<Request<B>> for WithoutCors
where
    B: http_body::Body<Data: Send, Error: fmt::Display> + Send + 'static,
{
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let (parts, body) = request.into_parts();
        let responding = Arc::clone(&self.0).respond(parts, body);
        Box::pin(async { Ok(responding.await) })
    }
}

impl HttpService {
    pub(super) fn new(inner: Inner) -> Self {
        Self(Arc::new(inner))
    }

    /// Ends the subscriptions, waits for the calls in flight and the work of tasks, and then ends
    /// all sessions. Await it while your own server shuts down, or the open streams of clients will
    /// keep that server waiting.
    ///
    /// It waits as long as the calls take, so give it a timeout.
    pub async fn shutdown(&self) {
        self.0.mount.serving().closing.set();
        self.0.in_flight.closed().await;
        self.0.mount.shutdown().await;
        self.abort();
    }

    pub(super) fn abort(&self) {
        self.0.protocol.config.cancellation_token.cancel();
    }
}

impl<B> Service<Request<B>> for HttpService
where
    B: http_body::Body<Data: Send, Error: fmt::Display> + Send + 'static,
{
    type Response = Response<ResponseBody>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let inner = Arc::clone(&self.0);
        Box::pin(async move {
            let (parts, body) = request.into_parts();
            let keep_alive = inner.keep_alive;
            let in_flight = (parts.method == Method::POST).then(|| inner.in_flight.subscribe());
            let response = if let Some(response) = inner.gate.answer_itself(&parts) {
                response
            } else if let Some(refusal) = inner.hosts.refuse(&parts) {
                refusal
            } else if inner.gate.lets_browsers_in && parts.headers.contains_key(ORIGIN) {
                // A preflight brings no credentials, so it is answered before they are asked for.
                let request = Request::from_parts(parts, body);
                let Ok(response) = Box::pin(cors::around(WithoutCors(inner)).call(request)).await;
                response
            } else {
                inner.respond(parts, body).await
            };
            let response = outgoing::finish(response, keep_alive).await;
            Ok(response.map(|body| ResponseBody {
                body,
                _in_flight: in_flight,
            }))
        })
    }
}

impl fmt::Debug for HttpService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpService").finish_non_exhaustive()
    }
}

/// The body of an [`HttpService`]'s response.
#[derive(Debug)]
pub struct ResponseBody {
    body: Body,
    /// It is dropped when the body has been sent, or the client has gone.
    _in_flight: Option<watch::Receiver<()>>,
}

impl http_body::Body for ResponseBody {
    type Data = Bytes;
    type Error = Box<dyn std::error::Error + Send + Sync>;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Self::Error>>> {
        Pin::new(&mut self.body)
            .poll_frame(cx)
            .map_err(axum::Error::into_inner)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
