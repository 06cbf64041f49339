//! Fitting a mount's host to our transport, which expects of it what our own handler does.

use std::borrow::Cow;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, ClientNotification, ClientRequest, ProtocolVersion, ServerConfig,
    ServerResult,
};
use rmcp::service::{MaybeSendFuture, NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleServer, Service};

use crate::Caller;
use crate::arguments::{Arguments, repeated_key};
use crate::rmcp3::Mount;
use crate::serve::pace::{Pace, parking};
use crate::serve::unserved::unserved;
use crate::toolset::Unparsed;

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
            self.put_arguments_back(&mut call.params, &mut context)
                .await?;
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

    /// The transport takes the arguments out of a call, and only our own dispatch knows where to
    /// find them.
    async fn put_arguments_back(
        &self,
        call: &mut CallToolRequestParams,
        context: &mut Context,
    ) -> Result<(), ErrorData> {
        if let Some(mut arguments) = context.extensions.remove::<Arguments>() {
            call.arguments = arguments.json_mut().as_object_mut().map(std::mem::take);
        }
        let invalid = |message: String| ErrorData::invalid_params(message, None);
        match context.extensions.remove() {
            None => {}
            Some(Unparsed::Text(json)) => {
                let text = Arc::clone(&json);
                let parse = move || (serde_json::from_slice(&text), repeated_key(&text));
                let (parsed, repeated) = tokio::task::spawn_blocking(parse)
                    .await
                    .map_err(|_| unserved("shutting_down", "The server is shutting down"))?;
                // Only the text shows such a key, so dispatch gets that too.
                if repeated.is_some() {
                    context.extensions.insert(Unparsed::Text(json));
                }
                call.arguments = parsed.map_err(|error| {
                    invalid(format!(
                        "The arguments of the call cannot be parsed: {error}"
                    ))
                })?;
            }
            Some(over_the_limit) if self.mount.holds(&call.name) => {
                context.extensions.insert(over_the_limit);
            }
            Some(Unparsed::TooLarge | Unparsed::TooDeep) => {
                return Err(invalid(
                    "The arguments of the call are too large, or nest too deep".to_owned(),
                ));
            }
        }
        Ok(())
    }
}

impl<S: Service<RoleServer>> Service<RoleServer> for Hosted<S> {
    fn handle_request(
        &self,
        request: ClientRequest,
        context: Context,
    ) -> impl Future<Output = Result<ServerResult, ErrorData>> + MaybeSendFuture + '_ {
        parking(Some(&self.pace), Box::pin(self.answer(request, context)))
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
