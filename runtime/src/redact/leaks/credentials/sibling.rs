//! A label that is itself a value: `{"name": "DB_PASSWORD", "value": "…"}`.

use std::ops::Range;

use super::label::Label;
use super::{assignment, markup};
use crate::redact::leaks::line::{ahead, behind, next_word};

/// Leaves room for a field or two between the name and the value, such as `"type": "string"`.
const MOST_WORDS_BETWEEN: usize = 4;

pub(super) fn value(line: &str, label: &Label) -> Option<Range<usize>> {
    // The label may end a path, as in `/prod/db/password`.
    let before = behind(line, label.span.start)
        .trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "/_-.".contains(c));
    if !is_name_field(before.trim_end_matches([' ', ':', '=', '>', '"', '\'', '\\'])) {
        return None;
    }
    let within_reach = &line[..label.span.end + ahead(line, label.span.end).len()];
    let mut at = label.span.end;
    for _ in 0..=MOST_WORDS_BETWEEN {
        let word = next_word(within_reach, at)?;
        let is_closing_tag = line[..word.start].ends_with("</");
        let starts_another_record = is_name_field(&line[word.clone()]) && !is_closing_tag;
        if starts_another_record || line[at..word.start].contains('}') {
            return None;
        }
        if is_value_field(&line[word.clone()]) && !is_closing_tag {
            return after_field(line, label, word);
        }
        at = word.end;
    }
    None
}

/// Reads the field's value as if the field had the label for its name, and started a line.
fn after_field(line: &str, label: &Label, field: Range<usize>) -> Option<Range<usize>> {
    let standing_at = |span| Label { span, ..*label };
    match assignment::after(&line[field.start..], &standing_at(0..field.len())) {
        Some(span) => Some(field.start + span.start..field.start + span.end),
        None => markup::element(line, &standing_at(field)),
    }
}

pub(super) fn is_name_field(text: &str) -> bool {
    ["name", "Name", "key", "Key"]
        .iter()
        .any(|ending| text.ends_with(ending))
}

pub(super) fn is_value_field(word: &str) -> bool {
    word == "value" || word.ends_with("Value")
}
