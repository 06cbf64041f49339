//! Long work and a list that changes, in our own server or in a mount. Each ending is a line on
//! stderr.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use serde_json::json;
use toolfix::rmcp3::Mount;
use toolfix::{Finished, Limits, LiveToolset, Redis, Reply, Server, Toolset};
use toolfix_tests::long::Jobs;

type Context = RequestContext<RoleServer>;

#[derive(Clone)]
struct Parts {
    jobs: Arc<Jobs>,
    redis: Option<Redis>,
    limits: Limits,
    hand_off_after: Duration,
    live: LiveToolset,
}

impl Parts {
    /// `describe` replaces the toolset by one in which it has the description that it was sent.
    fn toolset(&self, description: &str) -> Toolset {
        let parts = self.clone();
        let describe =
            toolfix::Tool::dynamic("describe", description, json!({}), move |arguments, _| {
                parts
                    .live
                    .replace(parts.toolset(arguments["as"].as_str().unwrap_or_default()));
                async {}
            });

        let mut builder = self
            .jobs
            .toolset(|tool| tool.hand_off_after(self.hand_off_after))
            .tool(describe.unwrap())
            .limits(self.limits.clone());
        if let Some(redis) = &self.redis {
            builder = builder.redis(redis);
        }
        builder.after(print_ending).build().unwrap()
    }
}

async fn print_ending(done: Finished) {
    let ending = match done.reply() {
        None => "cancelled",
        Some(Reply::Success(_)) => "success",
        Some(Reply::Failure(report)) => report.code().unwrap_or_default(),
        Some(_) => "other",
    };
    eprintln!("{}: {ending}", done.tool());
}

#[tokio::main]
pub async fn serve(options: Vec<String>) -> anyhow::Result<()> {
    let url = options.iter().find(|option| option.starts_with("redis://"));
    let is_patient = options.iter().any(|option| option == "patient");
    let mut limits = Limits::default().stdio_running_requests(if is_patient { 2 } else { 1 });
    // Only for a replica that will be killed, since a busy machine may stall a healthy one for this
    // long.
    if options.iter().any(|option| option == "doomed") {
        limits = limits.task_lease(Duration::from_secs(1));
    }
    let parts = Parts {
        limits,
        hand_off_after: Duration::from_millis(if is_patient { 600_000 } else { 100 }),
        jobs: Jobs::new(),
        redis: url.map(|url| Redis::open(url)).transpose()?,
        live: LiveToolset::new(Toolset::builder().build()?),
    };
    parts.live.replace(parts.toolset("first"));
    if options.iter().any(|option| option == "mounted") {
        let mount = Mount::live(parts.live);
        return Ok(mount.serve_stdio(Host(mount.clone())).await?);
    }
    let server = Server::live("long", "0", parts.live).state_key([7; 32]);
    if options.iter().any(|option| option == "http") {
        let (listener, url) = toolfix_tests::web::listen().await;
        println!("{url}");
        return Ok(toolfix_tests::web::with_users(server)
            .serve_http_until(listener, std::future::pending())
            .await?);
    }
    Ok(server.serve_stdio().await?)
}

struct Host(Mount);

impl ServerHandler for Host {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(self.0.capabilities(ServerCapabilities::default()))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        cx: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(self.0.list_tools(&cx))
    }

    /// The host has two tools of its own. One panics. The other prints, and measures its arguments.
    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        cx: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        assert_ne!(request.name, "break_the_host", "a bug in the host");
        if request.name != "measure" {
            return self.0.call_tool(request, cx).await;
        }
        println!("printed by the host");
        let length = json!(request.arguments).to_string().len();
        let mut result = CallToolResult::success(vec![ContentBlock::text(length.to_string())]);
        result.is_error = None;
        Ok(result.into())
    }

    async fn get_task(
        &self,
        request: GetTaskParams,
        cx: Context,
    ) -> Result<GetTaskResult, ErrorData> {
        self.0.get_task(request, cx).await
    }

    async fn update_task(&self, request: UpdateTaskParams, cx: Context) -> Result<(), ErrorData> {
        self.0.update_task(request, cx).await
    }

    async fn cancel_task(&self, request: CancelTaskParams, cx: Context) -> Result<(), ErrorData> {
        self.0.cancel_task(request, cx).await
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        self.0.accepted_subscription_filter(requested)
    }

    async fn listen(&self, cx: SubscriptionContext) -> Result<(), ErrorData> {
        self.0.listen(cx).await
    }

    async fn on_initialized(&self, cx: NotificationContext<RoleServer>) {
        self.0.on_initialized(&cx);
    }
}
