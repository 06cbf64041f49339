//! JSON's own escapes, which make a character visible and lose nothing.

use std::borrow::Cow;
use std::fmt::Write;

use serde_json::Value;

/// Whether the text has a character that can drive a terminal, or reverse the text after it: ESC, a
/// C1 control or a bidirectional override.
pub(crate) fn drives_the_display(text: &str) -> bool {
    // The first byte of each, which is far quicker to look for.
    memchr::memchr3(0x1B, 0xC2, 0xE2, text.as_bytes()).is_some()
        && text.contains(|c| matches!(c, '\u{1B}' | '\u{80}'..='\u{9F}' | '\u{202D}' | '\u{202E}'))
}

/// The control, bidirectional and separator characters that JSON allows in a string as they are.
pub(crate) fn wants_an_escape(c: char) -> bool {
    matches!(
        c,
        '\u{7F}'..='\u{9F}'
            | '\u{61C}'
            | '\u{200E}'
            | '\u{200F}'
            | '\u{2028}'..='\u{202E}'
            | '\u{2066}'..='\u{2069}'
    )
}

/// The value as JSON text for a reader, with every control, bidirectional and separator character
/// as an escape.
pub(crate) fn json_text(value: &Value) -> String {
    with_escapes(serde_json::to_string(value).unwrap_or_default())
}

/// As [`json_text`], for a string.
pub(crate) fn json_literal(text: &str) -> String {
    with_escapes(serde_json::to_string(text).unwrap_or_default())
}

fn with_escapes(json: String) -> String {
    let is_plain = json.is_ascii() && !json.as_bytes().contains(&0x7F);
    if is_plain || !json.contains(wants_an_escape) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if wants_an_escape(c) {
            let _ = write!(escaped, "\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// JSON text with U+2028 and U+2029 as escapes. Some clients take them for the end of a line, and
/// then wait for ever for the rest of the message.
#[cfg_attr(not(any(feature = "stdio", feature = "http")), allow(dead_code))]
pub(crate) fn escape_separators(json: &[u8]) -> Cow<'_, [u8]> {
    let mut escaped = Vec::new();
    let mut copied = 0;
    for at in memchr::memchr_iter(0xE2, json) {
        let escape = match json[at..] {
            [_, 0x80, 0xA8, ..] => br"\u2028",
            [_, 0x80, 0xA9, ..] => br"\u2029",
            _ => continue,
        };
        escaped.extend_from_slice(&json[copied..at]);
        escaped.extend_from_slice(escape);
        copied = at + '\u{2028}'.len_utf8();
    }
    if copied == 0 {
        return Cow::Borrowed(json);
    }
    escaped.extend_from_slice(&json[copied..]);
    Cow::Owned(escaped)
}
