//! Where a value starts and ends, inside whatever quotes and wrappers it has.

use std::ops::Range;

use super::placeholder::is_placeholder;
use super::prose::is_complaint;
use crate::redact::leaks::line::{Vocabulary, ahead, is_word_byte, run_end};
use crate::redact::leaks::randomness::looks_random;

/// What `Debug` output and constructors put round a value, as in `Some("…")`.
static WRAPPERS: Vocabulary = Vocabulary::new(
    "some ok string secret secretstring secretstr securestring sensitive headervalue optional \
     password token apikey",
);

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    /// At this quote or bracket.
    Closer(u8),
    /// At `\"`, which closes a string inside another string.
    EscapedQuote(u8),
    /// At the next parameter of a URL.
    Query,
    /// At a space, or at the next field.
    Bare,
}

pub(super) struct Value<'a> {
    line: &'a str,
    start: usize,
    end: End,
    /// Enough of the value to judge it by.
    pub(super) text: &'a str,
}

impl<'a> Value<'a> {
    /// The value that is written at `at`.
    pub(super) fn read(line: &'a str, at: usize) -> Self {
        let written = ahead(line, at);
        let inside = unwrapped(written);
        let unescaped = inside.trim_start_matches('\\');
        let (rest, end) = match unescaped.as_bytes().first() {
            Some(&quote @ (b'"' | b'\'')) if unescaped.len() < inside.len() => {
                (&unescaped[1..], End::EscapedQuote(quote))
            }
            Some(&quote @ (b'"' | b'\'' | b'`')) => (&unescaped[1..], End::Closer(quote)),
            _ => (written, End::Bare),
        };
        Self::new(line, at + written.len() - rest.len(), end)
    }

    pub(super) fn in_query(line: &'a str, start: usize) -> Self {
        Self::new(line, start, End::Query)
    }

    pub(super) fn up_to(line: &'a str, start: usize, closer: u8) -> Self {
        Self::new(line, start, End::Closer(closer))
    }

    fn new(line: &'a str, start: usize, end: End) -> Self {
        let text = cut(ahead(line, start), end);
        Self {
            line,
            start,
            end,
            text,
        }
    }

    pub(super) fn start(&self) -> usize {
        self.start
    }

    pub(super) fn is_quoted(&self) -> bool {
        matches!(self.end, End::Closer(_) | End::EscapedQuote(_))
    }

    /// What follows the value.
    pub(super) fn after(&self) -> &'a str {
        ahead(self.line, self.start + self.text.len())
    }

    /// Whether it is empty, a placeholder or a complaint, which are credentials in no place.
    pub(super) fn is_harmless(&self) -> bool {
        !self.text.contains(char::is_alphanumeric)
            || is_placeholder(self.text)
            || is_complaint(self.text)
    }

    /// Whether its look alone makes it a credential. A path, a URL or a call does not, whatever id
    /// is in it.
    pub(super) fn is_opaque(&self) -> bool {
        let head = self
            .text
            .split(['/', ':', '(', '['])
            .next()
            .unwrap_or_default();
        let is_path = head.len() < self.text.len()
            && head.len() >= 4
            && head.bytes().all(|byte| byte.is_ascii_lowercase())
            && !looks_random(head);
        !is_path && !self.text.contains(' ') && looks_random(self.text) && !self.is_harmless()
    }

    /// All of the value. This reads without bound, so it is only for a value that is taken out.
    pub(super) fn span(&self) -> Range<usize> {
        let whole = cut(&self.line[self.start..], self.end);
        self.start..self.start + whole.len().max(self.text.len())
    }
}

/// Skips what may stand before an opening quote:
/// `[`, `Some(`, `String::from(`, or the `b` of `b'…'`.
fn unwrapped(mut text: &str) -> &str {
    loop {
        let name = &text[..run_end(text, 0, |byte| byte.is_ascii_alphabetic())];
        let rest = &text[name.len()..];
        let rest = rest
            .strip_prefix("::new")
            .or(rest.strip_prefix("::from"))
            .unwrap_or(rest);
        if (name.is_empty() && rest.starts_with('['))
            || (WRAPPERS.has(name) && rest.starts_with('('))
        {
            text = rest[1..].trim_start();
        } else if ["b", "r", "u", "f", "N", "E"].contains(&name) {
            return rest;
        } else {
            return text;
        }
    }
}

/// The value at the start of `text`.
fn cut(text: &str, end: End) -> &str {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        let is_end = match end {
            End::Closer(closer) | End::EscapedQuote(closer) => bytes[at] == closer,
            End::Query => b" &#\"'<>".contains(&bytes[at]),
            End::Bare => ends_bare_value(text, at),
        };
        if is_end {
            break;
        }
        let is_escape = bytes[at] == b'\\' && matches!(end, End::Closer(b'"' | b'\''));
        at += if is_escape { 2 } else { 1 };
    }
    let value = &text[..at.min(text.len())];
    match end {
        End::Closer(_) => value,
        End::EscapedQuote(_) => value.trim_end_matches('\\'),
        End::Query | End::Bare => value.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '\\']),
    }
}

/// A password may hold any punctuation, so `;` ends `a;User=b` and does not end `a;b`.
fn ends_bare_value(text: &str, at: usize) -> bool {
    match text.as_bytes()[at] {
        b' ' => true,
        b'"' | b'\'' | b'`' => !text[at + 1..].starts_with(char::is_alphanumeric),
        // An escaped line break, before an indent or in place of the value.
        b'\\' => {
            let rest = &text[at + 1..];
            rest.starts_with("n ") || rest.starts_with("r\\n") || (at == 0 && rest.starts_with('n'))
        }
        b'<' => text[at + 1..].starts_with('/'),
        b';' | b',' | b'&' if at > 0 => {
            let rest = &text[at + 1..];
            let (name, after) = rest.split_at(run_end(rest, 0, is_word_byte));
            // A name in a connection string may be two words, as `User Id` is.
            let is_field = after.starts_with(['=', ':'])
                || (after.starts_with(' ') && name.bytes().all(|byte| byte.is_ascii_alphabetic()));
            name.len() > 1 && is_field && !looks_random(name)
        }
        _ => false,
    }
}
