//! The rmcp handler that gets all that the toolset does not answer, and the guards in front of it.
#![expect(deprecated, reason = "a handler may still serve older clients")]

mod erased;

use std::pin::pin;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ErrorCode, ListToolsResult, PaginatedRequestParams,
    ServerConfig, Tool,
};
use rmcp::service::SubscriptionContext;
use rmcp::{ErrorData, ServerHandler};
use serde_json::{Value, json};

pub(super) use self::erased::{Answering, Context, Erased, Notified, Page};
use super::intake::put_arguments_back;
use crate::arguments::exceeded;
use crate::failure::{Raised, builtin};
use crate::json::Json;
use crate::rmcp3::{Mount, error_data, response};
use crate::tool::invoke::Running;
use crate::toolset::{check_headers_of_another, panic_outside_a_tool};
use crate::{Reply, panic};

/// A list that never ends must not hold a call up for ever.
const MOST_PAGES: usize = 100;

pub(super) struct Beside {
    pub(super) handler: Box<dyn Erased>,
    pub(super) info: ServerConfig,
}

/// Runs a handler's future. A panic is a server fault, as in a tool.
pub(super) async fn caught<T>(answering: Answering<'_, T>) -> Result<T, ErrorData> {
    let caught = panic::catch_async(pin!(answering)).await;
    caught.unwrap_or_else(|panic| Err(error_data(panic_outside_a_tool(&panic))))
}

/// As [`caught`], for a method that is not `async`.
pub(super) fn caught_now<T>(ask: impl FnOnce() -> Option<T>) -> Option<T> {
    panic::catch(ask)
        .map_err(|panic| panic_outside_a_tool(&panic))
        .ok()?
}

/// Some clients ask every server for its prompts and resources, and take an error badly.
pub(super) fn or_empty<T: Default>(listed: Result<T, ErrorData>) -> Result<T, ErrorData> {
    match listed {
        Err(error) if error.code == ErrorCode::METHOD_NOT_FOUND => Ok(T::default()),
        listed => listed,
    }
}

impl Beside {
    pub(super) fn new(handler: impl ServerHandler) -> Self {
        Self {
            info: handler.get_info(),
            handler: Box::new(handler),
        }
    }

    /// Passes on a request that no rate limit counts.
    pub(super) async fn ask<'a, T>(
        &'a self,
        mount: &Mount,
        mut context: Context,
        ask: impl FnOnce(&'a dyn Erased, Context) -> Answering<'a, T>,
    ) -> Result<T, ErrorData> {
        mount.name_the_caller(&mut context)?;
        caught(ask(&*self.handler, context)).await
    }

    /// Passes on a request, if its caller is within the toolset's rate limit.
    pub(super) async fn ask_within_limit<'a, T>(
        &'a self,
        mount: &Mount,
        mut context: Context,
        ask: impl FnOnce(&'a dyn Erased, Context) -> Answering<'a, T>,
    ) -> Result<T, ErrorData> {
        let caller = mount.name_the_caller(&mut context)?;
        let toolset = mount.toolset();
        if let Err(refusal) = toolset.spend(&caller).await {
            // No model reads this, and the protocol has no code for it.
            return Err(match toolset.refusal_for_another("", &refusal) {
                Reply::Failure(report) => {
                    let wait = report.retry_after().map(|wait| wait.as_millis());
                    let data = json!({ "code": report.code(), "retryAfterMs": wait });
                    let message = report.message().unwrap_or_default().to_owned();
                    ErrorData::internal_error(message, Some(data))
                }
                _ => ErrorData::internal_error("Internal error", None),
            });
        }
        caught(ask(&*self.handler, context)).await
    }

    pub(super) async fn tell<'a>(
        &'a self,
        mount: &Mount,
        mut context: Notified,
        tell: impl FnOnce(&'a dyn Erased, Notified) -> Running<'a, ()>,
    ) {
        if let Some(caller) = mount.sender_of(&context) {
            context.extensions.insert(caller);
            if let Err(panic) = panic::catch_async(pin!(tell(&*self.handler, context))).await {
                panic_outside_a_tool(&panic);
            }
        }
    }

    /// One page of its tools, less those whose names the toolset has taken.
    pub(super) async fn list_tools(
        &self,
        mount: &Mount,
        page: Page,
        context: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let listed = self.ask(mount, context, |it, cx| it.list_tools(page, cx));
        let mut list = or_empty(listed.await)?;
        list.tools.retain(|tool| !mount.holds(&tool.name));
        Ok(list)
    }

    /// A handler that is written by hand may have no `get_tool`, so its list is searched too.
    pub(super) async fn tool(&self, mount: &Mount, name: &str, context: &Context) -> Option<Tool> {
        if let Some(tool) = caught_now(|| self.handler.get_tool(name)) {
            return Some(tool);
        }
        let mut page = None;
        for _ in 0..MOST_PAGES {
            let list = self.list_tools(mount, page, context.clone()).await.ok()?;
            if let Some(tool) = list.tools.into_iter().find(|tool| tool.name == name) {
                return Some(tool);
            }
            page = Some(PaginatedRequestParams::default().with_cursor(Some(list.next_cursor?)));
        }
        None
    }

    /// Runs its `listen` beside the toolset's, which ends at a cancellation or a shutdown.
    pub(super) async fn listen(
        &self,
        context: SubscriptionContext,
        ours: impl Future<Output = Result<(), ErrorData>>,
    ) -> Result<(), ErrorData> {
        if caught_now(|| self.handler.accepts(context.requested())).is_none() {
            return ours.await;
        }
        let cancellation = context.request_context().ct.clone();
        let mut theirs = pin!(caught(self.handler.listen(context)));
        tokio::select! {
            ended = &mut theirs => ended,
            ended = ours => {
                // It may have something to clean up.
                if cancellation.is_cancelled() { theirs.await } else { ended }
            }
        }
    }

    pub(super) async fn call_tool(
        &self,
        mount: &Mount,
        tool: &Tool,
        mut request: CallToolRequestParams,
        mut context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let caller = mount.name_the_caller(&mut context)?;
        let (toolset, name) = (mount.toolset(), request.name.clone());
        let refuse = |refusal: Raised| response(toolset.refusal_for_another(&name, &refusal));
        if let Err(refusal) = toolset.spend(&caller).await {
            return refuse(refusal);
        }
        let unparsed = put_arguments_back(&mut request, &mut context).await?;
        if let Some(Err(refusal)) = unparsed.map(|it| it.within(toolset.limits())) {
            return refuse(refusal.into());
        }
        let was_sent = request.arguments.is_some();
        let mut arguments = Value::Object(request.arguments.take().unwrap_or_default());
        let sent = Json::from(&arguments);
        // The transport does not measure a small call.
        if let Some(limit) = exceeded(&sent, toolset.limits()) {
            return refuse(builtin::ARGUMENTS_TOO_LARGE.fill_with(limit).into());
        }
        // rmcp cannot compare these, since it has not seen the arguments.
        if let Some(http) = context.extensions.get::<http::request::Parts>()
            && context
                .protocol_version()
                .is_some_and(|it| !it.has_initialize())
        {
            let schema = json!(tool.input_schema);
            check_headers_of_another(&schema, &sent, &http.headers).map_err(error_data)?;
        }
        request.arguments = arguments
            .as_object_mut()
            .filter(|_| was_sent)
            .map(std::mem::take);
        let calling = pin!(self.handler.call_tool(request, context));
        panic::catch_async(calling).await.unwrap_or_else(|panic| {
            let mut fault = panic_outside_a_tool(&panic);
            fault.warn_of_effect();
            Err(error_data(fault))
        })
    }
}
