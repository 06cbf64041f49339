//! A credential whose label is on an earlier line, as in YAML, XML and pretty JSON.
//!
//! This has no rules of its own about what a credential is. It writes the label and the line side
//! by side, and asks those for one line.

use std::ops::Range;

use super::label::Label;
use super::{find, sibling};
use crate::redact::leaks::line::{ahead, behind, next_word, words_before};

const ESCAPED_BREAK: &str = "\\n";
/// How many lines after a `name` its `value` may come.
const LINES_TO_VALUE: usize = 3;
/// What YAML puts after a label whose value is the indented lines below.
const BLOCK_SIGNS: [&str; 6] = [": |", ": |-", ": |+", ": >", ": >-", ": >+"];

/// What the lines so far mean for the next one.
#[derive(Default)]
pub(crate) struct Carry {
    /// The end of the last line, or of the lines since a `name`.
    before: String,
    /// How many more lines may hold the `value` of that `name`.
    lines_left: usize,
    /// The indent of the label, while its block lasts.
    block_indent: Option<usize>,
}

impl Carry {
    /// The credentials in this line whose labels are on earlier ones. `next` is the line after it.
    ///
    /// `Debug` output and JSON write a line break as `\n`, so a line may hold several.
    pub(crate) fn read(&mut self, line: &str, next: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut start = 0;
        let mut pieces = line.split(ESCAPED_BREAK).peekable();
        while let Some(piece) = pieces.next() {
            let text = piece.trim_end_matches('\\').trim_end_matches("\\r");
            if let Some(span) = self.read_one(text, pieces.peek().unwrap_or(&next)) {
                found.push(start + span.start..start + span.end);
            }
            start += piece.len() + ESCAPED_BREAK.len();
        }
        found
    }

    /// Takes note of a line that will not be shown, and looks for no credential in it.
    pub(crate) fn pass(&mut self, line: &str) {
        for piece in line.split(ESCAPED_BREAK) {
            let piece = piece.trim_end_matches('\\').trim_end_matches("\\r");
            let indent = piece.len() - piece.trim_start().len();
            if !piece.trim().is_empty() && !self.is_in_block(indent) {
                self.block_indent = None;
                self.remember(piece.trim(), indent);
            }
        }
    }

    fn is_in_block(&self, indent: usize) -> bool {
        self.block_indent.is_some_and(|outer| indent > outer)
    }

    fn read_one(&mut self, line: &str, next: &str) -> Option<Range<usize>> {
        let indent = line.len() - line.trim_start().len();
        let text = line.trim();
        if text.is_empty() {
            return None;
        }
        if self.is_in_block(indent) {
            // Every word of a block is part of the value, as it would be in quotes.
            let is_credential = self.find_after(" \"", ahead(text, 0), "\"").is_some();
            return is_credential.then_some(indent..indent + text.len());
        }
        let found = if self.block_indent.take().is_none() {
            self.in_line(text, next.trim_start())
        } else {
            None
        };
        self.remember(text, indent);
        found.map(|span| indent + span.start..indent + span.end)
    }

    fn in_line(&self, text: &str, next: &str) -> Option<Range<usize>> {
        // A `value` that opens its record has its `name` still to come.
        if let Some(at) = self.record_start(text)
            && starts_with_value_field(&text[at..])
        {
            let span = self.find_after("} {", &text[at..], &format!(" {}", ahead(next, 0)))?;
            return Some(at + span.start..at + span.end);
        }
        if self.lines_left > 0 && starts_with_value_field(text) {
            return self.find_after(" ", text, "");
        }
        if self.before.ends_with('>') && next.starts_with("</") {
            return self.find_after("", text, "</");
        }
        if !self.before.ends_with([':', '=', '(', '[']) {
            return None;
        }
        let item = text.strip_prefix("- ").unwrap_or(text);
        let span = self.find_after(" ", item, "")?;
        // In `minLength: 12` and `count = 1`, the first word is no value.
        let rest = item[span.end..].trim_start_matches(['"', '\'', ' ']);
        if rest.starts_with([':', '=']) {
            return None;
        }
        let dash = text.len() - item.len();
        Some(dash + span.start..dash + span.end)
    }

    /// Where the first field of a record is, if this line has it. YAML may start inside a string.
    fn record_start(&self, text: &str) -> Option<usize> {
        if text.starts_with("- ") || self.before.ends_with('{') {
            return Some(0);
        }
        text.find("\"- ").map(|quote| quote + 1)
    }

    /// The first credential in `text`, when it is written after what came before it.
    fn find_after(&self, joint: &str, text: &str, closer: &str) -> Option<Range<usize>> {
        let start = self.before.len() + joint.len();
        let joined = [&self.before, joint, text, closer].concat();
        let within_text = find(&joined).into_iter().filter(|span| span.start >= start);
        let span = within_text.min_by_key(|span| span.start)?;
        let span = span.start - start..text.len().min(span.end - start);
        (!span.is_empty()).then_some(span)
    }

    fn remember(&mut self, text: &str, indent: usize) {
        let mut end = behind(text, text.len());
        // A string that is still open holds the text, as in `Error("password:\n…`.
        if end.matches('"').count() % 2 == 1
            && let Some((_, inside)) = end.split_once('"')
        {
            end = inside;
        }
        if let Some(sign) = BLOCK_SIGNS.iter().find(|sign| end.ends_with(**sign))
            && let Some(key) = words_before(end, end.len()).find(|word| *word != "-")
            // Any other block may be a file, whose own lines have labels.
            && (sibling::is_value_field(key) || Label::read(key, 0..key.len()).is_some())
        {
            end = &end[..end.len() - sign.len() + ":".len()];
            let dash = if text.starts_with("- ") {
                "- ".len()
            } else {
                0
            };
            self.block_indent = Some(indent + dash);
        }
        if has_name_field(end) {
            self.lines_left = LINES_TO_VALUE;
        } else {
            self.lines_left = self.lines_left.saturating_sub(1);
        }
        if self.lines_left == 0 || self.lines_left == LINES_TO_VALUE {
            self.before.clear();
        } else {
            self.before.push(' ');
        }
        self.before += end;
    }
}

fn starts_with_value_field(text: &str) -> bool {
    next_word(text, 0).is_some_and(|word| sibling::is_value_field(&text[word]))
}

fn has_name_field(text: &str) -> bool {
    let mut at = 0;
    while let Some(word) = next_word(text, at) {
        at = word.end;
        if sibling::is_name_field(&text[word]) {
            return true;
        }
    }
    false
}
