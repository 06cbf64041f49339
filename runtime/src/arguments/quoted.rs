//! JSON that a client has put in a string.

use crate::json::Json;

/// Why a string is not taken for the JSON inside it.
pub(super) enum Unreadable {
    NotJson(serde_json::Error),
    RepeatedKey,
}

pub(super) fn parse(text: &str) -> Result<Json, Unreadable> {
    let parsed = Json::parse(text.as_bytes()).map_err(Unreadable::NotJson)?;
    if parsed.has_repeated_key {
        return Err(Unreadable::RepeatedKey);
    }
    Ok(parsed.json)
}

/// The first way in which a list or an object is written as Python or JavaScript has it, and JSON
/// does not. The answer is the rule, as a sentence.
pub(super) fn slip(text: &str) -> Option<&'static str> {
    const QUOTES: &str = "JSON needs double quotes round each string and key.";
    let text = text.trim();
    if text.starts_with('(') && text.ends_with(')') {
        return Some(
            "JSON needs square brackets round a list, and double quotes round each string.",
        );
    }
    let mut rest = text.strip_prefix(['[', '{'])?;
    while let Some(c) = rest.chars().next() {
        let is_in_word = |c: char| c.is_alphanumeric() || "_+-.".contains(c);
        let (word, after_word) = rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()));
        let after = &rest[c.len_utf8()..];
        rest = match word {
            "True" | "False" | "None" | "undefined" => {
                return Some("JSON has `true`, `false` and `null`, in lower case.");
            }
            // A text that stops in the middle of a word was cut short.
            _ if !word.is_empty() && after_word.is_empty() => return None,
            "true" | "false" | "null" => after_word,
            _ if c.is_alphabetic() || "_'‘“".contains(c) => return Some(QUOTES),
            "" if c == '"' => past_string(after)?,
            "" if c == ',' && after.trim_start().starts_with([']', '}']) => {
                return Some("JSON has no comma after the last item.");
            }
            "" => after,
            _ => after_word,
        };
    }
    None
}

/// What follows the quote that closes a string.
fn past_string(inside: &str) -> Option<&str> {
    let mut is_escaped = false;
    for (at, c) in inside.char_indices() {
        if c == '"' && !is_escaped {
            return Some(&inside[at + 1..]);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}
