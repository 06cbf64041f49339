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
    let up_to_name = before.trim_end_matches([' ', ':', '=', '>', '"', '\'', '\\']);
    if !is_name_field(up_to_name) {
        return None;
    }
    let start = label.span.start - behind(line, label.span.start).len();
    let earlier_fields = up_to_name
        .trim_end_matches(char::is_alphanumeric)
        .trim_end();
    match opening_value(earlier_fields, label) {
        Some(span) => Some(start + span.start..start + span.end),
        None => later_value(line, label),
    }
}

/// A `value` before the `name` is known to be of the same record only if it opens that record.
fn opening_value(earlier_fields: &str, label: &Label) -> Option<Range<usize>> {
    let brace = earlier_fields.rfind('{')?;
    let word = next_word(earlier_fields, brace)?;
    if !is_value_field(&earlier_fields[word.clone()]) || earlier_fields[brace..].contains('}') {
        return None;
    }
    after_field(earlier_fields, label, word)
}

fn later_value(line: &str, label: &Label) -> Option<Range<usize>> {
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
