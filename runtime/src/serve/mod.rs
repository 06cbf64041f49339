//! A whole server around one toolset. The protocol is rmcp's job.

mod beside;
mod direct;
mod handler;
#[cfg(feature = "http")]
mod http;
pub(crate) mod intake;
#[cfg_attr(not(feature = "stdio"), allow(dead_code))]
mod pace;
mod result_meta;
#[cfg(feature = "stdio")]
pub(crate) mod stdio;
mod unserved;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use self::beside::Beside;
use self::handler::Handler;
#[cfg(feature = "http")]
pub use self::http::{AuthError, Credentials, HttpService, OAuth};
use crate::rmcp3::{Mount, convert};
use crate::toolset::Serving;
use crate::{Icon, LiveToolset, Toolset};

/// An MCP server for one [`Toolset`]. It speaks revision 2026-07-28 of the protocol, and the
/// earlier ones, whose clients open with `initialize`.
///
/// Needs the feature `stdio` (the default) for `serve_stdio`, or `http` for `serve_http`.
///
/// On both transports, a call with `"arguments": null` is read as one with `{}`. A client of
/// 2025-03-26 may send a batch of up to 100 messages and 1 MiB. Its answers come as a list on
/// stdio, and on one stream over HTTP.
///
/// The manual has more under [Serving](crate::manual::serving).
///
/// ```no_run
/// use toolfix::prelude::*;
///
/// /// List the airports that we fly to.
/// #[mcp_tool(read_only)]
/// fn airports() -> &'static str {
///     "LHR, JFK"
/// }
///
/// #[tokio::main]
/// async fn main() -> Result<(), Box<dyn std::error::Error>> {
///     let toolset = Toolset::builder().tools(tools![airports]).build()?;
///     Ok(Server::new("flights", env!("CARGO_PKG_VERSION"), toolset).serve_stdio().await?)
/// }
/// ```
///
#[doc = include_str!("../docs/stdio.md")]
#[must_use]
pub struct Server {
    handler: Handler,
    #[cfg(feature = "stdio")]
    local_caller: crate::Caller,
    #[cfg(feature = "http")]
    http: http::Settings,
}

impl Server {
    /// A server that gives clients this name and version.
    pub fn new(name: impl Into<String>, version: impl Into<String>, toolset: Toolset) -> Self {
        Self::of_mount(name.into(), version.into(), Mount::new(toolset))
    }

    /// As [`new`](Self::new), for a toolset that can be replaced while it is served.
    pub fn live(name: impl Into<String>, version: impl Into<String>, live: LiveToolset) -> Self {
        Self::of_mount(name.into(), version.into(), Mount::live(live))
    }

    fn of_mount(name: String, version: String, mount: Mount) -> Self {
        Self {
            handler: Handler::new(name, version, mount),
            #[cfg(feature = "stdio")]
            local_caller: crate::Caller::local(),
            #[cfg(feature = "http")]
            http: http::Settings::default(),
        }
    }

    /// Gives an rmcp handler all that the toolset does not answer: its own tools, and resources,
    /// prompts and completions. Tool lists and capabilities are merged.
    ///
    /// It is behind this server's authentication and its limits on rate and size. A panic in it is
    /// a server fault. It finds the [`Caller`](crate::Caller) among its request's extensions.
    ///
    /// The toolset gets every call to a name that it has, even if that tool is hidden from the
    /// caller, and to a name that neither has. The handler's calls, and the requests that only it
    /// answers, count against the toolset's rate limit. Over that, a request that is no call gets
    /// `-32603`, with `retryAfterMs` in its `data`. In `listen`, only the HTTP request's own
    /// extensions have the caller.
    ///
    /// The manual has more under
    /// [Resources and prompts](crate::manual::serving#resources-and-prompts).
    pub fn beside(mut self, handler: impl rmcp::ServerHandler) -> Self {
        self.handler.beside = Some(Beside::new(handler));
        self
    }

    /// Sets the name that people see.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.handler.info.server_info.title = Some(title.into());
        self
    }

    /// Sets the address of a page about the server.
    pub fn website(mut self, url: impl Into<String>) -> Self {
        self.handler.info.server_info.website_url = Some(url.into());
        self
    }

    /// Adds an icon.
    pub fn icon(mut self, icon: Icon) -> Self {
        let icon = convert(&icon).expect("an icon serialises as the protocol's");
        self.handler
            .info
            .server_info
            .icons
            .get_or_insert_default()
            .push(icon);
        self
    }

    /// Tells the model how the tools go together.
    pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
        self.handler.info.instructions = Some(instructions.into());
        self
    }

    /// Sets the secret key that signs `requestState`, in which a client carries the user's earlier
    /// answers when it repeats a call. Replicas must share one. The default is random, so a
    /// question does not outlive the process.
    pub fn state_key(mut self, key: [u8; 32]) -> Self {
        self.handler.mount = self.handler.mount.state_key(key);
        self
    }

    /// Sets how long the user has to answer a question. The default is 30 minutes.
    pub fn state_lifetime(mut self, lifetime: Duration) -> Self {
        self.handler.mount = self.handler.mount.state_lifetime(lifetime);
        self
    }
}

/// How long writes that are still running get to finish, once a server stops.
const GRACE: Duration = Duration::from_secs(30);
/// How long the calls that are then cut off get for their answers and their `after` hooks.
const LAST_WORDS: Duration = Duration::from_secs(5);

/// Stops what outlives a server's calls, however the serving ends.
struct Background(Arc<Serving>);

impl Background {
    /// `finishing` resolves when nothing is left to wait for.
    async fn stop(&self, finishing: impl Future) {
        self.0.closing.set();
        let mut finishing = std::pin::pin!(finishing);
        let has_finished = tokio::time::timeout(GRACE, &mut finishing).await.is_ok();
        self.0.aborted.set();
        if !has_finished {
            let _ = tokio::time::timeout(LAST_WORDS, finishing).await;
        }
    }
}

/// If the server's future is dropped, its writes get their grace for as long as the runtime lives.
impl Drop for Background {
    fn drop(&mut self) {
        self.0.closing.set();
        if !self.0.aborted.is_set()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let serving = Arc::clone(&self.0);
            runtime.spawn(async move {
                let _ = tokio::time::timeout(GRACE, serving.idle()).await;
                serving.aborted.set();
            });
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("name", &self.handler.info.server_info.name)
            .finish_non_exhaustive()
    }
}
