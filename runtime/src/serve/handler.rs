//! What rmcp calls to serve a toolset by itself.
//!
//! rmcp's future for a request has room for that of every method here, and is copied several times.
//! So all but the future of a call are boxed.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CancelTaskParams, GetTaskParams, GetTaskResult,
    Implementation, InitializeRequestParams, InitializeResult, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter, UpdateTaskParams,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::budget::Room;
use super::pace::{Pace, parking};
use crate::Limits;
use crate::rmcp3::{Mount, Shortcut, take_extension};

type Context = RequestContext<RoleServer>;

/// A server that has tools and nothing else.
pub(super) struct Handler {
    pub(super) info: ServerConfig,
    pub(super) mount: Mount,
    /// Those of the first toolset.
    limits: Limits,
    pub(super) pace: Option<Arc<Pace>>,
    pub(super) shortcut: Shortcut,
}

impl Handler {
    pub(super) fn new(name: String, version: String, mount: Mount) -> Self {
        let capabilities = mount.capabilities(ServerCapabilities::default());
        Self {
            info: ServerConfig::new(capabilities)
                .with_server_info(Implementation::new(name, version)),
            limits: mount.toolset().limits().clone(),
            mount,
            pace: None,
            shortcut: |_| None,
        }
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.limits
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        self.info.clone()
    }

    fn initialize(
        &self,
        request: InitializeRequestParams,
        context: Context,
    ) -> impl Future<Output = Result<InitializeResult, ErrorData>> + Send + '_ {
        Box::pin(async move {
            context.peer.set_peer_info(request.clone());
            let mut result = self.negotiate_initialize(&request)?;
            // The tasks extension is only for 2026-07-28, which has no `initialize`.
            result.capabilities.extensions = None;
            Ok(result)
        })
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        self.mount.on_initialized(&context);
    }

    fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        context: Context,
    ) -> impl Future<Output = Result<ListToolsResult, ErrorData>> + Send + '_ {
        Box::pin(async move {
            if page
                .and_then(|page| page.cursor)
                .is_some_and(|cursor| !cursor.is_empty())
            {
                return Err(ErrorData::invalid_params(
                    "Invalid cursor: the list has one page",
                    None,
                ));
            }
            Ok(self.mount.list_tools(&context))
        })
    }

    fn call_tool(
        &self,
        request: CallToolRequestParams,
        mut context: Context,
    ) -> impl Future<Output = Result<CallToolResponse, ErrorData>> + Send + '_ {
        // Left among the extensions, it would be held by any work that the tool spawns with its
        // context.
        let room: Option<Room> = take_extension(&mut context);
        let call = self.mount.begin_call(request, context, self.shortcut);
        async move {
            let _room = room;
            parking(self.pace.as_deref(), std::pin::pin!(call?)).await
        }
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        self.mount.accepted_subscription_filter(requested)
    }

    fn listen(
        &self,
        context: SubscriptionContext,
    ) -> impl Future<Output = Result<(), ErrorData>> + Send + '_ {
        parking(self.pace.as_deref(), Box::pin(self.mount.listen(context)))
    }

    fn get_task(
        &self,
        request: GetTaskParams,
        context: Context,
    ) -> impl Future<Output = Result<GetTaskResult, ErrorData>> + Send + '_ {
        parking(
            self.pace.as_deref(),
            Box::pin(self.mount.get_task(request, context)),
        )
    }

    fn update_task(
        &self,
        request: UpdateTaskParams,
        context: Context,
    ) -> impl Future<Output = Result<(), ErrorData>> + Send + '_ {
        parking(
            self.pace.as_deref(),
            Box::pin(self.mount.update_task(request, context)),
        )
    }

    fn cancel_task(
        &self,
        request: CancelTaskParams,
        context: Context,
    ) -> impl Future<Output = Result<(), ErrorData>> + Send + '_ {
        parking(
            self.pace.as_deref(),
            Box::pin(self.mount.cancel_task(request, context)),
        )
    }
}
