//! What the audit needs of a transport.

use serde_json::Value;

/// The way to the server under audit.
pub(crate) trait Connection {
    /// Does nothing if the connection is open, and opens it again if the last request broke it.
    async fn connect(&mut self) -> Result<(), AuditError>;

    /// The JSON-RPC response, or why there is none. It is untyped both ways, since either side may break the protocol.
    async fn request(&mut self, method: &str, params: Value) -> Result<Value, String>;

    async fn close(&mut self);

    /// The first line on the server's stdout that was not a protocol message.
    fn stdout_noise(&self) -> Option<String>;

    /// An error that quotes what the server has printed.
    fn error_with_output(&self, reason: String) -> AuditError;
}

/// Why the audit could not run. Escape both parts before printing.
pub(crate) struct AuditError {
    pub(crate) reason: String,
    /// Lines that may explain it: what the server printed, or an example's problems.
    pub(crate) details: Vec<String>,
}

impl From<String> for AuditError {
    fn from(reason: String) -> Self {
        Self {
            reason,
            details: Vec::new(),
        }
    }
}
