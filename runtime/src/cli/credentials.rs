//! The credentials that the command hands to a server, which may repeat them in a refusal or on its stderr.

use serde_json::Value;

use super::session::Target;
use crate::audit::remote::AuditError;
use crate::redact::Redactor;

/// A variable or a header whose name has one of these holds a credential.
const NAME_PARTS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASS", "AUTH", "COOKIE"];
/// A shorter value is more likely a switch, and would be found in any report.
const SHORTEST: usize = 8;

pub(super) struct Credentials(Vec<Value>);

impl Credentials {
    pub(super) fn of(target: &Target) -> Self {
        let given = match target {
            Target::Stdio(launch) => {
                let variables = launch.variables.iter();
                variables
                    .map(|it| (it.name.as_str(), it.value.as_str()))
                    .collect()
            }
            Target::Http(endpoint) => endpoint.headers(),
        };
        let mut values = Vec::new();
        for (name, value) in given {
            let name = name.to_uppercase();
            if NAME_PARTS.iter().any(|part| name.contains(part)) {
                // In `Bearer abc`, the server may repeat the last word alone.
                let last_word = value.split_whitespace().next_back().unwrap_or_default();
                values.extend([value, last_word]);
            }
        }
        values.retain(|value| value.len() >= SHORTEST);
        values.dedup();
        Self(values.into_iter().map(Value::from).collect())
    }

    /// A report escapes the server's text for JSON or Markdown, and a redactor sees through that.
    pub(super) fn hide(&self, text: &str) -> String {
        let redactor = Redactor::new(&Value::Null, self.0.iter());
        redactor.without_secrets(text).into_owned()
    }

    pub(super) fn hide_in_error(&self, error: AuditError) -> AuditError {
        AuditError {
            reason: self.hide(&error.reason),
            details: error.details.iter().map(|line| self.hide(line)).collect(),
        }
    }
}
