//! What one call may show of a value: no secrets, and no internals that the caller did not send
//! itself.

mod leaks;
mod panic_hook;
mod secrets;
mod unescape;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::OnceLock;

use serde_json::Value;

pub(crate) use self::leaks::{Sort, first_leak};
pub(crate) use self::panic_hook::PanicGuard;
pub(crate) use self::secrets::SECRET;
use self::secrets::Secrets;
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
    /// The call's secret arguments alone. This is `verbatim`.
    SecretsOnly,
}

impl Redaction {
    /// A host that a fix offers is the value to send.
    pub(crate) fn in_a_fix(self) -> Self {
        match self {
            Self::SecretsAndLeaks | Self::AllButHosts => Self::AllButHosts,
            Self::SecretsOnly => Self::SecretsOnly,
        }
    }
}

/// Redacts text for one call.
pub(crate) struct Redactor<'a> {
    arguments: &'a Value,
    secrets: Secrets,
    sent: OnceLock<HashSet<String>>,
}

/// Visits every key, string and number, as text.
fn each_text(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| each_text(item, visit)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| {
            visit(key);
            each_text(field, visit);
        }),
        Value::String(text) => visit(text),
        Value::Number(number) => visit(&number.to_string()),
        Value::Null | Value::Bool(_) => {}
    }
}

impl<'a> Redactor<'a> {
    pub(crate) fn new(
        arguments: &'a Value,
        secret_values: impl Iterator<Item = &'a Value>,
    ) -> Self {
        Self {
            arguments,
            secrets: Secrets::new(secret_values),
            sent: OnceLock::new(),
        }
    }

    /// For text that belongs to no call.
    pub(crate) fn empty() -> Self {
        Self::new(&Value::Null, std::iter::empty())
    }

    pub(crate) fn has_secrets(&self) -> bool {
        !self.secrets.is_empty()
    }

    pub(crate) fn without_secrets<'t>(&self, text: &'t str) -> Cow<'t, str> {
        self.secrets.hide(text)
    }

    /// A value may repeat a secret, in any of its strings.
    pub(crate) fn json_without_secrets(&self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.without_secrets(text).into(),
            Value::Array(items) => items
                .iter()
                .map(|item| self.json_without_secrets(item))
                .collect(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, field)| (key.clone(), self.json_without_secrets(field)))
                .collect(),
            Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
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

    /// A field's value with its lines kept, each of them clean.
    pub(crate) fn lines(&self, text: &str, redaction: Redaction) -> Vec<String> {
        let text = self.without_secrets(text);
        let lines = text.split(LINE_BREAKS).map(|line| self.on_one_line(line));
        let sorts = match redaction {
            Redaction::SecretsAndLeaks => Sort::ALL,
            Redaction::AllButHosts => Sort::ALL_BUT_HOSTS,
            Redaction::SecretsOnly => return lines.collect(),
        };
        leaks::lines(lines, sorts, |span| self.sent().contains(span))
    }

    /// A field's value on one line.
    pub(crate) fn inline(&self, text: &str, redaction: Redaction, limit: usize) -> String {
        let lines = self.lines(text, redaction);
        let lines: Vec<_> = lines
            .iter()
            .map(|line| line.trim())
            .filter(|line| !line.is_empty())
            .collect();
        truncate(&lines.join(" "), limit).into_owned()
    }

    /// Text for the operator, who may see hosts and stack frames, but no secret or credential.
    pub(crate) fn for_log(&self, text: &str) -> String {
        let text = self.without_secrets(text);
        let lines = text.split(LINE_BREAKS).map(|line| self.on_one_line(line));
        let mut joined = String::new();
        for line in leaks::lines(lines, &[Sort::Credential], |_| false) {
            if !joined.is_empty() && !joined.ends_with(' ') {
                joined.push(' ');
            }
            joined += &line;
        }
        truncate(&joined, LOG_CHARS).into_owned()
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

    /// The caller's own strings, and the parts of them that look like leaks.
    fn sent(&self) -> &HashSet<String> {
        self.sent.get_or_init(|| {
            let mut sent = HashSet::new();
            each_text(self.arguments, &mut |text| {
                for line in text.lines() {
                    sent.insert(line.trim().to_owned());
                    sent.extend(
                        leaks::leaks(line, Sort::ALL)
                            .into_iter()
                            .map(|leak| line[leak.span].to_owned()),
                    );
                }
            });
            sent
        })
    }
}
