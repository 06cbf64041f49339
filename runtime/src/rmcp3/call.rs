//! `tools/call`.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{CallToolRequestParams, CallToolResponse, ProtocolVersion};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use serde_json::Value;

use super::client::{LiveClient, reporting};
use super::identify::take_extension;
use super::{Context, Mount, revision, wire};
use crate::context::elicitation::{Delivery, Elicitation, Seal};
use crate::context::{Attachments, Extensions};
use crate::reply::Outgoing;
use crate::tool::invoke::Running;
use crate::toolset::Incoming;

/// A cheaper way to rmcp's response, which a transport has for some replies.
pub(crate) type Shortcut = fn(&Outgoing) -> Option<CallToolResponse>;

impl Mount {
    /// Answers a call.
    ///
    /// # Errors
    ///
    /// For an unknown tool, a header that disagrees with the body, or a server fault. A failure
    /// that the model can act on is an `Ok` with `isError`.
    pub async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.begin_call(request, context, |_| None)?.await
    }

    /// Answers a call, or hands it to the router if only the router has the tool.
    ///
    /// A name that neither has is answered by the toolset, so that it looks the same as a hidden
    /// one.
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

    /// All that needs no waiting is done before the future is made, which keeps that small.
    pub(crate) fn begin_call(
        &self,
        mut request: CallToolRequestParams,
        mut context: Context,
        shortcut: Shortcut,
    ) -> Result<impl Future<Output = Result<CallToolResponse, ErrorData>> + Send + use<>, ErrorData>
    {
        // Our own transports send the arguments beside the request.
        let (arguments, unparsed) = match take_extension(&mut context) {
            Some(arguments) => (arguments, None),
            None => {
                let in_place = Value::Object(request.arguments.take().unwrap_or_default());
                (in_place.into(), take_extension(&mut context))
            }
        };
        let caller = self.identify(&context).map_err(wire::error)?;
        let version = revision::of_request(&context);
        let delivery = self.delivery(&mut request, &context, version.as_ref());
        let progress = context.meta.get_progress_token();
        let is_in_session = matches!(delivery, Delivery::Live(_));
        let connection = is_in_session.then(|| context.extensions.remove()).flatten();
        let attachments = Attachments {
            connection: connection.unwrap_or_default(),
            shared_key: self.sealer.shared_key,
            request: wire::request_facts(&context),
            meta: context.meta.0.0,
            extensions: Extensions(context.extensions),
            progress: OnceLock::new(),
            elicitation: Elicitation::new(delivery),
        };
        let toolset = self.toolset();
        let tool_context = toolset.context(caller, attachments);
        let reporter = progress.map(|token| (token, tool_context.watch_progress()));
        let call = toolset.dispatch(Incoming {
            name: &request.name,
            arguments,
            unparsed,
            context: tool_context,
            serving: Arc::clone(&self.serving),
        });
        // rmcp moves its future several times, so a small one is cheaper.
        let mut call: Running<'static, Outgoing> = Box::pin(call);
        if let Some((token, reports)) = reporter {
            call = Box::pin(reporting(call, context.peer, token, reports));
        }
        let cancellation = context.ct;
        Ok(async move {
            // rmcp sends no answer to a request that was cancelled. So the cancellation comes first,
            // and a write that ends at the same moment keeps its result for a repeat.
            let mut cancelled = pin!(cancellation.cancelled());
            let answering = poll_fn(|cx| {
                if cancellation.is_cancelled() {
                    return Poll::Ready(None);
                }
                match call.as_mut().poll(cx) {
                    Poll::Ready(outgoing) => Poll::Ready(Some(outgoing)),
                    Poll::Pending => cancelled.as_mut().poll(cx).map(|()| None),
                }
            });
            let Some(outgoing) = answering.await else {
                return Err(ErrorData::invalid_request("The call was cancelled", None));
            };
            match version {
                Some(version) if !revision::lacks_nothing(&version) => {
                    let mut response = wire::response(outgoing.reply)?;
                    revision::fit(&mut response, &version);
                    Ok(response)
                }
                _ => match shortcut(&outgoing) {
                    Some(response) => Ok(response),
                    None => wire::response(outgoing.reply),
                },
            }
        })
    }

    fn delivery(
        &self,
        request: &mut CallToolRequestParams,
        context: &Context,
        version: Option<&ProtocolVersion>,
    ) -> Delivery {
        if version.is_some_and(|version| !version.has_initialize()) {
            Delivery::Rounds {
                seal: Some(self.sealer.clone()),
                sealed: request.request_state.take(),
                responses: request.input_responses.take().unwrap_or_default(),
            }
        } else {
            Delivery::Live(Box::new(LiveClient {
                peer: context.peer.clone(),
                timeout: self.sealer.lifetime(),
                serving: Arc::clone(&self.serving),
            }))
        }
    }
}
