//! Who called what, and what came of it.

use std::fmt;
use std::sync::Arc;

use chrono::Utc;
use serde_json::json;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::Mutex;
use toolfix::{Finished, Reply};

/// Writes a line of JSON for each call that ends. It is cheap to clone.
#[derive(Clone)]
pub struct AuditLog(Arc<Mutex<dyn AsyncWrite + Send + Unpin>>);

impl AuditLog {
    pub fn new(destination: impl AsyncWrite + Send + Unpin + 'static) -> Self {
        Self(Arc::new(Mutex::new(destination)))
    }

    /// The `after` hook. The answer waits for it, so the line is written by the time that the
    /// caller has one.
    pub(crate) async fn record(self, call: Finished) {
        let entry = json!({
            "time": Utc::now(),
            "caller": call.caller().id(),
            "tool": call.tool(),
            "arguments": call.arguments(),
            "outcome": outcome(call.reply()),
            "seconds": call.elapsed().as_secs_f64(),
        });
        if let Err(error) = self.write(&format!("{entry}\n")).await {
            tracing::error!(%error, %entry, "cannot write to the audit log");
        }
    }

    async fn write(&self, line: &str) -> std::io::Result<()> {
        let mut destination = self.0.lock().await;
        destination.write_all(line.as_bytes()).await?;
        destination.flush().await
    }
}

fn outcome(reply: Option<&Reply>) -> &str {
    match reply {
        None => "cancelled",
        Some(Reply::Success(_)) => "success",
        Some(Reply::Failure(report)) => report.code().unwrap_or("failure"),
        Some(Reply::InputRequired(_)) => "question",
        Some(Reply::ProtocolError(error)) if error.incident().is_some() => "server_fault",
        Some(Reply::ProtocolError(_)) => "refused",
        Some(_) => "other",
    }
}

impl fmt::Debug for AuditLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AuditLog").finish_non_exhaustive()
    }
}
