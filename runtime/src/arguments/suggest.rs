//! A value to offer the caller. Models copy what they are offered, so it is only ever their own,
//! respelt.

use super::{dates, exceeds_depth, quoted, repair};
use crate::failure::Suggestion;
use crate::json::Json;
use crate::schema::format::Format;
use crate::schema::{Checker, Id, Number, Types, distinct};
use crate::text::escape_to_one_line;
use crate::text::near::{LONGEST, closest, is_symbol_in_another_case, only, same_but_for_style};

/// How deep a value may be, and still be offered inside a list.
const SMALL_LEVELS: usize = 4;
const SEPARATORS: [char; 4] = [',', ';', '\n', '|'];

/// What to send in place of a value that fails, if there is exactly one answer.
///
/// A suggestion quotes the caller, so text of more than `echo_chars` characters gets none, unless
/// what is suggested is a member that the schema declares.
pub(super) fn for_value(
    checker: &Checker,
    ids: &[Id],
    sent: &Json,
    echo_chars: usize,
) -> Option<Suggestion> {
    let allowed_types = checker.allowed_types(ids);
    // A value of an allowed type is not helped by becoming one of another.
    if allowed_types.has_any(Types::of(sent)) && !sent.is_string() {
        return None;
    }
    if sent.is_object() {
        let list = small_object_in_a_list(checker, ids, sent, echo_chars)?;
        return Some(Suggestion::Replacement(list.to_value()));
    }
    let scalar = without_list(sent);
    let may_echo = match scalar {
        Json::String(text) if has_at_most(text, echo_chars) => true,
        Json::String(text) if text.len() <= LONGEST => false,
        Json::Bool(_) | Json::Number(_) => true,
        _ => return None,
    };

    let mut members = Vec::new();
    let candidates = match sent {
        Json::Array(_) => vec![scalar.clone()],
        Json::String(text) => {
            members = checker.string_members(ids, |_| true);
            respellings(checker, ids, text, &members)
        }
        _ if allowed_types.has_any(Types::ARRAY) => vec![in_a_list(checker, ids, sent.clone())],
        _ => return None,
    };
    let mut passing = distinct(candidates);
    passing.retain(|candidate| checker.passes(ids, candidate));
    if passing.is_empty() {
        let member = closest(sent.as_str()?, members.iter().copied())?;
        return Some(Suggestion::Closest(member.to_owned()));
    }
    let replacement = only(passing.into_iter())?;
    // The caller may have meant another unit, so this is a question and no order.
    if let (Json::String(symbol), Json::String(text)) = (&replacement, sent)
        && members.contains(&symbol.as_str())
        && is_symbol_in_another_case(symbol, text)
    {
        return Some(Suggestion::Closest(symbol.to_string()));
    }
    if can_be_copied(&replacement) && (may_echo || is_member(checker, ids, &replacement)) {
        Some(Suggestion::Replacement(replacement.to_value()))
    } else {
        None
    }
}

/// A list of just this item, repaired as a call's would be: `"7"` gives `[7]` where the items are
/// integers.
fn in_a_list(checker: &Checker, ids: &[Id], item: Json) -> Json {
    repair::repaired(checker, ids, Json::Array([item].into()), SMALL_LEVELS + 1)
}

fn small_object_in_a_list(
    checker: &Checker,
    ids: &[Id],
    sent: &Json,
    echo_chars: usize,
) -> Option<Json> {
    if !checker.allowed_types(ids).has_any(Types::ARRAY) || !is_small(sent, echo_chars) {
        return None;
    }
    let list = in_a_list(checker, ids, sent.clone());
    (can_be_copied(&list) && checker.passes(ids, &list)).then_some(list)
}

/// Whether the value is short enough to be quoted whole.
pub(super) fn is_small(value: &Json, echo_chars: usize) -> bool {
    !exceeds_depth(value, SMALL_LEVELS) && has_at_most(&value.to_string(), echo_chars)
}

/// The item of a list of one, or else the value itself.
fn without_list(value: &Json) -> &Json {
    match value {
        Json::Array(items) if items.len() == 1 => &items[0],
        _ => value,
    }
}

fn has_at_most(text: &str, chars: usize) -> bool {
    // A character takes at most four bytes, so long text is refused without counting.
    text.len() <= chars.saturating_mul(4) && text.chars().count() <= chars
}

/// Text that escaping would change cannot be shown as it is, so the model could not copy it. A
/// number that may have been rounded must not be copied.
pub(super) fn can_be_copied(value: &Json) -> bool {
    match value {
        Json::String(text) => escape_to_one_line(text) == text.as_str(),
        Json::Number(number) => !Number::of(number).may_be_rounded(),
        Json::Array(items) => items.iter().all(can_be_copied),
        Json::Object(fields) => fields
            .iter()
            .all(|(key, field)| escape_to_one_line(key) == *key && can_be_copied(field)),
        _ => true,
    }
}

/// Whether the value is a boolean, a member of an `enum`, or a list of one such: nothing of the
/// caller's choosing.
fn is_member(checker: &Checker, ids: &[Id], value: &Json) -> bool {
    match value {
        Json::Bool(_) => true,
        Json::String(text) => !checker
            .string_members(ids, |member| member == text)
            .is_empty(),
        Json::Array(items) => {
            let item_ids: Vec<Id> = checker
                .with_branches(ids)
                .into_iter()
                .filter_map(|id| checker[id].list.as_ref()?.item(0))
                .collect();
            items.iter().all(|item| is_member(checker, &item_ids, item))
        }
        _ => false,
    }
}

/// Other ways to write the text that the schemas hint at. They are not yet checked.
fn respellings(checker: &Checker, ids: &[Id], sent: &str, members: &[&str]) -> Vec<Json> {
    let text = sent.trim();
    let allowed_types = checker.allowed_types(ids);
    if allowed_types.has_any(Types::STRING) && text != sent && checker.passes(ids, &text.into()) {
        return vec![text.into()];
    }

    let mut spellings: Vec<Json> = Vec::new();
    for &member in members {
        if same_but_for_style(member, text) && only_joins_words(member) && only_joins_words(text) {
            spellings.push(member.into());
        }
    }
    for id in checker.with_branches(ids) {
        let Some(rules) = &checker[id].text else {
            continue;
        };
        if rules.pattern.is_some() {
            spellings.push(text.to_uppercase().into());
            spellings.push(text.to_lowercase().into());
        }
        if let Some(format) = rules.format
            && let Some(respelt) = in_format(format, text)
        {
            spellings.push(respelt.into());
        }
    }
    if allowed_types.has_any(Types::STRING) {
        return spellings;
    }
    if allowed_types.has_any(Types::BOOLEAN)
        && let Ok(boolean) = text.to_lowercase().parse::<bool>()
    {
        spellings.push(boolean.into());
    }
    if allowed_types.has_any(Types::ARRAY) && is_one_item(text) {
        spellings.push(in_a_list(checker, ids, sent.into()));
    }
    if allowed_types.has_any(Types::ARRAY)
        && let Ok(object @ Json::Object(_)) = quoted::parse(text)
    {
        spellings.push(in_a_list(checker, ids, object));
    }
    spellings
}

/// The text with the usual slip for this format undone.
fn in_format(format: Format, text: &str) -> Option<String> {
    match format {
        Format::Date => dates::only_reading(text),
        Format::DateTime | Format::LocalDateTime => Some(text.replacen(' ', "T", 1)),
        Format::Uri => percent_encoded(text),
        Format::Duration | Format::IsoDuration => Some(text.to_uppercase()),
        Format::Uuid if text.len() == 32 && text.is_ascii() => {
            let groups = [
                &text[..8],
                &text[8..12],
                &text[12..16],
                &text[16..20],
                &text[20..],
            ];
            Some(groups.join("-"))
        }
        _ => None,
    }
}

/// Text with a separator may be several items, and text that opens with a bracket may be broken
/// JSON.
fn is_one_item(text: &str) -> bool {
    !text.is_empty() && !text.contains(SEPARATORS) && !text.starts_with(['[', '{'])
}

/// Whether this reads as several items in one string, as `"1,2"` does.
pub(super) fn is_joined_items(text: &str) -> bool {
    let text = text.trim();
    text.contains(SEPARATORS) && !text.starts_with(['[', '{'])
}

/// Whether the separators in this can be respelt. In `A-`, `-1` and `1-2` they are part of the
/// meaning.
fn only_joins_words(text: &str) -> bool {
    let mut previous = "";
    for word in text.split(['_', '-', ' ']) {
        let is_between_digits =
            previous.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
        if word.is_empty() || is_between_digits {
            return false;
        }
        previous = word;
    }
    true
}

/// Percent-encodes, after the host, the characters that browsers accept and RFC 3986 does not.
fn percent_encoded(url: &str) -> Option<String> {
    let host = url.find("://")? + "://".len();
    let (start, rest) = url.split_at(host + url[host..].find(['/', '?', '#'])?);
    let mut encoded = start.to_owned();
    for (at, byte) in rest.bytes().enumerate() {
        let is_allowed = match byte {
            b'%' => rest
                .as_bytes()
                .get(at + 1..at + 3)
                .is_some_and(|code| code.iter().all(u8::is_ascii_hexdigit)),
            b'#' => rest.find('#') == Some(at),
            _ => byte.is_ascii_graphic() && !b"[]{}<>|^`\\\"".contains(&byte),
        };
        if is_allowed {
            encoded.push(byte.into())
        } else {
            encoded += &format!("%{byte:02X}")
        }
    }
    Some(encoded)
}
