//! Where in the arguments something is.

use std::fmt::Write;

use super::place::Segment;
use crate::redact::Redactor;
use crate::text::{quoted, truncate};

/// The bound on a whole path, which deep nesting can make long.
const PATH_CHARS: usize = 300;
/// The bound on a label's steps. A recursive type has paths without end, and a caller could pick a
/// new one each time.
const LABEL_STEPS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step<'a> {
    /// A key that the schema names. The author wrote it, so it is shown whole.
    Declared(&'a str),
    /// A key of the caller's choosing. It may hold anything, so it is redacted and truncated.
    Sent(&'a str),
    Index(usize),
}

/// `rows[1].age`, `tags["a.b"]`, or nothing for the root. `echo_chars` bounds each key of the
/// caller's choosing.
pub(super) fn render(path: &[Step], redactor: &Redactor, echo_chars: usize) -> String {
    let mut text = String::with_capacity(32);
    for step in path {
        match *step {
            Step::Index(index) => {
                let _ = write!(text, "[{index}]");
            }
            Step::Declared(key) if is_plain_word(key) => push_word(&mut text, key),
            Step::Declared(key) => text.extend(["[", &quoted(key), "]"]),
            Step::Sent(key)
                if key.len() <= echo_chars
                    && is_plain_word(key)
                    && redactor.without_secrets(key) == key =>
            {
                push_word(&mut text, key);
            }
            Step::Sent(key) => text.extend(["[", &redactor.echo(key, echo_chars), "]"]),
        }
    }
    if text.len() > PATH_CHARS {
        truncate(&text, PATH_CHARS).into_owned()
    } else {
        text
    }
}

/// The path with only its declared names, for telemetry: `rows[].age`, or `tags.*` for any key of
/// the caller's choosing.
pub(super) fn label(path: &[Step]) -> String {
    let mut text = String::with_capacity(32);
    for step in path.iter().take(LABEL_STEPS) {
        match *step {
            Step::Index(_) => text.push_str("[]"),
            Step::Declared(key) => push_word(&mut text, key),
            Step::Sent(_) => push_word(&mut text, "*"),
        }
    }
    text
}

/// The path in a form that borrows nothing.
pub(super) fn segments(path: &[Step]) -> Vec<Segment> {
    let segment = |step: &Step| match *step {
        Step::Index(index) => Segment::Index(index),
        Step::Declared(key) | Step::Sent(key) => Segment::Key(key.to_owned()),
    };
    path.iter().map(segment).collect()
}

fn push_word(path: &mut String, key: &str) {
    if !path.is_empty() {
        path.push('.');
    }
    path.push_str(key);
}

/// Whether the key can follow a dot, with no quotes.
fn is_plain_word(key: &str) -> bool {
    !key.is_empty() && key.chars().all(is_word_character)
}

fn is_word_character(c: char) -> bool {
    // Unicode counts the Hangul fillers as letters, but they show nothing.
    let is_filler = matches!(c, '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}');
    (c.is_alphanumeric() && !is_filler) || matches!(c, '_' | '-' | '$' | '@')
}
