//! Reaching the client during a call: progress, questions, and state that it carries for us.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CancelledNotificationParam, CustomRequest, ProgressNotificationParam, ProgressToken, RequestId,
    RequestStateCodec, SealOptions, ServerRequest,
};
use rmcp::service::PeerRequestOptions;
use rmcp::{Peer, RoleServer};
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::context::elicitation::{Client, FormSupport, Seal, TIME_TO_ANSWER, interrupted};
use crate::context::{Progress, can_elicit};
use crate::flag::Flag;
use crate::toolset::Serving;

/// An older client, which is asked while the call is open.
pub(super) struct LiveClient {
    pub(super) peer: Peer<RoleServer>,
    /// How long the user has to answer.
    pub(super) timeout: Duration,
    pub(super) serving: Arc<Serving>,
}

impl Client for LiveClient {
    fn form_support(&self) -> FormSupport {
        match self.peer.peer_info() {
            Some(info) if can_elicit(Some(&json!(info.capabilities))) => {
                super::revision::form_support(&info.protocol_version)
            }
            _ => FormSupport::None,
        }
    }

    fn time_to_answer(&self) -> Duration {
        self.timeout
    }

    fn elicit(&self, params: Value) -> Pin<Box<dyn Future<Output = Option<Value>> + Send + '_>> {
        let request =
            ServerRequest::CustomRequest(CustomRequest::new("elicitation/create", Some(params)));
        let asking = async {
            let sent = self
                .peer
                .send_cancellable_request(request, PeerRequestOptions::no_options())
                .await
                .ok()?;
            let mut question = OpenQuestion {
                peer: &self.peer,
                id: Some(sent.id.clone()),
            };
            let answer = tokio::time::timeout(self.timeout, sent.await_response())
                .await
                .ok()?;
            question.id = None;
            serde_json::to_value(answer.ok()?).ok()
        };
        Box::pin(async {
            let mut response = None;
            if !self.serving.closing.is_set() {
                tokio::select! {
                    biased;
                    answered = asking => response = answered,
                    () = self.serving.closing.wait() => {}
                }
            }
            response.or_else(|| self.serving.closing.is_set().then(interrupted))
        })
    }
}

/// Withdraws a question that has expired or whose call has ended, so that the user is not left with
/// a form that nobody will read.
struct OpenQuestion<'a> {
    peer: &'a Peer<RoleServer>,
    id: Option<RequestId>,
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.id.take(), tokio::runtime::Handle::try_current()) {
            let peer = self.peer.clone();
            let withdrawal =
                CancelledNotificationParam::new(Some(id), Some("The call has ended".into()));
            runtime.spawn(async move { peer.notify_cancelled(withdrawal).await });
        }
    }
}

/// Runs the call, and sends its progress. None follows the answer.
pub(super) async fn reporting<T>(
    call: impl Future<Output = T>,
    peer: Peer<RoleServer>,
    token: ProgressToken,
    mut reports: watch::Receiver<Option<Progress>>,
) -> T {
    let is_over = Flag::default();
    let call = async {
        let answer = call.await;
        is_over.set();
        answer
    };
    // Beside the call, so that a client that is slow to read does not hold the tool up.
    let report = async {
        let mut is_last = false;
        while !is_last {
            tokio::select! {
                biased;
                () = is_over.wait() => is_last = true,
                Ok(()) = reports.changed() => reports.mark_changed(),
            }
            let unsent = match reports.borrow_and_update() {
                latest if latest.has_changed() => latest.clone(),
                _ => None,
            };
            if let Some(progress) = unsent {
                let mut report =
                    ProgressNotificationParam::new(token.clone(), progress.done as f64);
                report.total = progress.total.map(|total| total as f64);
                report.message = Some(progress.message).filter(|message| !message.is_empty());
                // If the client has gone, the answer will find that out.
                let _ = peer.notify_progress(report).await;
            }
        }
    };
    tokio::join!(call, report).0
}

#[derive(Clone)]
pub(super) struct Sealer {
    pub(super) codec: RequestStateCodec,
    pub(super) lifetime: Duration,
    /// The codec's key, if the author gave it. Only then do replicas have the same.
    pub(super) shared_key: Option<[u8; 32]>,
}

impl Default for Sealer {
    fn default() -> Self {
        let mut key = [0; 32];
        getrandom::fill(&mut key).expect("the operating system gives random bytes");
        Self {
            codec: RequestStateCodec::new_unchecked(key),
            lifetime: TIME_TO_ANSWER,
            shared_key: None,
        }
    }
}

impl Seal for Sealer {
    fn lifetime(&self) -> Duration {
        self.lifetime
    }

    fn seal(&self, state: &[u8], call: &[u8]) -> String {
        self.codec.seal_with(
            state,
            &SealOptions::new().associated_data(call).ttl(self.lifetime),
        )
    }

    fn open(&self, sealed: &str, call: &[u8]) -> Option<Vec<u8>> {
        self.codec.open_with(sealed, call).ok()
    }
}
