//! What rmcp calls: the toolset answers for its tools, and any handler beside it for the rest.
#![expect(deprecated, reason = "a handler may still serve older clients")]

use std::borrow::Cow;
use std::sync::Arc;

use rmcp::model::*;
use rmcp::service::SubscriptionContext;
use rmcp::{ErrorData, ServerHandler};
use serde_json::{Value, json};

use super::beside::{Beside, Context, Erased, Notified, Page, caught_now, or_empty};
use super::pace::{Pace, parking};
use super::result_meta::ResultMeta;
use crate::Limits;
use crate::budget::Held;
use crate::reply::SERVER_INFO_KEY;
use crate::rmcp3::{Mount, revision_of_request, take_extension};

type Answer<T> = Result<T, ErrorData>;

pub(super) struct Handler {
    /// Its capabilities are filled in when they are asked for.
    pub(super) info: ServerConfig,
    pub(super) mount: Mount,
    pub(super) beside: Option<Beside>,
    /// Those of the first toolset.
    limits: Limits,
    pub(super) pace: Option<Arc<Pace>>,
}

impl Handler {
    pub(super) fn new(name: String, version: String, mount: Mount) -> Self {
        Self {
            info: ServerConfig::default().with_server_info(Implementation::new(name, version)),
            limits: mount.toolset().limits().clone(),
            mount,
            beside: None,
            pace: None,
        }
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// What each result says of the server. Its icons, which may be large, are left out.
    pub(super) fn server_info(&self) -> Value {
        let Implementation { name, version, .. } = &self.info.server_info;
        json!({ "name": name, "version": version })
    }

    /// Answers a request at the transport's pace, and names the server in the result.
    fn run<'a, T: ResultMeta, F: Future<Output = Answer<T>> + Send + 'a>(
        &'a self,
        cx: Context,
        answer: impl FnOnce(Context) -> F + Send + 'a,
    ) -> impl Future<Output = Answer<T>> + Send + 'a {
        // rmcp's future for a request has room for that of every method here, and is copied several
        // times. So each is boxed.
        let answering = Box::pin(async move {
            let names_server = revision_of_request(&cx).is_some_and(|it| !it.has_initialize());
            let mut result = answer(cx).await?;
            if names_server && let Some(meta) = result.meta() {
                meta.entry(SERVER_INFO_KEY).or_insert(self.server_info());
            }
            Ok(result)
        });
        parking(self.pace.as_deref(), answering)
    }

    /// The handler beside, if a task that the toolset does not know may be its own.
    fn with_tasks(&self) -> Option<&Beside> {
        let beside = self.beside.as_ref();
        beside.filter(|it| it.info.capabilities.supports_tasks())
    }
}

/// Requests that only the handler beside can answer. After `or` comes what is made of its answer.
macro_rules! passed_on {
    ($(fn $name:ident($request:ty) -> $result:ty, $method:literal $(or $mend:ident)?;)*) => {$(
        fn $name(&self, request: $request, cx: Context) -> impl Future<Output = Answer<$result>> + Send + '_ {
            self.run(cx, move |cx| async move {
                let answer = match &self.beside {
                    Some(beside) => {
                        beside.ask_within_limit(&self.mount, cx, |it, cx| it.$name(request, cx)).await
                    }
                    None => Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, $method, None)),
                };
                $(let answer = $mend(answer);)?
                answer
            })
        }
    )*};
}

/// Requests about a task, which may be the toolset's or that handler's.
macro_rules! about_a_task {
    ($(fn $name:ident($request:ty) -> $result:ty;)*) => {$(
        fn $name(&self, request: $request, cx: Context) -> impl Future<Output = Answer<$result>> + Send + '_ {
            self.run(cx, move |cx| async move {
                let Some(beside) = self.with_tasks() else {
                    return self.mount.$name(request, cx).await;
                };
                match self.mount.$name(request.clone(), cx.clone()).await {
                    Err(error) if error.code != ErrorCode::INTERNAL_ERROR => {
                        beside.ask(&self.mount, cx, |it, cx| it.$name(request, cx)).await
                    }
                    answer => answer,
                }
            })
        }
    )*};
}

macro_rules! notified {
    ($(fn $name:ident($($notification:ident: $type:ty)?);)*) => {$(
        async fn $name(&self, $($notification: $type,)? cx: Notified) {
            if let Some(beside) = &self.beside {
                beside.tell(&self.mount, cx, |it, cx| it.$name($($notification,)? cx)).await;
            }
        }
    )*};
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let mut info = self.info.clone();
        if let Some(beside) = &self.beside {
            info.capabilities = beside.info.capabilities.clone();
            info.instructions = info.instructions.or(beside.info.instructions.clone());
        }
        info.capabilities = self.mount.capabilities(info.capabilities);
        info
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        match &self.beside {
            Some(beside) => beside.handler.versions(),
            None => Cow::Borrowed(ProtocolVersion::KNOWN_VERSIONS),
        }
    }

    fn initialize(
        &self,
        request: InitializeRequestParams,
        cx: Context,
    ) -> impl Future<Output = Answer<InitializeResult>> + Send + '_ {
        Box::pin(async move {
            let (peer, sent) = (cx.peer.clone(), request.clone());
            // It may refuse the client, or note something of it.
            if let Some(beside) = &self.beside {
                beside
                    .ask(&self.mount, cx, |it, cx| it.initialize(sent, cx))
                    .await?;
            }
            let mut result = self.negotiate_initialize(&request)?;
            peer.set_peer_info(request);
            // The tasks extension is only for 2026-07-28, which has no `initialize`.
            let extensions = &mut result.capabilities.extensions;
            extensions
                .as_mut()
                .and_then(|all| all.remove(TASKS_EXTENSION_ID));
            extensions.take_if(|all| all.is_empty());
            Ok(result)
        })
    }

    async fn on_initialized(&self, cx: Notified) {
        self.mount.on_initialized(&cx);
        if let Some(beside) = &self.beside {
            beside
                .tell(&self.mount, cx, |it, cx| it.on_initialized(cx))
                .await;
        }
    }

    /// The toolset's tools all come on the first page.
    fn list_tools(
        &self,
        page: Page,
        cx: Context,
    ) -> impl Future<Output = Answer<ListToolsResult>> + Send + '_ {
        self.run(cx, move |cx| async move {
            let cursor = page.as_ref().and_then(|page| page.cursor.as_deref());
            let is_first = cursor.is_none_or(str::is_empty);
            let Some(beside) = &self.beside else {
                if !is_first {
                    let message = "Invalid cursor: the list has one page";
                    return Err(ErrorData::invalid_params(message, None));
                }
                return Ok(self.mount.list_tools(&cx));
            };
            let ours = is_first.then(|| self.mount.list_tools(&cx).tools);
            let mut list = beside.list_tools(&self.mount, page, cx).await?;
            list.tools.splice(0..0, ours.unwrap_or_default());
            // Its part may change, or differ between callers, without our knowing.
            list.ttl_ms = None;
            Ok(list.with_cache_scope(CacheScope::Private))
        })
    }

    fn call_tool(
        &self,
        request: CallToolRequestParams,
        cx: Context,
    ) -> impl Future<Output = Answer<CallToolResponse>> + Send + '_ {
        self.run(cx, move |mut cx| async move {
            // Left among the extensions, it would be held by any work that the tool spawns with its
            // context.
            let _room: Option<Held> = take_extension(&mut cx);
            if let Some(beside) = &self.beside
                && !self.mount.holds(&request.name)
                && let Some(tool) = beside.tool(&self.mount, &request.name, &cx).await
            {
                return beside.call_tool(&self.mount, &tool, request, cx).await;
            }
            self.mount.call_tool(request, cx).await
        })
    }

    /// A subscription is acknowledged even if nothing can change.
    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        let beside = self.beside.as_ref();
        let theirs = beside.and_then(|it| caught_now(|| it.handler.accepts(requested)));
        let mut accepted = theirs.unwrap_or_default();
        if let Some(ours) = self.mount.accepted_subscription_filter(requested) {
            accepted.tools_list_changed = ours.tools_list_changed;
        }
        Some(accepted)
    }

    fn listen(&self, cx: SubscriptionContext) -> impl Future<Output = Answer<()>> + Send + '_ {
        let listening = Box::pin(async move {
            let ours = self
                .mount
                .notify_changes(cx.request_context().clone(), cx.sink().clone());
            match &self.beside {
                Some(beside) => beside.listen(cx, ours).await,
                None => ours.await,
            }
        });
        parking(self.pace.as_deref(), listening)
    }

    about_a_task! {
        fn get_task(GetTaskParams) -> GetTaskResult;
        fn update_task(UpdateTaskParams) -> ();
        fn cancel_task(CancelTaskParams) -> ();
    }

    passed_on! {
        fn list_prompts(Page) -> ListPromptsResult, "prompts/list" or or_empty;
        fn get_prompt(GetPromptRequestParams) -> GetPromptResponse, "prompts/get";
        fn list_resources(Page) -> ListResourcesResult, "resources/list" or or_empty;
        fn list_resource_templates(Page) -> ListResourceTemplatesResult, "resources/templates/list" or or_empty;
        fn read_resource(ReadResourceRequestParams) -> ReadResourceResponse, "resources/read";
        fn read_resource_directory(ReadResourceDirectoryRequestParams) -> ReadResourceDirectoryResult, "resources/directory/read";
        fn subscribe(SubscribeRequestParams) -> (), "resources/subscribe";
        fn unsubscribe(UnsubscribeRequestParams) -> (), "resources/unsubscribe";
        fn complete(CompleteRequestParams) -> CompleteResult, "completion/complete";
        fn set_level(SetLevelRequestParams) -> (), "logging/setLevel";
        fn list_skills(Page) -> ListSkillsResult, "skills/list";
        fn get_skill(GetSkillRequestParams) -> GetSkillResult, "skills/get";
    }

    fn on_custom_request(
        &self,
        request: CustomRequest,
        cx: Context,
    ) -> impl Future<Output = Answer<CustomResult>> + Send + '_ {
        self.run(cx, move |cx| async move {
            let Some(beside) = &self.beside else {
                return Err(ErrorData::new(
                    ErrorCode::METHOD_NOT_FOUND,
                    request.method,
                    None,
                ));
            };
            let ask = |it, cx| Erased::on_custom_request(it, request, cx);
            beside.ask_within_limit(&self.mount, cx, ask).await
        })
    }

    notified! {
        fn on_cancelled(notification: CancelledNotificationParam);
        fn on_progress(notification: ProgressNotificationParam);
        fn on_roots_list_changed();
        fn on_custom_notification(notification: CustomNotification);
    }
}
