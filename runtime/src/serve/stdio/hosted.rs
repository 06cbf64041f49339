//! Fitting a mount's host to our transport, which expects of it what our own handler does.

use std::borrow::Cow;
use std::sync::Arc;

use rmcp::model::{ClientNotification, ClientRequest, ProtocolVersion, ServerConfig, ServerResult};
use rmcp::service::{MaybeSendFuture, NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, Service};

use crate::Caller;
use crate::rmcp3::Mount;
use crate::serve::beside::caught;
use crate::serve::intake::put_arguments_back;
use crate::serve::pace::{Pace, parking};
use crate::toolset::{Sent, Unparsed};

type Context = RequestContext<RoleServer>;

pub(super) struct Hosted<S> {
    pub(super) service: S,
    pub(super) mount: Mount,
    pub(super) pace: Arc<Pace>,
}

impl<S: Service<RoleServer>> Hosted<S> {
    async fn answer(
        &self,
        mut request: ClientRequest,
        mut context: Context,
    ) -> Result<ServerResult, ErrorData> {
        context.extensions.insert(Caller::local());
        if let ClientRequest::CallToolRequest(call) = &mut request {
            match put_arguments_back(&mut call.params, &mut context).await? {
                Some(unparsed) if self.mount.holds(&call.params.name) => {
                    context.extensions.insert(Sent::Unparsed(unparsed));
                }
                Some(Unparsed::TooLarge | Unparsed::TooDeep) => {
                    let message = "The arguments of the call are too large, or nest too deep";
                    return Err(ErrorData::invalid_params(message, None));
                }
                Some(Unparsed::Text(_)) | None => {}
            }
        }
        if !matches!(request, ClientRequest::SubscriptionsListenRequest(_)) {
            return self.service.handle_request(request, context).await;
        }
        // The host's own `listen` ends when its request is cancelled, and must not hold up the
        // exit.
        context.ct = context.ct.child_token();
        let cancellation = context.ct.clone();
        let mut listening = std::pin::pin!(self.service.handle_request(request, context));
        tokio::select! {
            answer = &mut listening => return answer,
            () = self.mount.serving().closing.wait() => cancellation.cancel(),
        }
        listening.await
    }
}

impl<S: Service<RoleServer>> Service<RoleServer> for Hosted<S> {
    fn handle_request(
        &self,
        request: ClientRequest,
        context: Context,
    ) -> impl Future<Output = Result<ServerResult, ErrorData>> + MaybeSendFuture + '_ {
        // With no answer, the request would count as running, and the server would never end.
        let answering = caught(Box::pin(self.answer(request, context)));
        parking(Some(&self.pace), Box::pin(answering))
    }

    fn handle_notification(
        &self,
        notification: ClientNotification,
        mut context: NotificationContext<RoleServer>,
    ) -> impl Future<Output = Result<(), ErrorData>> + MaybeSendFuture + '_ {
        context.extensions.insert(Caller::local());
        self.service.handle_notification(notification, context)
    }

    fn get_info(&self) -> ServerConfig {
        self.service.get_info()
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        self.service.supported_protocol_versions()
    }
}
