//! What one call may show of a value: no secrets, and no internals that the caller did not send
//! itself.

mod leaks;
mod panic_hook;
mod secrets;
mod sent;
mod unescape;

use std::borrow::Cow;
use std::sync::{Mutex, OnceLock};

pub(crate) use self::leaks::{Line, Sort, first_leak};
pub(crate) use self::panic_hook::PanicGuard;
pub(crate) use self::secrets::SECRET;
use self::secrets::Secrets;
use self::sent::Sent;
use crate::json::{Fields, Json, NULL};
use crate::mutex::lock;
use crate::text::{escape_to_one_line, quoted, truncate};

/// Enough for an error chain or a short backtrace.
const LOG_CHARS: usize = 8000;
const LINE_BREAKS: [char; 3] = ['\n', '\u{2028}', '\u{2029}'];

/// What is taken out of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redaction {
    /// The call's secret arguments, and whatever looks like a credential, a private host or a stack
    /// frame.
    SecretsAndLeaks,
    /// The same, but hosts stay.
    AllButHosts,
    /// The same, but hosts and stack frames stay.
    SecretsAndCredentials,
    /// The call's secret arguments alone. This is `verbatim`.
    SecretsOnly,
}

impl Redaction {
    /// A host that a fix offers is the value to send.
    pub(crate) fn in_a_fix(self) -> Self {
        match self {
            Self::SecretsAndLeaks | Self::AllButHosts => Self::AllButHosts,
            Self::SecretsAndCredentials | Self::SecretsOnly => self,
        }
    }
}

/// Redacts text for one call.
pub(crate) struct Redactor<'a> {
    arguments: &'a Json,
    secrets: Secrets,
    sent: OnceLock<Mutex<Sent>>,
}

/// How many bytes at each end of a text are redacted, if this many characters can be shown. It is
/// ample, since redaction makes text shorter.
fn kept_bytes(shown_chars: usize) -> usize {
    shown_chars.saturating_mul(4).saturating_add(4 << 10)
}

impl<'a> Redactor<'a> {
    pub(crate) fn new(arguments: &'a Json, secret_values: impl Iterator<Item = &'a Json>) -> Self {
        Self {
            arguments,
            secrets: Secrets::new(secret_values),
            sent: OnceLock::new(),
        }
    }

    /// For text that belongs to no call.
    pub(crate) fn empty() -> Self {
        Self::new(&NULL, std::iter::empty())
    }

    pub(crate) fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    pub(crate) fn without_secrets<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.secrets.hide(text)
    }

    /// A value may repeat a secret, in any of its strings.
    pub(crate) fn json_without_secrets(&self, value: &Json) -> Json {
        match value {
            Json::String(text) => Json::String(self.without_secrets(text).into()),
            Json::Array(items) => items
                .iter()
                .map(|item| self.json_without_secrets(item))
                .collect(),
            Json::Object(fields) => {
                let members = fields.iter();
                let shown =
                    members.map(|(key, field)| (key.into(), self.json_without_secrets(field)));
                Json::Object(Fields::new(shown.collect()))
            }
            Json::Null | Json::Bool(_) | Json::Number(_) => value.clone(),
        }
    }

    /// A string that the caller sent, in quotes.
    pub(crate) fn echo(&self, text: &str, limit: usize) -> String {
        let literal = quoted(&truncate(&self.without_secrets(text), limit));
        let inside = &literal[1..literal.len() - 1];
        // Escapes may have made it longer again.
        match truncate(inside, limit) {
            Cow::Borrowed(_) => literal,
            Cow::Owned(cut) => format!("\"{cut}\""),
        }
    }

    /// A field's value with its lines kept, each of them clean. If it is far longer than
    /// `shown_chars`, it loses its middle, since looking for leaks is slow. Secrets are sought in
    /// all of it, so that no cut can split one.
    pub(crate) fn lines(&self, text: &str, redaction: Redaction, shown_chars: usize) -> Vec<Line> {
        let lines = self.lines_without_secrets(text);
        let sorts = match redaction {
            Redaction::SecretsAndLeaks => Sort::ALL,
            Redaction::AllButHosts => Sort::ALL_BUT_HOSTS,
            Redaction::SecretsAndCredentials => &[Sort::Credential],
            Redaction::SecretsOnly => return lines.into_iter().map(Line::Shown).collect(),
        };
        leaks::lines(lines, kept_bytes(shown_chars), sorts, |span| {
            lock(self.sent.get_or_init(Mutex::default)).has(self.arguments, span)
        })
    }

    /// A field's value on one line, of at most `limit` characters.
    pub(crate) fn inline(&self, text: &str, redaction: Redaction, limit: usize) -> String {
        truncate(&self.joined_lines(text, redaction, limit), limit).into_owned()
    }

    /// As [`inline`](Self::inline), for text that is cut to `shown_chars` later.
    pub(crate) fn joined_lines(
        &self,
        text: &str,
        redaction: Redaction,
        shown_chars: usize,
    ) -> String {
        let mut joined = String::new();
        for line in self.lines(text, redaction, shown_chars) {
            let line = line.into_text();
            if !joined.is_empty() && !line.trim().is_empty() {
                joined.push(' ');
            }
            joined += line.trim();
        }
        joined
    }

    /// Text for the operator, who may see hosts and stack frames, but no secret or credential.
    pub(crate) fn for_log(&self, text: &str) -> String {
        let lines = self.lines_without_secrets(text);
        let mut joined = String::new();
        for line in leaks::lines(lines, kept_bytes(LOG_CHARS), &[Sort::Credential], |_| false) {
            if !joined.is_empty() && !joined.ends_with(' ') {
                joined.push(' ');
            }
            joined += &line.into_text();
        }
        truncate(&joined, LOG_CHARS).into_owned()
    }

    fn lines_without_secrets(&self, text: &str) -> Vec<String> {
        let text = self.without_secrets(text);
        let lines = text.split(LINE_BREAKS);
        lines.map(|line| self.on_one_line(line)).collect()
    }

    /// Takes text whose secrets are hidden. A colour code may have split one or stood against it,
    /// so they are looked for again once such codes are gone.
    fn on_one_line(&self, text: &str) -> String {
        let line = escape_to_one_line(text);
        if line == text {
            line.into_owned()
        } else {
            self.secrets.hide_again(&line)
        }
    }
}
