//! A call that keeps the tool's schema, and so reaches the tool's own code.

use serde_json::Value;

use super::disguise::reads_as_failure;
use super::response::{CallResponse, ResponseKind};
use crate::text::escape_for_terminal;

#[derive(Clone, Debug)]
pub(super) struct ValidCall {
    /// As the server listed it. Escape it before printing.
    pub(super) tool: String,
    pub(super) arguments: Value,
    pub(super) response: CallResponse,
}

impl ValidCall {
    /// On whatever channel.
    pub(super) fn has_failed(&self) -> bool {
        self.response.kind != ResponseKind::Accepted
            || reads_as_failure(&self.tool, &self.arguments, &self.response.text)
    }

    /// Such as ``` `book`, a valid call: isError ```.
    pub(super) fn heading(&self) -> String {
        escape_for_terminal(&format!(
            "`{}`, a valid call: {}",
            self.tool, self.response.kind
        ))
    }

    /// The arguments, escaped for printing.
    pub(super) fn sent(&self) -> String {
        escape_for_terminal(&self.arguments.to_string())
    }

    /// A real result is the user's data, and stays out of the report.
    pub(super) fn excerpt(&self) -> Vec<String> {
        if self.has_failed() {
            self.response.excerpt()
        } else {
            Vec::new()
        }
    }
}
