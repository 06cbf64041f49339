//! Whether what looks like a leak is the caller's own text.
//!
//! The arguments may be far longer than any failure, so the rules for leaks read them only round
//! the places that have the text in question.

use std::collections::HashSet;

use super::leaks::{self, Sort};
use crate::json::Json;

/// How much of a line is read on either side of such a place.
const CONTEXT_BYTES: usize = 1 << 10;
/// How many bytes the rules may read for one call. What is not found by then is taken out.
const MOST_WORK: usize = 64 << 10;
/// A plain search gets through at least this many bytes while the rules read one.
const SEARCH_SPEED: usize = 1024;

#[derive(Default)]
pub(super) struct Sent {
    found: HashSet<String>,
    absent: HashSet<String>,
    /// In bytes of plain search.
    work: usize,
}

impl Sent {
    /// Whether the arguments have this as a whole line, or as a part that looks like a leak.
    pub(super) fn has(&mut self, arguments: &Json, span: &str) -> bool {
        if !self.found.contains(span) && self.absent.insert(span.to_owned()) {
            self.search(arguments, span);
        }
        self.found.contains(span)
    }

    fn is_done(&self, span: &str) -> bool {
        self.work >= MOST_WORK * SEARCH_SPEED || self.found.contains(span)
    }

    fn search(&mut self, value: &Json, span: &str) {
        match value {
            Json::Array(items) => {
                for item in items {
                    if self.is_done(span) {
                        return;
                    }
                    self.search(item, span);
                }
            }
            Json::Object(fields) => {
                for (key, field) in fields {
                    if self.is_done(span) {
                        return;
                    }
                    self.search_text(key, span);
                    self.search(field, span);
                }
            }
            Json::String(text) => self.search_text(text, span),
            Json::Number(number) => self.search_text(&number.to_string(), span),
            Json::Null | Json::Bool(_) => {}
        }
    }

    fn search_text(&mut self, text: &str, span: &str) {
        // A short text costs more than its bytes.
        self.work += text.len().max(64);
        for (at, _) in text.match_indices(span) {
            if self.is_done(span) {
                return;
            }
            let line = line_around(text, at, at + span.len());
            self.work += line.len() * SEARCH_SPEED;
            self.found.insert(line.trim().to_owned());
            for leak in leaks::leaks(line, Sort::ALL) {
                self.found.insert(line[leak.span].to_owned());
            }
        }
    }
}

/// The line that has this range, or as much of it as is near.
fn line_around(text: &str, start: usize, end: usize) -> &str {
    let from = leaks::boundary(text, start.saturating_sub(CONTEXT_BYTES));
    let to = leaks::boundary(text, end + CONTEXT_BYTES);
    let from = text[from..start]
        .rfind('\n')
        .map_or(from, |at| from + at + 1);
    let to = text[end..to].find(['\r', '\n']).map_or(to, |at| end + at);
    &text[from..to]
}
