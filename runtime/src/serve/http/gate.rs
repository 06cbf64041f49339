//! Authentication and step-up, before rmcp sees a request.

use std::collections::BTreeSet;
use std::pin::pin;

use axum::body::Body;
use axum::response::IntoResponse;
use http::header::WWW_AUTHENTICATE;
use http::request::Parts;
use http::{Response, StatusCode};
use rmcp::ErrorData;
use serde::Deserialize;

use super::credentials::{AuthError, Credentials, Refusal};
use super::errors::error_response;
use super::oauth::{OAuth, is_plain};
use crate::json::{Json, NULL};
use crate::panic::{self, Panic};
use crate::redact::{PanicGuard, Redactor};
use crate::rmcp3::{Mount, error_data};
use crate::tool::invoke::Running;
use crate::toolset::fault_outside_a_tool;
use crate::{Caller, Toolset};

type Authenticate =
    dyn Fn(Credentials) -> Running<'static, Result<Caller, AuthError>> + Send + Sync;

#[derive(Default)]
pub(super) struct Gate {
    pub(super) authenticate: Option<Box<Authenticate>>,
    pub(super) resource_metadata: Option<String>,
    pub(super) oauth: Option<OAuth>,
    /// The author has named origins. Pages on loopback are served by default, but may not read the
    /// answers.
    pub(super) lets_browsers_in: bool,
    /// Set if the settings are not usable. Nobody is then let in.
    pub(super) fault: Option<ErrorData>,
}

impl Gate {
    pub(super) fn checks_credentials(&self) -> bool {
        self.authenticate.is_some() || self.oauth.is_some()
    }

    /// The answer to a request that needs no credentials, and is no business of rmcp's.
    pub(super) fn answer_itself(&self, request: &Parts) -> Option<Response<Body>> {
        if let Some(fault) = self.fault.clone() {
            return Some(error_response(
                StatusCode::INTERNAL_SERVER_ERROR,
                fault,
                None,
            ));
        }
        let oauth = self.oauth.as_ref()?;
        oauth
            .serves(request.uri.path())
            .then(|| oauth.metadata(&request.method))
    }

    /// Attaches the caller to the request, or gives the response that turns it away.
    pub(super) async fn authenticate(
        &self,
        request: &mut Parts,
        mount: &Mount,
    ) -> Option<Response<Body>> {
        if !self.checks_credentials() {
            return None;
        }
        let credentials = Credentials(request.clone());
        let token = credentials.bearer().map(Json::from);
        let panic_guard = PanicGuard::new();
        panic_guard.add(token.iter());
        let incident = |code, cause: &str| {
            let redactor = Redactor::new(&NULL, token.iter());
            error_data(fault_outside_a_tool(code, &redactor.without_secrets(cause)))
        };
        let refusal = match panic::catch_async(pin!(self.caller(credentials))).await {
            Ok(Ok(mut caller)) => {
                // A function may let a request in as anonymous, and that caller has no token to
                // better.
                caller.may_step_up = self.steps_up() && caller.id().is_some();
                request.extensions.insert(caller);
                return None;
            }
            Ok(Err(AuthError(Refusal::Invalid))) => {
                // RFC 6750 names an error only if a token was sent.
                let error = token.is_some().then_some("invalid_token");
                let scopes = self.first_scopes(&mount.toolset());
                self.challenge(StatusCode::UNAUTHORIZED, error, &scopes)
            }
            Ok(Err(AuthError(Refusal::Unavailable { cause }))) => {
                let fault = incident("authentication_unavailable", &cause);
                error_response(StatusCode::SERVICE_UNAVAILABLE, fault, None)
            }
            Err(panic) => {
                let fault = incident(Panic::CODE, &panic.to_string());
                error_response(StatusCode::INTERNAL_SERVER_ERROR, fault, None)
            }
        };
        Some(refusal)
    }

    /// With OAuth and no function to ask, only a caller whom middleware has named is let in.
    async fn caller(&self, credentials: Credentials) -> Result<Caller, AuthError> {
        if let Some(authenticate) = &self.authenticate {
            return authenticate(credentials).await;
        }
        match credentials.extension::<Caller>() {
            Some(caller) if caller.id().is_some() => Ok(caller.clone()),
            _ => Err(AuthError::invalid()),
        }
    }

    /// The scopes that a client should ask for, when it has no good token.
    fn first_scopes(&self, toolset: &Toolset) -> Vec<String> {
        if let Some(chosen) = self.oauth.as_ref().and_then(|it| it.scopes.clone()) {
            return chosen;
        }
        // Anyone gets a 401, and a scope's name could give away a tool that the author hides.
        let has_an_issuer = self.oauth.is_some() || self.resource_metadata.is_some();
        if !has_an_issuer || toolset.visibility_tests() > 0 {
            return Vec::new();
        }
        let of_each_tool = || toolset.tools().map(|tool| tool.info.scopes());
        let mut scopes: BTreeSet<_> = of_each_tool().flatten().collect();
        // With step-up, the client is sent back for the rest when it needs them.
        if self.steps_up() {
            scopes.retain(|scope| of_each_tool().all(|needed| needed.contains(scope)));
        }
        scopes.into_iter().cloned().collect()
    }

    pub(super) fn steps_up(&self) -> bool {
        self.oauth.as_ref().is_some_and(|oauth| oauth.steps_up)
    }

    /// The 403 for a call whose caller needs a better token. A handler cannot choose a status, so
    /// this is decided here. It only adds advice: whatever gets past is still an unknown tool to
    /// the dispatch.
    pub(super) async fn step_up(
        &self,
        request: &Parts,
        message: &[u8],
        mount: &Mount,
    ) -> Option<Response<Body>> {
        #[derive(Deserialize)]
        struct Call {
            params: Params,
        }
        #[derive(Deserialize)]
        struct Params {
            name: String,
        }

        let call: Call = serde_json::from_slice(message).ok()?;
        let (name, caller) = (&call.params.name, request.extensions.get::<Caller>()?);
        let toolset = mount.toolset();
        let scopes = toolset.scopes_to_step_up_to(name, caller)?;
        toolset
            .note_refused_call(name, caller.clone(), mount.serving())
            .await;
        Some(self.challenge(StatusCode::FORBIDDEN, Some("insufficient_scope"), scopes))
    }

    fn challenge(
        &self,
        status: StatusCode,
        error: Option<&str>,
        scopes: &[String],
    ) -> Response<Body> {
        let mut parameters = Vec::new();
        if let Some(error) = error {
            parameters.push(format!(r#"error="{error}""#));
        }
        let own_metadata = self.oauth.as_ref().map(OAuth::metadata_url);
        if let Some(url) = self.resource_metadata.as_ref().or(own_metadata.as_ref()) {
            parameters.push(format!(r#"resource_metadata="{}""#, percent_encode(url)));
        }
        if !scopes.is_empty() {
            let scopes: Vec<_> = scopes.iter().map(|scope| percent_encode(scope)).collect();
            parameters.push(format!(r#"scope="{}""#, scopes.join(" ")));
        }
        // RFC 6750 wants at least one.
        if parameters.is_empty() {
            parameters.push(r#"realm="mcp""#.to_owned());
        }
        let challenge = format!("Bearer {}", parameters.join(", "));
        (status, [(WWW_AUTHENTICATE, challenge)]).into_response()
    }
}

/// Encodes what could not stand between a header's quotes.
fn percent_encode(text: &str) -> String {
    let mut encoded = String::new();
    for byte in text.bytes() {
        if is_plain(byte) {
            encoded.push(byte.into());
        } else {
            encoded += &format!("%{byte:02X}");
        }
    }
    encoded
}
