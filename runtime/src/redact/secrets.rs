//! The values of a call's secret arguments, and where they are in a text.

use std::borrow::Cow;
use std::ops::Range;

use super::leaks::looks_random;
use super::unescape::{Unescaped, has_escapes};
use crate::json::Json;
use crate::text::escape_to_one_line;

pub(crate) const SECRET: &str = "[secret]";
/// A secret of many values costs a search for each. Past this, a field is hidden whole instead.
const MOST_SECRETS: usize = 256;
/// How many bytes the searches of one known text may read in all.
const MOST_BYTES_SEARCHED: usize = 64 << 20;

/// Where a match counts.
#[derive(Clone, Copy)]
enum Matching {
    /// Even glued to other text.
    Anywhere,
    /// Not within a longer number. This is for a PIN.
    WholeNumber,
    /// Not within a longer word: `on` is not in "Connection".
    WholeToken,
}

impl Matching {
    fn for_value(text: &str) -> Self {
        match text.chars().count() {
            0..4 => Self::WholeToken,
            4..6 if text.chars().all(char::is_alphabetic) => Self::WholeToken,
            4..6 if text.chars().all(char::is_numeric) => Self::WholeNumber,
            _ => Self::Anywhere,
        }
    }

    /// A key is mostly a name, such as `region`, but a map may be keyed by its secrets.
    fn for_key(text: &str) -> Self {
        if looks_random(text) || text.contains(char::is_numeric) {
            Self::for_value(text)
        } else {
            Self::WholeToken
        }
    }

    fn counts(self, text: &str, span: &Range<usize>) -> bool {
        let joins = |c: char| match self {
            Self::Anywhere => false,
            Self::WholeNumber => c.is_numeric(),
            // A script with no capitals may have no spaces either, so its letters join nothing.
            Self::WholeToken => c.is_numeric() || c.is_lowercase() || c.is_uppercase(),
        };
        let found = &text[span.clone()];
        let is_joined_before = text[..span.start].ends_with(joins) && found.starts_with(joins);
        let is_joined_after = found.ends_with(joins) && text[span.end..].starts_with(joins);
        !is_joined_before && !is_joined_after
    }
}

struct Secret {
    text: String,
    unescaped: String,
    matching: Matching,
}

impl Secret {
    fn matches<'a>(
        &'a self,
        spelling: &'a str,
        text: &'a str,
    ) -> impl Iterator<Item = Range<usize>> {
        let spans = text
            .match_indices(spelling)
            .map(|(at, found)| at..at + found.len());
        spans.filter(move |span| self.matching.counts(text, span))
    }

    /// Where it is in the text that was unescaped, with the backslashes that belong to it.
    fn escaped_matches(&self, text: &Unescaped) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        if self.unescaped.trim().is_empty() {
            return spans;
        }
        for found in self.matches(&self.unescaped, text.as_str()) {
            let mut span = text.source(found.clone());
            let widest = text.source_with_backslashes(found);
            if !self.text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
                span.start = widest.start;
            }
            if self.text.ends_with('\\') {
                span.end = widest.end;
            }
            spans.push(span);
        }
        spans
    }
}

pub(super) struct Secrets {
    spellings: Vec<Secret>,
    /// How many keys and values there were.
    count: usize,
    /// With more than this many, a text is hidden whole.
    limit: usize,
}

impl Secrets {
    pub(super) fn new<'a>(values: impl Iterator<Item = &'a Json>) -> Self {
        Self::with_limit(MOST_SECRETS, values)
    }

    /// For this text alone. The shorter it is, the more secrets can be looked for in it.
    pub(super) fn for_text<'a>(text: &str, values: impl Iterator<Item = &'a Json>) -> Self {
        let limit = MOST_BYTES_SEARCHED / text.len().max(1);
        Self::with_limit(limit.max(MOST_SECRETS), values)
    }

    fn with_limit<'a>(limit: usize, values: impl Iterator<Item = &'a Json>) -> Self {
        let mut secrets = Self {
            spellings: Vec::new(),
            count: 0,
            limit,
        };
        for value in values {
            secrets.add_value(value);
        }
        secrets
    }

    fn add_value(&mut self, value: &Json) {
        match value {
            Json::Array(items) => {
                for item in items {
                    self.add_value(item);
                }
            }
            Json::Object(fields) => {
                for (key, field) in fields {
                    self.add(key, Matching::for_key);
                    self.add_value(field);
                }
            }
            Json::String(text) => self.add(text, Matching::for_value),
            Json::Number(number) => self.add(&number.to_string(), Matching::for_value),
            Json::Null | Json::Bool(_) => {}
        }
    }

    fn add(&mut self, text: &str, matching: fn(&str) -> Matching) {
        self.count += 1;
        if self.count > self.limit {
            return;
        }
        let text = text.trim();
        let on_one_line = escape_to_one_line(text);
        let mut spellings = vec![text, on_one_line.trim()];
        spellings.dedup();
        for spelling in spellings {
            if !spelling.is_empty() {
                self.spellings.push(Secret {
                    text: spelling.to_owned(),
                    unescaped: Unescaped::new(spelling).as_str().to_owned(),
                    matching: matching(spelling),
                });
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.spellings.is_empty() && self.count <= self.limit
    }

    /// As [`hide`](Self::hide), for text that may have its markers already.
    pub(super) fn hide_again(&self, text: &str) -> String {
        let pieces: Vec<_> = text.split(SECRET).map(|piece| self.hide(piece)).collect();
        pieces.join(SECRET)
    }

    pub(super) fn hide<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.count > self.limit {
            return Cow::Borrowed(SECRET);
        }
        if self.spellings.is_empty() {
            return Cow::Borrowed(text);
        }
        // Marked first and replaced once, so that no secret is looked for in the replacement of
        // another.
        let mut hidden = vec![false; text.len()];
        for secret in &self.spellings {
            for span in secret.matches(&secret.text, text) {
                hidden[span].fill(true);
            }
        }
        if has_escapes(text) {
            let unescaped = Unescaped::new(text);
            for span in self
                .spellings
                .iter()
                .flat_map(|secret| secret.escaped_matches(&unescaped))
            {
                hidden[span].fill(true);
            }
        }
        if !hidden.contains(&true) {
            return Cow::Borrowed(text);
        }
        let mut out = String::new();
        for (at, c) in text.char_indices() {
            match (hidden[at], at > 0 && hidden[at - 1]) {
                (false, _) => out.push(c),
                (true, false) => out += SECRET,
                (true, true) => {}
            }
        }
        Cow::Owned(out)
    }
}
