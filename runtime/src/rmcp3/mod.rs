//! A [`Toolset`] inside a server that is already written with rmcp 3, the Rust SDK for MCP.
//!
//! Needs the feature `rmcp3`, which `stdio` and `http` imply.
//!
//! This is the only module whose API names rmcp's types. A later major version of rmcp gets a
//! module beside it.
//!
//! The manual has more under [Moving an rmcp server to toolfix](crate::manual::migrating).
//!
//! ```
//! use rmcp::handler::server::router::tool::ToolRouter;
//! use rmcp::model::{CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams};
//! use rmcp::service::RequestContext;
//! use rmcp::{ErrorData, RoleServer, ServerHandler};
//! use toolfix::rmcp3::Mount;
//!
//! struct MyServer {
//!     old: ToolRouter<Self>,
//!     new: Mount,
//! }
//!
//! impl ServerHandler for MyServer {
//!     async fn list_tools(
//!         &self,
//!         _: Option<PaginatedRequestParams>,
//!         cx: RequestContext<RoleServer>,
//!     ) -> Result<ListToolsResult, ErrorData> {
//!         Ok(self.new.list_tools_beside(&self.old, &cx))
//!     }
//!
//!     async fn call_tool(
//!         &self,
//!         request: CallToolRequestParams,
//!         cx: RequestContext<RoleServer>,
//!     ) -> Result<CallToolResponse, ErrorData> {
//!         self.new.call_tool_beside(&self.old, self, request, cx).await
//!     }
//! }
//! ```
//!
#![doc = include_str!("../docs/mount.md")]

mod call;
mod changes;
mod client;
mod identify;
mod listing;
mod revision;
mod tasks;
mod wire;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{RequestId, RequestStateCodec, ServerCapabilities, TASKS_EXTENSION_ID};
use rmcp::service::{NotificationContext, RequestContext};

#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::call::Asked;
use self::changes::Subscribers;
use self::client::Sealer;
#[cfg(feature = "http")]
pub(crate) use self::identify::caller_of_request;
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::identify::take_extension;
use self::listing::ListingCache;
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::revision::{VERSION_KEY, of_request as revision_of_request};
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::wire::{convert, error as error_data, response};
use crate::toolset::{Serving, Threads, panic_outside_a_tool};
use crate::{Caller, LiveToolset, ProtocolError, Toolset, panic};

type Context = RequestContext<RoleServer>;
type Identify = dyn Fn(&Context) -> Caller + Send + Sync;

/// A toolset that answers `tools/list` and `tools/call` for an rmcp `ServerHandler`. It is cheap to
/// clone.
///
/// Make it once, and clone it into each handler. With
/// [`ToolContext::extension`](crate::ToolContext::extension), a tool reads what your server puts in
/// `RequestContext::extensions`, and what HTTP middleware puts in the request's.
///
/// For tasks and for a list that changes, the handler passes more of its methods on, each to the
/// one of the same name here, and its capabilities through [`capabilities`](Self::capabilities).
///
/// The [module](crate::rmcp3) shows a handler. The manual has more under
/// [Moving an rmcp server to toolfix](crate::manual::migrating).
///
/// ```
/// use rmcp::model::ServerCapabilities;
/// use toolfix::prelude::*;
/// use toolfix::rmcp3::Mount;
///
/// /// Empty the cache.
/// #[mcp_tool]
/// fn flush() {}
///
/// let mount = Mount::new(Toolset::builder().tools(tools![flush]).build()?);
/// assert!(mount.holds("flush"));
/// assert!(mount.capabilities(ServerCapabilities::default()).tools.is_some());
/// # Ok::<(), toolfix::BuildError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Mount {
    live: LiveToolset,
    /// Present if the toolset can be replaced.
    subscribers: Option<Arc<Subscribers>>,
    listings: Arc<ListingCache>,
    identify: Arc<Identify>,
    sealer: Arc<Sealer>,
    serving: Arc<Serving>,
}

impl Mount {
    /// Mounts the toolset. The caller is the [`Caller`] among the request's extensions, or else
    /// anonymous.
    pub fn new(toolset: Toolset) -> Self {
        Self {
            subscribers: None,
            ..Self::live(LiveToolset::new(toolset))
        }
    }

    /// As [`new`](Self::new), for a toolset that can be replaced.
    pub fn live(live: LiveToolset) -> Self {
        let threads = Threads::own(live.current().limits().serving.blocking_threads);
        Self {
            live,
            subscribers: Some(Arc::default()),
            listings: Arc::default(),
            identify: Arc::new(identify::caller_in_extensions),
            sealer: Arc::default(),
            serving: Arc::new(Serving::new(threads, wire::check)),
        }
    }

    /// Says who is calling. On stdio, `|_| Caller::local()` gives every scope.
    pub fn caller(
        mut self,
        identify: impl Fn(&RequestContext<RoleServer>) -> Caller + Send + Sync + 'static,
    ) -> Self {
        self.identify = Arc::new(identify);
        self
    }

    /// Sets the secret key that signs `requestState`, in which a client carries the user's earlier
    /// answers when it repeats a call. Replicas must share one. The default is random, so a
    /// question does not outlive the process.
    pub fn state_key(mut self, key: [u8; 32]) -> Self {
        let sealer = Arc::make_mut(&mut self.sealer);
        sealer.codec = RequestStateCodec::new_unchecked(key);
        sealer.shared_key = Some(key);
        self
    }

    /// Sets how long the user has to answer a question. The default is 30 minutes.
    pub fn state_lifetime(mut self, lifetime: Duration) -> Self {
        Arc::make_mut(&mut self.sealer).lifetime = lifetime;
        self
    }

    /// Whether the toolset has this tool, for any caller.
    pub fn holds(&self, name: &str) -> bool {
        self.toolset().tool(name).is_some()
    }

    /// Your server's own capabilities, with those of the toolset added: tools, changes to their
    /// list, and tasks. Only a client of 2026-07-28 is ever given a task.
    pub fn capabilities(&self, mut capabilities: ServerCapabilities) -> ServerCapabilities {
        let tools = capabilities.tools.get_or_insert_default();
        let is_live = self.subscribers.is_some();
        if is_live {
            tools.list_changed = Some(true);
        }
        // A later toolset may have tasks, and a client asks for the capabilities only once.
        if is_live || self.toolset().tools().any(|tool| tool.task.is_some()) {
            let extensions = capabilities.extensions.get_or_insert_default();
            extensions.entry(TASKS_EXTENSION_ID.to_owned()).or_default();
        }
        capabilities
    }

    /// Ends the subscriptions, and waits for writes, tasks and `after` hooks. Their questions are
    /// interrupted from now on. Await it while your own server shuts down.
    ///
    /// It waits as long as the work takes, so give it a timeout.
    pub async fn shutdown(&self) {
        self.serving.closing.set();
        self.serving.idle().await;
    }

    pub(crate) fn toolset(&self) -> Toolset {
        self.live.current()
    }

    #[cfg(any(feature = "stdio", feature = "http"))]
    pub(crate) fn serving(&self) -> &Arc<Serving> {
        &self.serving
    }

    /// Puts the caller, with every scope that theirs imply, among the request's extensions.
    #[cfg(any(feature = "stdio", feature = "http"))]
    pub(crate) fn name_the_caller(&self, context: &mut Context) -> Result<Caller, rmcp::ErrorData> {
        let caller = std::borrow::Cow::Owned(self.identify(context).map_err(wire::error)?);
        let caller = self.toolset().with_implied_scopes(caller).into_owned();
        if let Some(request) = context.extensions.get_mut::<http::request::Parts>() {
            request.extensions.insert(caller.clone());
        }
        context.extensions.insert(caller.clone());
        Ok(caller)
    }

    /// The host's function knows a caller only from a request, so it is given one that came the
    /// same way.
    pub(crate) fn sender_of(
        &self,
        notification: &NotificationContext<RoleServer>,
    ) -> Option<Caller> {
        let mut request = Context::new(RequestId::Number(0), notification.peer.clone());
        request.extensions = notification.extensions.clone();
        self.identify(&request).ok()
    }

    /// The error is a server fault: the host's function panicked.
    fn identify(&self, context: &Context) -> Result<Caller, ProtocolError> {
        panic::catch(|| (self.identify)(context)).map_err(|panic| panic_outside_a_tool(&panic))
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mount")
            .field("toolset", &self.toolset())
            .finish_non_exhaustive()
    }
}
