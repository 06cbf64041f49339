//! `tools/call`.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ProtocolVersion, RequestId, RequestMetaObject,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, Peer, RoleServer};
use serde_json::Value;

use super::client::{LiveClient, Sealer, reporting};
use super::identify::take_extension;
use super::{Mount, revision, wire};
use crate::Caller;
use crate::context::elicitation::{Delivery, Elicitation, Seal};
use crate::context::{Attachments, Extensions, RequestFacts};
use crate::reply::Outgoing;
use crate::tool::invoke::Running;
use crate::toolset::{Incoming, Sent};

/// A `tools/call`, whether rmcp has read it or one of our transports.
pub(crate) struct Asked<'a> {
    pub(crate) id: &'a RequestId,
    pub(crate) name: &'a str,
    pub(crate) arguments: Sent,
    pub(crate) meta: RequestMetaObject,
    pub(crate) extensions: Extensions,
    pub(crate) caller: Caller,
    pub(crate) revision: Option<ProtocolVersion>,
    /// Where progress goes, and the questions to an older client.
    pub(crate) peer: Option<&'a Peer<RoleServer>>,
    /// The `requestState` and the `inputResponses`.
    pub(crate) round: Option<(Option<String>, BTreeMap<String, Value>)>,
}

impl Mount {
    /// Answers a call.
    ///
    /// # Errors
    ///
    /// For an unknown tool, a header that disagrees with the body, or a server fault. A failure
    /// that the model can act on is an `Ok` with `isError`.
    pub async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let in_place = || Value::Object(request.arguments.take().unwrap_or_default()).into();
        let arguments = take_extension(&mut context).unwrap_or_else(in_place);
        let caller = self.identify(&context).map_err(wire::error)?;
        let revision = revision::of_request(&context);
        let mut call = self.dispatch(Asked {
            id: &context.id,
            name: &request.name,
            arguments,
            meta: context.meta,
            extensions: Extensions(context.extensions),
            caller,
            revision: revision.clone(),
            peer: Some(&context.peer),
            round: Some((
                request.request_state,
                request.input_responses.unwrap_or_default(),
            )),
        });
        // rmcp sends no answer to a request that was cancelled. So the cancellation comes first,
        // and a write that ends at the same moment keeps its result for a repeat.
        let mut cancelled = pin!(context.ct.cancelled());
        let answering = poll_fn(|cx| {
            if context.ct.is_cancelled() {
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
        let mut response = wire::response(outgoing.reply)?;
        if let Some(revision) = revision.filter(|it| !revision::lacks_nothing(it)) {
            revision::fit(&mut response, &revision);
        }
        Ok(response)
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

    /// The future is boxed, since whoever runs it moves it several times.
    pub(crate) fn dispatch(&self, mut asked: Asked<'_>) -> Running<'static, Outgoing> {
        let request = request_facts(&asked);
        let has_rounds = asked.revision.is_some_and(|it| !it.has_initialize());
        let (mut delivery, mut connection) = (Delivery::Nowhere, None);
        if has_rounds {
            let (sealed, responses) = asked.round.unwrap_or_default();
            let seal = Some(Arc::<Sealer>::clone(&self.sealer) as Arc<dyn Seal>);
            delivery = Delivery::Rounds {
                seal,
                sealed,
                responses,
            };
        } else if let Some(peer) = asked.peer {
            connection = asked.extensions.0.remove();
            delivery = Delivery::Live(Box::new(LiveClient {
                peer: peer.clone(),
                timeout: self.sealer.lifetime(),
                serving: Arc::clone(&self.serving),
            }));
        }
        let progress = asked.meta.get_progress_token().zip(asked.peer);
        let attachments = Attachments {
            connection: connection.unwrap_or_default(),
            shared_key: self.sealer.shared_key,
            request,
            meta: asked.meta.0.0,
            extensions: asked.extensions,
            progress: OnceLock::new(),
            elicitation: Elicitation::new(delivery),
        };
        let toolset = self.toolset();
        let context = toolset.context(asked.caller, attachments);
        let reporter =
            progress.map(|(token, peer)| (token, peer.clone(), context.watch_progress()));
        let call = toolset.dispatch(Incoming {
            name: asked.name,
            arguments: asked.arguments,
            context,
            serving: Arc::clone(&self.serving),
        });
        match reporter {
            Some((token, peer, reports)) => Box::pin(reporting(call, peer, token, reports)),
            None => Box::pin(call),
        }
    }
}

/// Only the call's span has these, so they are left out if no log wants that.
fn request_facts(asked: &Asked<'_>) -> RequestFacts {
    if !tracing::span_enabled!(target: "toolfix", tracing::Level::INFO) {
        return RequestFacts::default();
    }
    RequestFacts {
        id: Some(asked.id.to_string()),
        protocol_version: asked.revision.as_ref().map(ToString::to_string),
    }
}
