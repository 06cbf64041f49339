//! A [`Toolset`] inside a server that is written on rmcp 3 already.
//!
//! This is the only module whose API names rmcp's types. A later major version of rmcp gets a module beside it.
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

mod client;
mod revision;
mod wire;

use std::collections::HashMap;
use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{CacheScope, CallToolRequestParams, CallToolResponse, ListToolsResult};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;
use tokio::sync::watch;

#[cfg(feature = "http")]
pub(crate) use self::client::random_key;
use self::client::{LiveClient, Peer, Sealer};
use crate::context::elicitation::{Delivery, Elicitation};
use crate::context::{Attachments, Extensions};
use crate::toolset::{Request, Response, Threads, Unparsed, panic_outside_a_tool};
use crate::{Caller, ProtocolError, ToolContext, Toolset, panic};

type Context = RequestContext<RoleServer>;
type Identify = dyn Fn(&Context) -> Caller + Send + Sync;

/// A toolset that answers `tools/list` and `tools/call` for an rmcp `ServerHandler`. It is cheap to clone.
///
/// Make it once, and clone it into each handler. What the host puts in `RequestContext::extensions`, and what HTTP
/// middleware puts in the request's, a tool reads with [`ToolContext::extension`].
#[derive(Clone)]
#[must_use]
pub struct Mount {
    toolset: Toolset,
    listings: Arc<HashMap<String, rmcp::model::Tool>>,
    identify: Arc<Identify>,
    sealer: Arc<Sealer>,
    threads: Threads,
}

/// The caller that the host or its middleware has named. Failing that, nobody is trusted, since
/// the transport might be anything.
fn caller_in_extensions(context: &Context) -> Caller {
    if let Some(caller) = context.extensions.get::<Caller>() {
        return caller.clone();
    }
    match context.extensions.get() {
        Some(request) => caller_of_request(request),
        None => Caller::anonymous(),
    }
}

/// The caller that middleware has named, or else an anonymous one at the peer's address.
pub(crate) fn caller_of_request(request: &http::request::Parts) -> Caller {
    if let Some(caller) = request.extensions.get::<Caller>() {
        return caller.clone();
    }
    #[cfg(feature = "http")]
    if let Some(peer) = request
        .extensions
        .get::<axum::extract::ConnectInfo<SocketAddr>>()
    {
        return Caller::anonymous_at(peer.ip());
    }
    match request.extensions.get::<SocketAddr>() {
        Some(peer) => Caller::anonymous_at(peer.ip()),
        None => Caller::anonymous(),
    }
}

/// Takes out what one of our own transports has attached to the request.
pub(crate) fn take_extension<T: Send + Sync + 'static>(context: &mut Context) -> Option<T> {
    match context.extensions.get_mut::<http::request::Parts>() {
        Some(request) => request.extensions.remove(),
        None => context.extensions.remove(),
    }
}

impl Mount {
    /// Mounts the toolset. The caller is the [`Caller`] among the request's extensions, or else anonymous.
    pub fn new(toolset: Toolset) -> Self {
        let listings = toolset
            .tools()
            .map(|tool| (tool.info.name.clone(), wire::listing(&tool.info)))
            .collect();
        Self {
            threads: Threads::own(toolset.limits().serving.blocking_threads),
            toolset,
            listings: Arc::new(listings),
            identify: Arc::new(caller_in_extensions),
            sealer: Arc::default(),
        }
    }

    /// Says who is calling. On stdio, `|_| Caller::local()` gives every scope.
    pub fn caller(
        self,
        identify: impl Fn(&RequestContext<RoleServer>) -> Caller + Send + Sync + 'static,
    ) -> Self {
        Self {
            identify: Arc::new(identify),
            ..self
        }
    }

    /// Sets the secret key that seals the user's answers between rounds. Replicas must share one.
    /// The default is random, so a question does not outlive the process.
    pub fn state_key(self, key: [u8; 32]) -> Self {
        Self {
            sealer: Arc::new(self.sealer.with_key(key)),
            ..self
        }
    }

    /// Sets how long the user has to answer a question. The default is 30 minutes.
    pub fn state_lifetime(self, lifetime: Duration) -> Self {
        Self {
            sealer: Arc::new(self.sealer.with_lifetime(lifetime)),
            ..self
        }
    }

    #[cfg(any(feature = "stdio", feature = "http"))]
    pub(crate) fn toolset(&self) -> &Toolset {
        &self.toolset
    }

    /// The error is a server fault: the host's function panicked.
    fn identify(&self, context: &Context) -> Result<Caller, ProtocolError> {
        panic::catch(|| (self.identify)(context)).map_err(|panic| panic_outside_a_tool(&panic))
    }

    /// Whether the toolset has this tool, for any caller.
    pub fn holds(&self, name: &str) -> bool {
        self.listings.contains_key(name)
    }

    /// The tools that the caller may use. The list is marked private if it depends on the caller.
    pub fn list_tools(&self, context: &RequestContext<RoleServer>) -> ListToolsResult {
        let Ok(caller) = self.identify(context) else {
            return ListToolsResult::with_all_items(Vec::new())
                .with_cache_scope(CacheScope::Private);
        };
        let tools = self
            .toolset
            .list(&caller)
            .filter_map(|info| self.listings.get(info.name()).cloned())
            .collect();
        ListToolsResult::with_all_items(tools).with_cache_scope(
            if self.toolset.varies_by_caller() {
                CacheScope::Private
            } else {
                CacheScope::Public
            },
        )
    }

    /// As [`list_tools`](Self::list_tools), followed by the router's tools that the toolset has not taken over.
    pub fn list_tools_beside<S: Send + Sync + 'static>(
        &self,
        router: &ToolRouter<S>,
        context: &RequestContext<RoleServer>,
    ) -> ListToolsResult {
        // The router's part may change, or differ between callers, without our knowing.
        let mut list = self
            .list_tools(context)
            .with_cache_scope(CacheScope::Private);
        list.tools.extend(
            router
                .list_all()
                .into_iter()
                .filter(|tool| !self.holds(&tool.name)),
        );
        list
    }

    /// Answers a call.
    ///
    /// # Errors
    ///
    /// For an unknown tool, a header that disagrees with the body, or a server fault. A failure that the model can
    /// act on is an `Ok` with `isError`.
    pub async fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unparsed = take_extension::<Unparsed>(&mut context);
        let caller = match self.identify(&context) {
            Ok(caller) => caller,
            Err(fault) => return Response::from_error(fault),
        };
        let facts = wire::request_facts(&context);
        let version = context.protocol_version();
        let has_rounds = version
            .as_ref()
            .is_some_and(|version| !version.has_initialize());
        let peer = Peer(context.peer);
        let delivery = if has_rounds {
            Delivery::Rounds {
                seal: self.sealer.clone(),
                sealed: request.request_state,
                responses: request.input_responses.unwrap_or_default(),
            }
        } else {
            Delivery::Live(Box::new(LiveClient {
                peer: peer.clone(),
                timeout: self.sealer.lifetime(),
            }))
        };
        let progress_token = context.meta.get_progress_token();
        let (progress, reports) = progress_token
            .as_ref()
            .map(|_| watch::channel(None))
            .unzip();
        let attachments = Attachments {
            meta: context.meta.0.0,
            extensions: Extensions(context.extensions),
            progress,
            elicitation: Elicitation::new(delivery),
            request: facts,
        };
        let call = self.toolset.dispatch(Request {
            name: &request.name,
            arguments: Value::Object(request.arguments.unwrap_or_default()),
            unparsed,
            context: ToolContext::with_attachments(caller, attachments),
            threads: self.threads.clone(),
        });
        let mut response = match progress_token.zip(reports) {
            None => context.ct.run_until_cancelled(call).await,
            Some((token, reports)) => {
                let reporting = Box::pin(peer.reporting(call, token, reports));
                context.ct.run_until_cancelled(reporting).await
            }
        };
        if let (Some(Ok(response)), Some(version)) = (&mut response, &version) {
            revision::fit(response, version);
        }
        // rmcp sends no answer to a request that was cancelled, so nobody reads this error.
        response.unwrap_or_else(|| Err(ErrorData::invalid_request("The call was cancelled", None)))
    }

    /// Answers a call, or hands it to the router if only the router has the tool.
    ///
    /// A name that neither has is answered by the toolset, so that it looks the same as a hidden one.
    ///
    /// # Errors
    ///
    /// As for [`call_tool`](Self::call_tool), or as the router has it.
    pub async fn call_tool_beside<S: Send + Sync + 'static>(
        &self,
        router: &ToolRouter<S>,
        server: &S,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if router.has_route(&request.name) && !self.holds(&request.name) {
            return router
                .call(ToolCallContext::new(server, request, context))
                .await;
        }
        self.call_tool(request, context).await
    }
}

impl fmt::Debug for Mount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mount")
            .field("toolset", &self.toolset)
            .finish_non_exhaustive()
    }
}
