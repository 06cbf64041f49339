//! What the official conformance suite runs against. It prints its origin, and serves until it is
//! killed.
//!
//! - `/mounted` has toolfix's tools in an rmcp server, beside plain tools, resources and prompts.
//! - `/alone` has the same toolset in toolfix's own `Server`, with those beside it.
//! - `/calls` says how often each of toolfix's tools was called.
//!
//! With the argument `mounted` or `alone`, it serves that one on stdio instead.

mod library;
mod plain;
mod tasks;
mod tools;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::routing::get;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::model::*;
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use toolfix::rmcp3::Mount;
use toolfix::{LiveToolset, Server, Toolset};

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

/// One session's server.
struct Fixture {
    plain: ToolRouter<Self>,
    mount: Mount,
    /// The client has set a level above `info`, at which the tools log.
    is_quiet: AtomicBool,
}

impl Fixture {
    fn new(mount: Mount) -> Self {
        Self {
            plain: Self::tool_router(),
            mount,
            is_quiet: false.into(),
        }
    }
}

#[expect(deprecated, reason = "the suite still tests logging")]
impl ServerHandler for Fixture {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder()
            .enable_tools()
            .enable_prompts()
            .enable_completions();
        let own = capabilities.enable_logging().enable_resources().build();
        ServerConfig::new(self.mount.capabilities(own))
    }

    async fn set_level(&self, request: SetLevelRequestParams, _: Context) -> Result<(), ErrorData> {
        self.is_quiet.store(
            !matches!(request.level, LoggingLevel::Debug | LoggingLevel::Info),
            Ordering::Relaxed,
        );
        Ok(())
    }

    async fn list_tools(&self, _: Page, cx: Context) -> Result<ListToolsResult, ErrorData> {
        Ok(self.mount.list_tools_beside(&self.plain, &cx))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        cx: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        self.mount
            .call_tool_beside(&self.plain, self, request, cx)
            .await
    }

    async fn get_task(
        &self,
        request: GetTaskParams,
        cx: Context,
    ) -> Result<GetTaskResult, ErrorData> {
        self.mount.get_task(request, cx).await
    }

    async fn update_task(&self, request: UpdateTaskParams, cx: Context) -> Result<(), ErrorData> {
        self.mount.update_task(request, cx).await
    }

    async fn cancel_task(&self, request: CancelTaskParams, cx: Context) -> Result<(), ErrorData> {
        self.mount.cancel_task(request, cx).await
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        self.mount.accepted_subscription_filter(requested)
    }

    async fn listen(&self, cx: SubscriptionContext) -> Result<(), ErrorData> {
        self.mount.listen(cx).await
    }

    async fn list_resources(&self, _: Page, _: Context) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::with_all_items(library::resources()))
    }

    async fn list_resource_templates(
        &self,
        _: Page,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::with_all_items(
            library::templates(),
        ))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        Ok(ReadResourceResult::new(vec![library::read(&request.uri)?]).into())
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(library::prompts()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        library::prompt(request)
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let live = LiveToolset::new(Toolset::builder().build()?);
    live.replace(tools::toolset(&live, 1)?);
    let mount = Mount::live(live.clone());
    // Its own mount is empty, so it has only what is rmcp's.
    let plain = Fixture::new(Mount::new(Toolset::builder().build()?));
    let alone = Server::live("alone", env!("CARGO_PKG_VERSION"), live.clone()).beside(plain);
    match std::env::args().nth(1).as_deref() {
        Some("alone") => return Ok(alone.serve_stdio().await?),
        Some(_) => {
            let running = Fixture::new(mount).serve(rmcp::transport::stdio()).await?;
            running.waiting().await?;
            return Ok(());
        }
        None => {}
    }
    let fixture = move || Ok(Fixture::new(mount.clone()));
    let sessions = Arc::new(LocalSessionManager::default());
    let mounted =
        StreamableHttpService::new(fixture, sessions, StreamableHttpServerConfig::default());
    let calls = move || {
        let calls: Value = live
            .current()
            .stats()
            .tools()
            .iter()
            .map(|(name, tool)| (name.clone(), tool.calls()))
            .collect();
        std::future::ready(calls.to_string())
    };
    let app = axum::Router::new()
        .route_service("/mounted", mounted)
        .route_service("/alone", alone.into_service());

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app.route("/calls", get(calls))).await?)
}
