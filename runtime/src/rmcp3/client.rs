//! Reaching the client during a call: progress, questions, and state that it carries for us.

use std::pin::{Pin, pin};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CancelledNotificationParam, CustomRequest, ProgressNotificationParam, ProgressToken, RequestId,
    RequestStateCodec, SealOptions, ServerRequest,
};
use rmcp::service::PeerRequestOptions;
use serde_json::Value;
use tokio::sync::watch;

use crate::context::elicitation::{Client, FormSupport, Seal, TIME_TO_ANSWER};
use crate::context::{Progress, can_elicit};

#[derive(Clone)]
pub(super) struct Peer(pub(super) rmcp::Peer<RoleServer>);

/// An older client, which is asked while the call is open.
pub(super) struct LiveClient {
    pub(super) peer: Peer,
    /// How long the user has to answer.
    pub(super) timeout: Duration,
}

impl Client for LiveClient {
    fn can_elicit(&self) -> bool {
        can_elicit(
            self.peer
                .0
                .peer_info()
                .and_then(|info| serde_json::to_value(&info.capabilities).ok())
                .as_ref(),
        )
    }

    fn form_support(&self) -> FormSupport {
        match self.peer.0.peer_info() {
            Some(info) => super::revision::form_support(&info.protocol_version),
            None => FormSupport::None,
        }
    }

    fn time_to_answer(&self) -> Duration {
        self.timeout
    }

    fn elicit(&self, params: Value) -> Pin<Box<dyn Future<Output = Option<Value>> + Send + '_>> {
        let request =
            ServerRequest::CustomRequest(CustomRequest::new("elicitation/create", Some(params)));
        Box::pin(async {
            let sent = self
                .peer
                .0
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
        })
    }
}

/// Withdraws a question that has expired or whose call has ended, so that the user is not left with a form that
/// nobody will read.
struct OpenQuestion<'a> {
    peer: &'a Peer,
    id: Option<RequestId>,
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.id.take(), tokio::runtime::Handle::try_current()) {
            let peer = self.peer.0.clone();
            let withdrawal =
                CancelledNotificationParam::new(Some(id), Some("The call has ended".into()));
            runtime.spawn(async move { peer.notify_cancelled(withdrawal).await });
        }
    }
}

impl Peer {
    /// Runs the call, and sends its progress. None follows the answer.
    pub(super) async fn reporting<T>(
        &self,
        call: impl Future<Output = T>,
        token: ProgressToken,
        mut reports: watch::Receiver<Option<Progress>>,
    ) -> T {
        let (is_over, mut on_over) = watch::channel(false);
        let call = async {
            let answer = pin!(call).await;
            is_over.send_replace(true);
            answer
        };
        // Beside the call, so that a client that is slow to read does not hold the tool up.
        let report = async {
            let mut is_last = false;
            while !is_last {
                is_last = tokio::select! {
                    biased;
                    _ = on_over.changed() => true,
                    changed = reports.changed() => {
                        reports.mark_changed();
                        changed.is_err()
                    }
                };
                let latest = {
                    let seen = reports.borrow_and_update();
                    if seen.has_changed() {
                        seen.clone()
                    } else {
                        None
                    }
                };
                if let Some(Progress {
                    done,
                    total,
                    message,
                }) = latest
                {
                    let mut report = ProgressNotificationParam::new(token.clone(), done as f64);
                    report.total = total.map(|total| total as f64);
                    report.message = Some(message).filter(|message| !message.is_empty());
                    // If the client has gone, the answer will find that out.
                    let _ = self.0.notify_progress(report).await;
                }
            }
        };
        tokio::join!(call, report).0
    }
}

#[derive(Clone)]
pub(super) struct Sealer {
    codec: RequestStateCodec,
    lifetime: Duration,
}

fn random_key() -> [u8; 32] {
    let mut key = [0; 32];
    getrandom::fill(&mut key).expect("the operating system gives random bytes");
    key
}

impl Default for Sealer {
    fn default() -> Self {
        Self {
            codec: RequestStateCodec::new_unchecked(random_key()),
            lifetime: TIME_TO_ANSWER,
        }
    }
}

impl Sealer {
    pub(super) fn with_key(&self, key: [u8; 32]) -> Self {
        Self {
            codec: RequestStateCodec::new_unchecked(key),
            ..*self
        }
    }

    pub(super) fn with_lifetime(&self, lifetime: Duration) -> Self {
        Self {
            lifetime,
            ..self.clone()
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
