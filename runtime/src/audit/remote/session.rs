//! The connection to the server under audit. One that hangs or dies is started again for the next
//! request.

use std::process::ExitStatus;
use std::time::Duration;

use rmcp::model::{
    ClientCapabilities, ClientConfig, ClientRequest, CustomRequest, Implementation, ProtocolVersion,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, RunningService, serve_client_with_lifecycle,
};
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::http::{Endpoint, root_cause};
use super::process::{Launch, Process, ServerOutput};
use crate::audit::AuditError;
use crate::text::words;

const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

type RmcpClient = RunningService<RoleClient, ClientConfig>;

pub(crate) enum Target {
    Stdio(Launch),
    Http(Endpoint),
}

pub(crate) struct Session {
    target: Target,
    /// For the handshake, and for each request.
    timeout: Duration,
    client: Option<RmcpClient>,
    process: Option<Process>,
    output: ServerOutput,
}

/// How a handshake or a request failed.
enum ConnectionError {
    TimedOut,
    /// The server answered the handshake with an error, which has this message.
    Refused(String),
    Other(String),
}

/// How a handshake with a server that did start came out.
type Handshake = Result<RmcpClient, ConnectionError>;

impl Session {
    pub(crate) fn new(target: Target, timeout: Duration) -> Self {
        Self {
            target,
            timeout,
            client: None,
            process: None,
            output: ServerOutput::default(),
        }
    }

    /// Does nothing if the connection is open. Otherwise it opens with `initialize`, as most
    /// clients do, and with `server/discover` if that is refused.
    pub(crate) async fn connect(&mut self) -> Result<(), AuditError> {
        if self.client.is_some() {
            return Ok(());
        }
        let mut handshake = self.open(ClientLifecycleMode::Initialize).await?;
        if let Err(ConnectionError::Refused(_)) = handshake {
            self.close().await;
            let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
            // If this fails too, it is the first refusal that the user is told of.
            if let Ok(client) = self
                .open(ClientLifecycleMode::Discover { preferred_versions })
                .await?
            {
                handshake = Ok(client);
            }
        }
        match handshake {
            Ok(client) => {
                self.client = Some(client);
                Ok(())
            }
            Err(error) => {
                let why = self.close_and_explain(error).await;
                Err(self.error_with_output(format!("cannot connect: {why}")))
            }
        }
    }

    /// The JSON-RPC response, or why there is none. It is untyped both ways, since either side may
    /// break the protocol.
    pub(crate) async fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        let client = self.client.as_ref().ok_or("there is no connection")?;
        let request = ClientRequest::CustomRequest(CustomRequest::new(method, Some(params)));
        let error = match timeout(self.timeout, client.send_request(request)).await {
            Ok(Ok(result)) => return Ok(json!({ "result": result })),
            Ok(Err(ServiceError::McpError(error))) => return Ok(json!({ "error": error })),
            Ok(Err(error)) => ConnectionError::Other(root_cause(&error)),
            Err(_) => ConnectionError::TimedOut,
        };
        Err(self.close_and_explain(error).await)
    }

    /// The first line on the server's stdout that was not a protocol message.
    pub(super) fn stdout_noise(&self) -> Option<String> {
        self.output.lock().stdout_noise.clone()
    }

    /// An error that quotes what the server has printed.
    pub(crate) fn error_with_output(&self, reason: String) -> AuditError {
        let captured = self.output.lock();
        let mut details = Vec::new();
        if let Some(line) = &captured.stdout_noise {
            details.push(format!("stdout | {line}"));
        }
        for line in &captured.stderr_tail {
            details.push(format!("stderr | {line}"));
        }
        AuditError { reason, details }
    }

    /// Tries one handshake. It is an error only if the server's command cannot be started at all.
    async fn open(&mut self, mode: ClientLifecycleMode) -> Result<Handshake, AuditError> {
        let identity = Implementation::new("toolfix-audit", env!("CARGO_PKG_VERSION"));
        let config = ClientConfig::new(ClientCapabilities::default(), identity)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let opened = match &self.target {
            Target::Http(endpoint) => {
                let opening = serve_client_with_lifecycle(config, endpoint.transport(), mode);
                timeout(self.timeout, opening).await
            }
            Target::Stdio(launch) => {
                let (process, streams) = Process::start(launch, &self.output).map_err(|error| {
                    format!("cannot start `{}`: {error}", launch.program.display())
                })?;
                self.process = Some(process);
                let opening = serve_client_with_lifecycle(config, streams, mode);
                timeout(self.timeout, opening).await
            }
        };
        Ok(match opened {
            Ok(Ok(client)) => Ok(client),
            Ok(Err(ClientInitializeError::JsonRpcError(error))) => {
                Err(ConnectionError::Refused(error.message.into_owned()))
            }
            Ok(Err(ClientInitializeError::TransportError { error, .. })) => {
                Err(ConnectionError::Other(root_cause(&error)))
            }
            Ok(Err(error)) => Err(ConnectionError::Other(error.to_string())),
            Err(_) => Err(ConnectionError::TimedOut),
        })
    }

    /// Closes the connection, and says what went wrong. The server's exit status often says more
    /// than the error.
    async fn close_and_explain(&mut self, error: ConnectionError) -> String {
        let exit_status = self.close().await;
        match error {
            ConnectionError::TimedOut => {
                format!(
                    "the server did not answer within {}",
                    words::duration(self.timeout)
                )
            }
            ConnectionError::Refused(why) => format!("the server refused the handshake: {why}"),
            ConnectionError::Other(why) => match exit_status {
                Some(status) if !status.success() => format!("the server died ({status})"),
                Some(_) => format!("the server exited ({why})"),
                None => why,
            },
        }
    }

    /// There is a status only if we started the server and it exited by itself.
    pub(crate) async fn close(&mut self) -> Option<ExitStatus> {
        if let Some(mut client) = self.client.take() {
            let _ = client.close_with_timeout(CLOSE_TIMEOUT).await;
        }
        self.process.take()?.end().await
    }
}
