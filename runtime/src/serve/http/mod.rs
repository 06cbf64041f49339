//! Serving Streamable HTTP.

mod connection;
mod gate;
mod keep_alive;
mod limits;
mod receive;
mod service;
mod sessions;
mod signals;
mod waiting_room;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::{TcpListener, ToSocketAddrs};

use self::connection::{BoundedListener, Link};
pub use self::gate::Credentials;
use self::gate::Gate;
use self::limits::HttpLimits;
use self::receive::Receiver;
pub use self::service::HttpService;
use self::sessions::BoundedSessions;
use super::Server;
use crate::Caller;

/// How long calls in flight get to finish, once shutdown begins.
const GRACE: Duration = Duration::from_secs(30);

pub(super) struct Settings {
    config: StreamableHttpServerConfig,
    gate: Gate,
    limits: HttpLimits,
}

impl Default for Settings {
    fn default() -> Self {
        let loopback = ["localhost", "127.0.0.1", "[::1]"]
            .map(|host| ["http", "https"].map(|scheme| format!("{scheme}://{host}:*")));
        let config = StreamableHttpServerConfig::default()
            .with_allowed_origins(loopback.concat())
            .enforce_origin_validation();
        Self {
            config,
            gate: Gate::default(),
            limits: HttpLimits::default(),
        }
    }
}

impl Server {
    /// Decides who each HTTP request is from. `None` is answered with a 401 and `WWW-Authenticate`.
    ///
    /// Without this, the caller is the [`Caller`] that middleware put among the request's extensions, or else
    /// anonymous, with no scopes and the rate limit of its address.
    ///
    /// ```
    /// use toolfix::prelude::*;
    ///
    /// # async fn user_of(token: &str) -> Option<String> { None }
    /// let server = Server::new("shop", "1.0.0", Toolset::builder().build()?).authenticate(|credentials| async move {
    ///     let user = user_of(credentials.bearer()?).await?;
    ///     Some(Caller::new(user).scopes(["shop:write"]))
    /// });
    /// # Ok::<(), toolfix::BuildError>(())
    /// ```
    pub fn authenticate<F, Fut>(mut self, authenticate: F) -> Self
    where
        F: Fn(Credentials) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Option<Caller>> + Send + 'static,
    {
        self.http.gate.authenticate = Some(Box::new(move |credentials| {
            Box::pin(authenticate(credentials))
        }));
        self
    }

    /// Names, in each 401, the URL of the OAuth metadata (RFC 9728) from which a client learns how to get a token.
    pub fn resource_metadata(mut self, url: impl Into<String>) -> Self {
        self.http.gate.resource_metadata = Some(url.into());
        self
    }

    /// Sets the `Host`s that are served, such as `example.com` or `example.com:8443`. The default is loopback only,
    /// against DNS rebinding. An empty list leaves them as they are.
    pub fn allowed_hosts(mut self, hosts: impl IntoIterator<Item: Into<String>>) -> Self {
        let hosts: Vec<String> = hosts.into_iter().map(Into::into).collect();
        // rmcp takes an empty list to mean every host.
        if !hosts.is_empty() {
            self.http.config.allowed_hosts = hosts;
        }
        self
    }

    /// Sets the `Origin`s that are served, such as `https://app.example.com:443`. By default a request that has an
    /// `Origin`, as a browser's does, is served only if that is on loopback.
    pub fn allowed_origins(mut self, origins: impl IntoIterator<Item: Into<String>>) -> Self {
        self.http.config.allowed_origins = origins.into_iter().map(Into::into).collect();
        self
    }

    /// The server as a tower `Service`, to nest in axum at a path of your choice.
    pub fn into_service(self) -> HttpService {
        let Settings {
            config,
            gate,
            limits,
        } = self.http;
        let sessions = Arc::new(BoundedSessions::new(limits.sessions));
        let receiver = Receiver::new(
            self.handler.limits(),
            limits.timeouts.body,
            sessions.clone(),
        );
        let handler = Arc::new(self.handler);
        // The receiver has limited the body by the time that rmcp gets it.
        let mut config = config
            .with_max_request_body_bytes(usize::MAX)
            .with_json_response(true);
        config.sse_keep_alive = Some(limits.keep_alive);
        let protocol =
            StreamableHttpService::new(move || Ok(Arc::clone(&handler)), sessions, config);
        HttpService::new(protocol, gate, receiver, limits.keep_alive)
    }

    /// Serves at `/mcp` until Ctrl-C or `SIGTERM`. Calls in flight then get 30 seconds to finish. A second signal
    /// ends the process at once.
    ///
    /// # Errors
    ///
    /// If the address cannot be bound.
    pub async fn serve_http(self, address: impl ToSocketAddrs) -> io::Result<()> {
        let signalled = signals::shutdown()?;
        self.serve_http_until(TcpListener::bind(address).await?, signalled)
            .await
    }

    /// As [`serve_http`](Self::serve_http), on your own listener and until `shutdown` resolves.
    ///
    /// # Errors
    ///
    /// If the listener fails.
    pub async fn serve_http_until(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()>,
    ) -> io::Result<()> {
        let listener = BoundedListener::new(listener, &self.http.limits);
        let service = self.into_service();
        let router = axum::Router::new()
            .route_service("/mcp", service.clone())
            .layer(axum::middleware::from_fn(connection::track));
        let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
        let serving = axum::serve(
            listener,
            router.into_make_service_with_connect_info::<Link>(),
        );
        let mut serving = std::pin::pin!(
            serving
                .with_graceful_shutdown(async { drop(stopped.await) })
                .into_future()
        );
        tokio::select! {
            ended = &mut serving => return ended,
            () = shutdown => drop(stop),
        }
        let finished =
            tokio::time::timeout(GRACE, async { tokio::join!(serving, service.shutdown()).0 })
                .await;
        service.abort();
        finished.unwrap_or(Ok(()))
    }
}
