//! Failures that are sent as successes.

use serde_json::Value;

use super::prose::Prose;

/// A longer text is more likely data, such as a log that opens with an error.
const LONGEST_FAILURE: usize = 1000;
const LONGEST_NOT_FOUND: usize = 160;
const OPENINGS: &[&str] = &[
    "failed to",
    "unable to",
    "could not",
    "couldn't",
    "cannot",
    "can't",
    "an error occurred",
    "an unexpected error",
    "something went wrong",
    "access denied",
    "permission denied",
    "validation error",
    "traceback most recent",
];
/// For a tool that checks something, these are answers.
const VERDICT_OPENINGS: &[&str] = &["invalid", "no such"];
const VERDICT_ENDINGS: &[&str] = &["not found", "does not exist", "doesn't exist"];
const CHECKING_TOOLS: &[&str] = &[
    "check", "validate", "verify", "exists", "is", "has", "lint", "test",
];

/// Whether the text of a success says that the call failed. "No books found" does not: it is an
/// empty result.
pub(super) fn reads_as_failure(tool: &str, arguments: &Value, text: &str) -> bool {
    let text = text.trim();
    if let Ok(json @ Value::Object(_)) = serde_json::from_str(text) {
        // For a tool that checks something, `{"ok": false}` is an answer.
        return Prose::new(tool).first_of(CHECKING_TOOLS).is_none() && is_failure_object(&json);
    }
    if text.len() > LONGEST_FAILURE || text.starts_with('[') {
        return false;
    }
    let prose = Prose::new(text);
    // A tool may echo its input, or be asked for a sample of an error.
    let sent = Prose::new(&arguments.to_string());
    let opens_with = |phrase: &&str| prose.starts_with(phrase) && !sent.has(phrase);
    if OPENINGS.iter().any(opens_with) || (opens_with(&"error") && has_error_heading(text)) {
        return true;
    }
    let ends_with = |phrase: &&str| prose.ends_with(phrase) && !sent.has(phrase);
    text.len() <= LONGEST_NOT_FOUND
        && Prose::new(tool).first_of(CHECKING_TOOLS).is_none()
        && (VERDICT_OPENINGS.iter().any(opens_with) || VERDICT_ENDINGS.iter().any(ends_with))
}

/// "Error: …", "Error 404" or "Error fetching …", and not "Error rate: 2%".
fn has_error_heading(text: &str) -> bool {
    let lowered = text.to_lowercase();
    let after = lowered
        .split_once("error")
        .map_or("", |(_, after)| after.trim_start());
    let next_word = after
        .split(|c: char| !c.is_alphabetic())
        .next()
        .unwrap_or_default();
    matches!(next_word, "" | "in" | "while" | "during" | "occurred") || next_word.ends_with("ing")
}

/// A `status` alone is not enough, since it may be that of a job which the tool was asked about.
fn is_failure_object(json: &Value) -> bool {
    let has_error = match &json["error"] {
        Value::String(message) => !message.is_empty(),
        Value::Object(error) => !error.is_empty(),
        other => *other == true,
    };
    let is_little_else = json
        .as_object()
        .is_some_and(|fields| fields.len() <= 3 && !fields.contains_key("id"));
    json["success"] == false
        || json["ok"] == false
        || json["isError"] == true
        || (is_little_else && (has_error || json["status"] == "error"))
}
