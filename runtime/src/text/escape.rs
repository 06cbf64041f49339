//! Characters that could forge a line, drive a terminal or hide from a reader.

use std::borrow::Cow;
use std::fmt::Write;

const BLACK_FLAG: char = '\u{1F3F4}';
const EMOJI_SELECTOR: char = '\u{FE0F}';
const ESCAPE: char = '\u{1B}';
const ZERO_WIDTH_JOINER: char = '\u{200D}';

/// England, Scotland and Wales: the only emoji that are spelt with tag characters.
const FLAGS: [&str; 3] = [
    "\u{1F3F4}\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}",
    "\u{1F3F4}\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
    "\u{1F3F4}\u{E0067}\u{E0062}\u{E0077}\u{E006C}\u{E0073}\u{E007F}",
];

/// Control characters, those that change the direction of text, and tag characters, which can spell
/// hidden text.
fn is_dangerous(c: char) -> bool {
    c.is_control() || is_tag(c) || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn is_tag(c: char) -> bool {
    matches!(c, '\u{E0000}'..='\u{E007F}')
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Text of several lines keeps them, and its tabs.
fn is_dangerous_in_lines(c: char) -> bool {
    is_dangerous(c) && c != '\n' && c != '\t'
}

/// The zero-width joiners and the variation selectors, which change how the character before them
/// is drawn.
fn is_modifier(c: char) -> bool {
    matches!(c, '\u{200C}' | ZERO_WIDTH_JOINER | '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}')
}

/// Whether `c` shows nothing after `previous`.
pub(super) fn is_invisible(previous: Option<char>, c: char) -> bool {
    if is_modifier(c) {
        return !can_modify(previous, c);
    }
    match c {
        // The soft hyphen, the grapheme joiner, the zero-width space and the byte order mark.
        '\u{AD}' | '\u{34F}' | '\u{200B}' | '\u{FEFF}' => true,
        // Marks of direction.
        '\u{61C}' | '\u{200E}' | '\u{200F}' => true,
        // The word joiner, invisible operators, and other controls of format and annotation.
        '\u{2060}'..='\u{206F}' | '\u{FFF9}'..='\u{FFFB}' => true,
        // The Hangul fillers.
        '\u{115F}' | '\u{1160}' | '\u{3164}' | '\u{FFA0}' => true,
        _ => is_dangerous(c),
    }
}

/// Scripts and emoji need one modifier after a character that is not ASCII. A run of them could
/// hide a message.
fn can_modify(previous: Option<char>, modifier: char) -> bool {
    match (previous, modifier) {
        // A keycap emoji starts with an ASCII character.
        (Some('0'..='9' | '#' | '*'), EMOJI_SELECTOR) => true,
        // Two in a row join one emoji to the next.
        (Some(EMOJI_SELECTOR), ZERO_WIDTH_JOINER) => true,
        (Some(previous), _) => !previous.is_ascii() && !is_modifier(previous),
        (None, _) => false,
    }
}

fn is_printable_ascii(text: &str) -> bool {
    // No early exit, so that the loop is vectorised.
    text.bytes()
        .fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
}

/// Builds a new text by calling `write` with the output so far, each character, and the text after
/// that character. The [`FLAGS`] are copied as they are.
fn rewrite(text: &str, mut write: impl FnMut(&mut String, char, &str)) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        if c == BLACK_FLAG
            && let Some(flag) = FLAGS.iter().find(|flag| rest.starts_with(**flag))
        {
            out += flag;
            rest = &rest[flag.len()..];
        } else {
            rest = &rest[c.len_utf8()..];
            write(&mut out, c, rest);
        }
    }
    out
}

/// What a tag character is replaced by.
#[derive(Clone, Copy)]
pub(crate) enum TagShown {
    /// Such as `\u{e0041}`.
    AsEscape,
    /// As U+FFFD, which keeps the text's length.
    AsOneCharacter,
}

/// Makes each tag character outside a flag visible. Text that has none is borrowed.
pub(crate) fn show_tags(text: &str, shown: TagShown) -> Cow<'_, str> {
    // The first byte of each, which is far quicker to look for.
    if !text.as_bytes().contains(&0xF3) {
        return Cow::Borrowed(text);
    }
    let visible = rewrite(text, |out, c, _| match shown {
        _ if !is_tag(c) => out.push(c),
        TagShown::AsEscape => out.extend(c.escape_unicode()),
        TagShown::AsOneCharacter => out.push(char::REPLACEMENT_CHARACTER),
    });
    if visible == text {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(visible)
    }
}

/// For text that is only read: keeps lines and tabs, and shows each dangerous character as an
/// escape.
pub(crate) fn escape_controls(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) || !text.contains(is_dangerous_in_lines) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(rewrite(text, |out, c, rest| {
        let starts_crlf = c == '\r' && rest.starts_with('\n');
        if is_dangerous_in_lines(c) && !starts_crlf {
            out.extend(c.escape_unicode());
        } else {
            out.push(c);
        }
    }))
}

/// For failures and logs: line breaks become spaces, and control and invisible characters go.
pub(crate) fn escape_to_one_line(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) {
        return Cow::Borrowed(text);
    }
    // A terminal's colour code, such as `ESC[1;31m`, is dropped whole, with the letter that ends
    // it.
    let mut in_colour_code = false;
    Cow::Owned(rewrite(text, |out, c, rest| {
        if in_colour_code {
            in_colour_code = matches!(c, '[' | '0'..='9' | ';');
        } else if c == ESCAPE && rest.starts_with('[') {
            in_colour_code = true;
        } else if c == '\t' || is_line_break(c) {
            if !out.ends_with(' ') || c == '\t' {
                out.push(' ');
            }
        } else if !is_invisible(out.chars().next_back(), c) {
            out.push(c);
        }
    }))
}

/// For another program's text: one line of bounded length, with nothing that a terminal would obey.
pub(crate) fn escape_for_terminal(text: &str) -> String {
    const LINE_CHARS: usize = 500;
    escape_to_one_line(&escape_controls(&truncate(text, LINE_CHARS))).into_owned()
}

/// A JSON string literal on one line. What cannot be seen is escaped, since it may be why the value
/// is wrong.
pub(crate) fn quoted(text: &str) -> String {
    if is_printable_ascii(text) && !text.contains(['"', '\\']) {
        return ["\"", text, "\""].concat();
    }
    let escaped = rewrite(text, |out, c, _| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
        _ if (c.is_whitespace() && c != ' ') || is_invisible(out.chars().next_back(), c) => {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(out, "\\u{unit:04x}");
            }
        }
        _ => out.push(c),
    });
    format!("\"{escaped}\"")
}

/// At most `limit` characters, the last of them an ellipsis if any were cut.
pub(crate) fn truncate(text: &str, limit: usize) -> Cow<'_, str> {
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return Cow::Borrowed(text);
    }
    let Some(kept) = limit.checked_sub(1) else {
        return Cow::Owned(String::new());
    };
    Cow::Owned(text.chars().take(kept).chain(['…']).collect())
}
