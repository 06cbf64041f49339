//! Serving Streamable HTTP.

mod batch;
mod call;
mod connection;
mod cors;
mod credentials;
mod errors;
mod events;
mod exposure;
mod gate;
mod hosts;
mod late;
mod limits;
mod oauth;
mod outgoing;
mod places;
mod receive;
mod service;
mod sessions;
mod signals;
mod waiting_room;

use std::io;
use std::sync::Arc;

use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio::net::{TcpListener, ToSocketAddrs};

pub use self::credentials::{AuthError, Credentials};
use self::gate::Gate;
use self::hosts::Hosts;
use self::limits::HttpLimits;
pub use self::oauth::OAuth;
use self::receive::Receiver;
pub use self::service::HttpService;
use self::sessions::BoundedSessions;
use super::direct::Direct;
use super::{Background, Server};
use crate::Caller;
use crate::rmcp3::error_data;
use crate::toolset::fault_outside_a_tool;

pub(super) struct Settings {
    hosts: Vec<String>,
    origins: Vec<String>,
    gate: Gate,
    limits: HttpLimits,
    allows_anonymous: bool,
}

impl Default for Settings {
    fn default() -> Self {
        let loopback = ["localhost", "127.0.0.1", "[::1]"];
        let origins = loopback.map(|host| ["http", "https"].map(|it| format!("{it}://{host}:*")));
        Self {
            hosts: loopback.map(String::from).into(),
            origins: origins.concat(),
            gate: Gate::default(),
            limits: HttpLimits::default(),
            allows_anonymous: false,
        }
    }
}

/// Serving over HTTP. Needs the feature `http`.
impl Server {
    /// Decides who each HTTP request is from. `None` is answered with a 401 and `WWW-Authenticate`.
    ///
    /// Without this, the caller is the [`Caller`] that middleware put among the request's
    /// extensions, or else anonymous, with no scopes and the rate limit of its address.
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
    pub fn authenticate<F, Fut>(self, authenticate: F) -> Self
    where
        F: Fn(Credentials) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Option<Caller>> + Send + 'static,
    {
        self.try_authenticate(move |credentials| {
            let caller = authenticate(credentials);
            async move { caller.await.ok_or_else(AuthError::invalid) }
        })
    }

    /// As [`authenticate`](Self::authenticate), for a check that can itself fail. A 401 sends the
    /// user to log in again, so an outage must not be one.
    ///
    /// ```
    /// use toolfix::AuthError;
    /// use toolfix::prelude::*;
    ///
    /// # async fn user_of(token: &str) -> std::io::Result<Option<String>> { Ok(None) }
    /// let server = Server::new("shop", "1.0.0", Toolset::builder().build()?).try_authenticate(|credentials| async move {
    ///     let token = credentials.bearer().ok_or_else(AuthError::invalid)?;
    ///     let user = user_of(token).await.map_err(AuthError::unavailable)?;
    ///     user.map(Caller::new).ok_or_else(AuthError::invalid)
    /// });
    /// # Ok::<(), toolfix::BuildError>(())
    /// ```
    pub fn try_authenticate<F, Fut>(mut self, authenticate: F) -> Self
    where
        F: Fn(Credentials) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<Caller, AuthError>> + Send + 'static,
    {
        self.http.gate.authenticate = Some(Box::new(move |credentials| {
            Box::pin(authenticate(credentials))
        }));
        self
    }

    /// Says that anyone who can reach the server may call its tools, other than those with a scope.
    ///
    /// Without this or [`authenticate`](Self::authenticate), [`serve_http`](Self::serve_http) and
    /// its siblings refuse an address or an [allowed host](Self::allowed_hosts) that is not
    /// loopback. It changes nothing on a server that authenticates.
    pub fn allow_anonymous(mut self) -> Self {
        self.http.allows_anonymous = true;
        self
    }

    /// Serves the metadata from which a client learns how to get a token (RFC 9728), and names it
    /// and the scopes in each 401. The resource's host is served, besides the
    /// [`allowed_hosts`](Self::allowed_hosts).
    ///
    /// Every other request then needs a caller, from [`try_authenticate`](Self::try_authenticate)
    /// or from middleware. If a URL or a scope is malformed, `serve_http` fails, and
    /// [`into_service`](Self::into_service) logs why and gives a service that lets nobody in.
    pub fn oauth(mut self, oauth: OAuth) -> Self {
        self.http.gate.oauth = Some(oauth);
        self
    }

    /// Names, in each 401, the URL of OAuth metadata that something else serves. To have this
    /// server serve the metadata, use [`oauth`](Self::oauth) instead.
    pub fn resource_metadata(mut self, url: impl Into<String>) -> Self {
        self.http.gate.resource_metadata = Some(url.into());
        self
    }

    /// Sets the `Host`s that are served, such as `example.com` or `example.com:8443`. The default
    /// is loopback only, against DNS rebinding. An empty list leaves them as they are.
    pub fn allowed_hosts(mut self, hosts: impl IntoIterator<Item: Into<String>>) -> Self {
        let hosts: Vec<String> = hosts.into_iter().map(Into::into).collect();
        if !hosts.is_empty() {
            self.http.hosts = hosts;
        }
        self
    }

    /// Lets pages at these `Origin`s in, such as `https://app.example.com`. Their preflights are
    /// answered, and they may read the answers and their headers (CORS). An origin with no port has
    /// its scheme's default, and one that ends in `:*` has any.
    ///
    /// By default a request that has an `Origin` is served only if that is on loopback, and gets no
    /// CORS headers.
    ///
    /// A preflight needs no authentication. The headers that a page may read are `Mcp-Session-Id`,
    /// `Mcp-Protocol-Version`, `WWW-Authenticate` and `Retry-After`.
    pub fn allowed_origins(mut self, origins: impl IntoIterator<Item: Into<String>>) -> Self {
        self.http.origins = origins.into_iter().map(Into::into).collect();
        self.http.gate.lets_browsers_in = true;
        self
    }

    /// The server as a tower `Service`, to nest in axum at a path of your choice.
    ///
    /// It cannot see your address or your middleware, so it is up to you that callers are
    /// authenticated.
    pub fn into_service(self) -> HttpService {
        let Settings {
            mut hosts,
            origins,
            mut gate,
            limits,
            ..
        } = self.http;
        if let Some(Err(mistake)) = gate.oauth.as_ref().map(OAuth::check) {
            let fault = fault_outside_a_tool("bad_oauth", &mistake.to_string());
            gate.fault = Some(error_data(fault));
        }
        hosts.extend(gate.oauth.as_ref().and_then(OAuth::host));
        let mount = self.handler.mount.clone();
        let sessions = Arc::new(BoundedSessions::new(limits.sessions));
        let receiver = Receiver::new(
            self.handler.limits(),
            limits.timeouts.body,
            sessions.clone(),
        );
        let direct = Direct::of(&self.handler);
        let handler = Arc::new(self.handler);
        // The host, the origin and the size of the body have been checked before rmcp gets them.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .disable_allowed_origins()
            .with_max_request_body_bytes(usize::MAX)
            .with_json_response(true)
            // A session opens its streams as its client's revision allows.
            .with_sse_retry(None)
            .with_sse_keep_alive(None);
        let protocol =
            StreamableHttpService::new(move || Ok(Arc::clone(&handler)), sessions.clone(), config);
        HttpService::new(service::Inner {
            protocol,
            direct,
            mount,
            hosts: Hosts::new(&hosts, &origins),
            gate,
            sessions,
            receiver,
            keep_alive: limits.keep_alive,
            in_flight: Default::default(),
        })
    }

    /// Serves at `/mcp` until Ctrl-C or `SIGTERM`. Calls in flight, and writes that no call waits
    /// for, then get 30 seconds to finish. A second signal ends the process at once.
    ///
    /// # Errors
    ///
    /// If the address cannot be bound, the [`oauth`](Self::oauth) settings are malformed, or the
    /// server would be open to others without [`allow_anonymous`](Self::allow_anonymous).
    pub async fn serve_http(self, address: impl ToSocketAddrs) -> io::Result<()> {
        let signalled = signals::shutdown()?;
        self.serve_http_until(TcpListener::bind(address).await?, signalled)
            .await
    }

    /// As [`serve_http`](Self::serve_http), on your own listener, such as one whose port the system
    /// has chosen.
    ///
    /// The signals are caught from this call on, so you can announce the address before you await
    /// the future.
    ///
    /// # Errors
    ///
    /// If the signals cannot be caught, or [`serve_http`](Self::serve_http) would refuse the
    /// settings.
    ///
    /// # Panics
    ///
    /// If it is called outside a Tokio runtime.
    pub fn serve_http_on(
        self,
        listener: TcpListener,
    ) -> impl Future<Output = io::Result<()>> + Send + use<> {
        let signalled = signals::shutdown();
        async move { self.serve_http_until(listener, signalled?).await }
    }

    /// As [`serve_http`](Self::serve_http), on your own listener and until `shutdown` resolves.
    ///
    /// # Errors
    ///
    /// If [`serve_http`](Self::serve_http) would refuse the settings.
    pub async fn serve_http_until(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()>,
    ) -> io::Result<()> {
        if !self.http.gate.checks_credentials() && !self.http.allows_anonymous {
            exposure::refuse_unless_local(listener.local_addr()?, &self.http.hosts)?;
        }
        let limits = self.http.limits;
        let patience = self.handler.limits().serving.queue_timeout;
        let background = Background(Arc::clone(self.handler.mount.serving()));
        let oauth = self.http.gate.oauth.clone();
        if let Some(oauth) = &oauth {
            oauth.check()?;
        }
        let service = self.into_service();
        let mut router = axum::Router::new().route_service("/mcp", service.clone());
        if let Some(oauth) = oauth {
            // Not a route, since axum reads braces and colons in a route's path.
            router = router.fallback(move |request: axum::extract::Request| {
                let response = oauth.metadata_or_not_found(request.method(), request.uri().path());
                std::future::ready(response)
            });
        }
        let connections =
            connection::accept_until(listener, router, limits, patience, shutdown).await;
        let finishing = async { tokio::join!(connections.shutdown(), service.shutdown()) };
        background.stop(finishing).await;
        service.abort();
        Ok(())
    }
}
