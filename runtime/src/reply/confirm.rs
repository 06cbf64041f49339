//! For clients: whether to ask the user before a call.

use serde_json::Value;

/// Whether a client believes what a server says of its own tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trust {
    /// The server's hints, such as `readOnlyHint`, are believed.
    Trusted,
    /// The server's hints are ignored, as the protocol demands.
    Untrusted,
}

/// Whether a client should ask its user before calling a tool, given its entry in `tools/list`.
///
/// It may skip asking only if the server is trusted and says that the tool is read-only, or that it
/// is neither destructive nor open-world. A missing hint has the protocol's default, which is the
/// cautious one.
///
/// ```
/// use toolfix::{Trust, needs_confirmation};
///
/// let tool = serde_json::json!({ "name": "search", "annotations": { "readOnlyHint": true } });
/// assert!(!needs_confirmation(&tool, Trust::Trusted));
/// assert!(needs_confirmation(&tool, Trust::Untrusted));
/// ```
pub fn needs_confirmation(tool: &Value, trust: Trust) -> bool {
    let hints = &tool["annotations"];
    let is_harmless = hints["readOnlyHint"] == true
        || (hints["destructiveHint"] == false && hints["openWorldHint"] == false);
    trust != Trust::Trusted || !is_harmless
}
