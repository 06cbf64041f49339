//! The credentials that the command hands to a server, which may repeat them in a refusal or on its
//! stderr.

use std::borrow::Cow;

use crate::audit::AuditError;
use crate::audit::remote::Target;
use crate::json::{Json, NULL};
use crate::redact::{Redactor, SECRET};

/// A variable or a header whose name has one of these holds a credential.
const NAME_PARTS: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASS", "AUTH", "COOKIE"];
/// A shorter value is more likely a switch, and would be found in any report.
const SHORTEST: usize = 8;

pub(super) struct Credentials {
    values: Vec<Json>,
    /// The first few characters of each.
    openings: Vec<Json>,
}

impl Credentials {
    pub(super) fn of(target: &Target) -> Self {
        Self::with_key(target, None)
    }

    /// Those of the server, and a model's key.
    pub(super) fn with_key(target: &Target, key: Option<&str>) -> Self {
        let given = match target {
            Target::Stdio(launch) => {
                let variables = launch.variables.iter();
                variables
                    .map(|it| (it.name.as_str(), it.value.as_str()))
                    .collect()
            }
            Target::Http(endpoint) => endpoint.headers(),
        };
        let mut values = Vec::from_iter(key);
        for (name, value) in given {
            let name = name.to_uppercase();
            if NAME_PARTS.iter().any(|part| name.contains(part)) {
                // In `Bearer abc`, the server may repeat the last word alone.
                let last_word = value.split_whitespace().next_back().unwrap_or_default();
                values.extend([value, last_word]);
                // A report puts a margin before each line of a key that has several.
                values.extend(value.lines().map(str::trim));
            }
        }
        values.retain(|value| value.len() >= SHORTEST);
        values.sort_unstable();
        values.dedup();
        let opening = |value: &&str| value.chars().take(SHORTEST).collect::<String>().into();
        Self {
            openings: values.iter().map(opening).collect(),
            values: values.into_iter().map(Json::from).collect(),
        }
    }

    /// A report escapes the server's text for JSON or Markdown, and a redactor sees through that.
    pub(super) fn hide(&self, text: &str) -> String {
        let redactor = Redactor::new(&NULL, self.values.iter());
        let text = self.hide_in_cut_lines(text);
        redactor.without_secrets(&text).into_owned()
    }

    /// A long line ends in `…`, perhaps in the middle of a credential, which then matches nothing.
    /// So such a line is hidden from where a credential opens.
    fn hide_in_cut_lines(&self, text: &str) -> String {
        let redactor = Redactor::new(&NULL, self.openings.iter());
        let mut shown = String::new();
        for piece in text.split_inclusive(['\n', '…']) {
            if piece.ends_with('…')
                && let Cow::Owned(marked) = redactor.without_secrets(piece)
                && let Some((before, _)) = marked.split_once(SECRET)
            {
                shown += &format!("{before}{SECRET}…");
            } else {
                shown += piece;
            }
        }
        shown
    }

    pub(super) fn hide_in_error(&self, error: AuditError) -> AuditError {
        AuditError {
            reason: self.hide(&error.reason),
            details: error.details.iter().map(|line| self.hide(line)).collect(),
        }
    }
}
