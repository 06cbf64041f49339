//! An rmcp handler with its type erased. `ServerHandler` cannot be a trait object itself.

use std::borrow::Cow;

use rmcp::model::*;
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::tool::invoke::Running;

pub(in crate::serve) type Context = RequestContext<RoleServer>;
pub(in crate::serve) type Notified = NotificationContext<RoleServer>;
pub(in crate::serve) type Answering<'a, T> = Running<'a, Result<T, ErrorData>>;
pub(in crate::serve) type Page = Option<PaginatedRequestParams>;

macro_rules! erased {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {
        pub(in crate::serve) trait Erased: Send + Sync {
            $(fn $name(&self, $($argument: $type),*) -> Running<'_, $output>;)*
            fn get_tool(&self, name: &str) -> Option<Tool>;
            fn accepts(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter>;
            fn versions(&self) -> Cow<'static, [ProtocolVersion]>;
        }

        impl<H: ServerHandler> Erased for H {
            // The call is inside the future, so that whoever polls that catches its panic too.
            $(fn $name(&self, $($argument: $type),*) -> Running<'_, $output> {
                Box::pin(async move { ServerHandler::$name(self, $($argument),*).await })
            })*

            fn get_tool(&self, name: &str) -> Option<Tool> {
                ServerHandler::get_tool(self, name)
            }

            fn accepts(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
                self.accepted_subscription_filter(requested)
            }

            fn versions(&self) -> Cow<'static, [ProtocolVersion]> {
                self.supported_protocol_versions()
            }
        }
    };
}

type Answer<T> = Result<T, ErrorData>;

erased! {
    fn initialize(request: InitializeRequestParams, cx: Context) -> Answer<InitializeResult>;
    fn list_tools(page: Page, cx: Context) -> Answer<ListToolsResult>;
    fn call_tool(request: CallToolRequestParams, cx: Context) -> Answer<CallToolResponse>;
    fn get_task(request: GetTaskParams, cx: Context) -> Answer<GetTaskResult>;
    fn update_task(request: UpdateTaskParams, cx: Context) -> Answer<()>;
    fn cancel_task(request: CancelTaskParams, cx: Context) -> Answer<()>;
    fn listen(cx: SubscriptionContext) -> Answer<()>;
    fn list_prompts(page: Page, cx: Context) -> Answer<ListPromptsResult>;
    fn get_prompt(request: GetPromptRequestParams, cx: Context) -> Answer<GetPromptResponse>;
    fn list_resources(page: Page, cx: Context) -> Answer<ListResourcesResult>;
    fn list_resource_templates(page: Page, cx: Context) -> Answer<ListResourceTemplatesResult>;
    fn read_resource(request: ReadResourceRequestParams, cx: Context) -> Answer<ReadResourceResponse>;
    fn read_resource_directory(request: ReadResourceDirectoryRequestParams, cx: Context) -> Answer<ReadResourceDirectoryResult>;
    fn subscribe(request: SubscribeRequestParams, cx: Context) -> Answer<()>;
    fn unsubscribe(request: UnsubscribeRequestParams, cx: Context) -> Answer<()>;
    fn complete(request: CompleteRequestParams, cx: Context) -> Answer<CompleteResult>;
    fn set_level(request: SetLevelRequestParams, cx: Context) -> Answer<()>;
    fn list_skills(page: Page, cx: Context) -> Answer<ListSkillsResult>;
    fn get_skill(request: GetSkillRequestParams, cx: Context) -> Answer<GetSkillResult>;
    fn on_custom_request(request: CustomRequest, cx: Context) -> Answer<CustomResult>;
    fn on_initialized(cx: Notified) -> ();
    fn on_cancelled(notification: CancelledNotificationParam, cx: Notified) -> ();
    fn on_progress(notification: ProgressNotificationParam, cx: Notified) -> ();
    fn on_roots_list_changed(cx: Notified) -> ();
    fn on_custom_notification(notification: CustomNotification, cx: Notified) -> ();
}
