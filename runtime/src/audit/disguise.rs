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
    "rate limit exceeded",
    "rate limited",
    "too many requests",
    "authentication required",
    "authentication failed",
    "not authenticated",
    "not logged in",
    "unauthorized",
    "request failed",
];
/// For a tool that checks something, these are answers.
const VERDICT_OPENINGS: &[&str] = &["invalid", "no such"];
const VERDICT_ENDINGS: &[&str] = &["not found", "does not exist", "doesn't exist"];
/// With none of these beside it, `"valid": false` is a verdict.
const REASONS: &[&str] = &["error", "errors", "message", "reason", "issues", "details"];
const CHECKING_TOOLS: &[&str] = &[
    "check", "validate", "verify", "exists", "is", "has", "lint", "test",
];

/// Whether the text of a success says that the call failed. "No books found" does not: it is an
/// empty result.
pub(super) fn reads_as_failure(tool: &str, arguments: &Value, text: &str) -> bool {
    let text = text.trim();
    // One tool may do several things: `{"action": "validate"}`.
    let mut choices = arguments
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(_, it)| it.as_str());
    let is_a_check = Prose::new(tool).first_of(CHECKING_TOOLS).is_some()
        || choices.any(|choice| CHECKING_TOOLS.contains(&choice) && choice != "test");
    if let Ok(json @ Value::Object(_)) = serde_json::from_str(text) {
        // For a tool that checks something, `{"valid": false}` is an answer, unless it had nothing
        // to check.
        return is_failure_object(&json) && (!is_a_check || could_not_check(&json));
    }
    let is_list = text.starts_with('[') && !text.to_lowercase().starts_with("[error]");
    if text.len() > LONGEST_FAILURE || is_list || opens_with_field(text) {
        return false;
    }
    let prose = Prose::new(text);
    // A tool may echo its input, or be asked for a sample of an error.
    let sent = Prose::new(&arguments.to_string());
    let opens_with = |phrase: &&str| prose.starts_with(phrase) && !sent.has(phrase);
    if OPENINGS.iter().any(opens_with)
        || (is_bare_exception(text) && !sent.has(text))
        || (opens_with(&"error") && has_error_heading(text))
        || (!is_a_check && !sent.has(first_clause(text)) && has_named_error_heading(text))
    {
        return true;
    }
    if is_a_check || first_clause(text).len() > LONGEST_NOT_FOUND {
        return false;
    }
    // What comes after may be a path or a step: "Image file not found: /a/b.png".
    let clause = Prose::new(first_clause(text));
    // A list or a tally may end so too: "Deleted 3; 1 not found".
    let is_one_remark = text.len() <= LONGEST_NOT_FOUND && !text.contains(['\n', ';']);
    let says = |phrase: &&str| {
        (clause.ends_with(phrase) || (is_one_remark && prose.ends_with(phrase)))
            && !sent.has(phrase)
    };
    VERDICT_OPENINGS.iter().any(opens_with) || VERDICT_ENDINGS.iter().any(says)
}

/// As a report or a settings file does: "Tests failed: none", or "on_error: retry".
fn opens_with_field(text: &str) -> bool {
    let line = text.lines().next().unwrap_or_default().to_lowercase();
    line.split_once(": ").is_some_and(|(name, value)| {
        // "Error: None" is an exception with no message.
        let is_flag = name != "error" && matches!(value.trim(), "none" | "no" | "false");
        is_flag || Prose::new(name).ends_with("on error")
    })
}

/// What Python's `str(error)` gives for a bug: "'NoneType' object has no attribute 'id'".
fn is_bare_exception(text: &str) -> bool {
    let class = text.strip_prefix('\'').and_then(|it| it.split_once('\''));
    class.is_some_and(|(_, rest)| {
        !rest.contains('\n')
            && (rest.starts_with(" object has no attribute") || rest.starts_with(" object is not"))
    })
}

fn first_clause(text: &str) -> &str {
    let ends = [": ", ". ", "; ", " at ", " (", "\n"]
        .into_iter()
        .filter_map(|end| text.find(end));
    &text[..ends.min().unwrap_or(text.len())]
}

fn could_not_check(json: &Value) -> bool {
    let why = Prose::new(&format!("{} {}", json["error"], json["message"]));
    why.first_of(&[
        "file not found",
        "no such file",
        "enoent",
        "does not exist",
        "failed to",
        "permission denied",
    ])
    .is_some()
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

/// "Database error: …", "ValueError: …" or "Export failed: …", and not "Standard error: 0.3".
fn has_named_error_heading(text: &str) -> bool {
    let Some((heading, rest)) = text.split_once(": ") else {
        return false;
    };
    let prose = Prose::new(heading);
    heading.split_whitespace().count() <= 2
        && ["error", "exception", "failed"]
            .iter()
            .any(|word| prose.ends_with(word))
        && !prose.starts_with("last")
        && !rest.starts_with(|c: char| c.is_ascii_digit() || "-±".contains(c))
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
        || (json["valid"] == false && REASONS.iter().any(|key| !json[key].is_null()))
        || json["isError"] == true
        || (is_little_else && (has_error || json["status"] == "error"))
}
