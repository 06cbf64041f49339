//! What a [`Failure`](super::Failure) holds. The author's words are kept apart from run-time
//! values, since only the values may hold a secret or a leak.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::spec::Template;
use super::{Kind, Then};
pub(crate) use crate::redact::Redaction;
use crate::text::words;

/// Who can get past a failure. This alone decides the channel that it is sent on.
#[derive(Clone, Debug)]
pub(crate) enum Class {
    /// The model can. It gets a result with `isError`.
    Actionable(Actionable),
    /// Only the operator can. The caller gets JSON-RPC `-32603`, and the log gets the cause.
    Fault { cause: String },
    /// Only a client that can ask its user can. This one gets JSON-RPC `-32021`.
    NeedsElicitation,
}

/// All that the model is told.
#[derive(Clone, Debug)]
pub(crate) struct Actionable {
    /// What it was filled from, unless it was made at run time.
    pub(crate) template: Option<&'static Template>,
    pub(crate) kind: Kind,
    pub(super) then: Then,
    pub(super) message: Vec<Part>,
    /// Alternatives. With none, the library gives a fix that suits the closing step.
    pub(super) fixes: Vec<Fix>,
    pub(super) param: Option<Param>,
    pub(super) retry_after: Option<Wait>,
    pub(super) details: Vec<FieldText>,
    /// The words in its run-time text that another server says are its tools.
    pub(super) relayed_links: BTreeSet<String>,
    /// The redaction of any detail that is still to be added.
    pub(super) redaction: Redaction,
    /// The author gave a fix with no words in it, and the log should say so.
    pub(crate) had_blank_fix: bool,
}

impl Actionable {
    pub(super) fn ticket(&self) -> Option<&str> {
        let mut parts = self.fixes.iter().flat_map(|fix| &fix.parts);
        parts.find_map(|part| match part {
            Part::Ticket(ticket) => Some(ticket.as_str()),
            _ => None,
        })
    }
}

/// One way past a failure.
#[derive(Clone, Debug)]
pub(super) struct Fix {
    pub(super) parts: Vec<Part>,
    /// The value of its `when`.
    pub(super) applies: bool,
    /// It is shown only if no other fix is left.
    pub(super) is_otherwise: bool,
}

impl Fix {
    pub(super) fn new(parts: Vec<Part>) -> Self {
        Self {
            parts,
            applies: true,
            is_otherwise: false,
        }
    }

    pub(super) fn links(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Link(link) => Some(link.as_ref()),
            _ => None,
        })
    }

    pub(super) fn shows_empty_value(&self) -> bool {
        self.parts
            .iter()
            .any(|part| matches!(part, Part::Field(field) if field.is_empty_value))
    }
}

/// The argument at fault.
#[derive(Clone, Debug)]
pub(super) enum Param {
    /// Written in the source. The first name that the failing tool has is the one.
    Declared(&'static [&'static str]),
    /// Made at run time, so it might hold anything.
    RunTime(String),
    /// Whichever argument the caller sent this text in. The text itself is never shown.
    Holding(String),
    /// The name of the field that will hold it. Only the catalogue has these.
    Placeholder(&'static str),
}

/// A piece of a message or a fix.
#[derive(Clone, Debug)]
pub(super) enum Part {
    /// The author's own words, which are never changed.
    Words(&'static str),
    Field(FieldText),
    /// A link to a tool: its path, or the name that it was declared with.
    Link(Cow<'static, str>),
    /// The name of the tool that was called.
    CalledTool,
    /// It looks like a credential, and is never redacted.
    Ticket(String),
}

/// Text from a run-time value, which is redacted before anyone reads it.
#[derive(Clone, Debug)]
pub struct FieldText {
    pub(crate) text: String,
    pub(crate) redaction: Redaction,
    /// It stands for `None` or an empty list.
    pub(crate) is_empty_value: bool,
    /// All the items, if it is a list. `text` has only the first few.
    pub(crate) items: Option<Arc<[String]>>,
}

impl FieldText {
    /// How many items of a list are shown.
    pub(super) const MOST_ITEMS: usize = 20;

    pub(crate) fn new(text: String, redaction: Redaction) -> Self {
        Self {
            text,
            redaction,
            is_empty_value: false,
            items: None,
        }
    }

    pub(crate) fn list(items: Vec<String>, redaction: Redaction) -> Self {
        let text = words::first_few(&items, Self::MOST_ITEMS);
        Self {
            items: Some(items.into()),
            ..Self::new(text, redaction)
        }
    }

    pub(crate) fn of(text: impl fmt::Display) -> Self {
        Self::new(text.to_string(), Redaction::SecretsAndLeaks)
    }
}

/// A failure's code.
#[derive(Clone, Debug)]
pub(super) enum Code {
    /// Written in the source. It is never redacted: `[secret]word` would give away that the secret
    /// is `pass`.
    Declared(&'static str),
    /// Made at run time, so it might hold anything.
    RunTime(String),
}

impl Code {
    pub(super) fn as_str(&self) -> &str {
        match self {
            Self::Declared(name) => name,
            Self::RunTime(name) => name,
        }
    }
}

/// How long to wait before calling again.
#[derive(Clone, Copy, Debug)]
pub(super) enum Wait {
    For(Duration),
    /// The name of the field that will hold the wait. Only the catalogue has these.
    Placeholder(&'static str),
}

impl Wait {
    /// In whole seconds, rounded up so that a model which obeys is not refused again.
    pub(super) fn in_words(self) -> String {
        match self {
            Self::For(wait) => {
                let seconds = wait.as_nanos().div_ceil(1_000_000_000).max(1);
                words::count(seconds, "second")
            }
            Self::Placeholder(field) => format!("{{{field}}}"),
        }
    }

    /// Rounded up, for the same reason.
    pub(super) fn in_milliseconds(self) -> Option<u64> {
        let Self::For(wait) = self else { return None };
        Some(u64::try_from(wait.as_nanos().div_ceil(1_000_000)).unwrap_or(u64::MAX))
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Actionable(actionable) => actionable.fmt(f),
            Self::Fault { cause } => f.write_str(cause),
            Self::NeedsElicitation => f.write_str("the client cannot ask its user"),
        }
    }
}

/// The message and the detail as they were given, for the log.
///
/// Nothing is escaped, so that a secret inside keeps a spelling that the redactor knows.
impl fmt::Display for Actionable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in &self.message {
            f.write_str(match part {
                Part::Words(words) => words,
                Part::Field(field) => &field.text,
                Part::Link(name) => name,
                Part::CalledTool => "the tool",
                Part::Ticket(_) => "a ticket",
            })?;
        }
        for detail in &self.details {
            write!(f, "; {}", detail.text)?;
        }
        Ok(())
    }
}
