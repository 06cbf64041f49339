//! What stands in for a credential: `${TOKEN}`, `<your-key>`, `***`.

use super::label::Label;
use crate::redact::leaks::line::Vocabulary;
use crate::redact::leaks::randomness::looks_random;

/// What other programs write where they took a credential out.
static MASKS: Vocabulary =
    Vocabulary::new("redacted filtered hidden masked omitted removed sensitive placeholder");

pub(super) fn is_placeholder(text: &str) -> bool {
    let is_masked = text.contains("***")
        || text.contains("xxxx")
        || text.contains("XXXX")
        || text.eq_ignore_ascii_case("xxx");
    if is_masked && !text.split(['*', 'x', 'X']).any(looks_random) {
        return true;
    }
    if looks_random(text) {
        return false;
    }
    let lower = text.to_ascii_lowercase();
    MASKS.has(text)
        || ["your-", "your_", "your "]
            .iter()
            .any(|start| lower.starts_with(start))
        || ["%s", "%v", "%q", "%d"].contains(&text)
        || is_variable(text)
        || is_bracketed_name(text)
}

/// `$TOKEN`, `$dbPassword` and `$1`, but not the password `$Ummer`. A variable is in capitals, or
/// its name says what it holds.
fn is_variable(text: &str) -> bool {
    let Some(name) = text.strip_prefix(['$', '%', ':']) else {
        return false;
    };
    let name = name
        .strip_prefix("env:")
        .unwrap_or(name)
        .trim_end_matches('%');
    let is_word = |c: char| c.is_ascii_alphabetic() || c == '_';
    let is_name = name.chars().all(is_word)
        || (name.contains('_') && name.chars().all(|c| is_word(c) || c.is_ascii_digit()));
    let is_position = name.len() < 3 && name.parse::<u8>().is_ok();
    is_position
        || (is_name
            && (!name.contains(char::is_lowercase) || Label::read(name, 0..name.len()).is_some()))
}

/// The closing bracket is not asked for, since a value with no quotes is cut before it.
fn is_bracketed_name(text: &str) -> bool {
    let opened = text.trim_start_matches(['$', '#', '%']);
    let is_name_char = |c: char| c.is_ascii_alphabetic() || " _-.:/<>{}[]()".contains(c);
    let is_template = opened.len() < text.len() || opened.starts_with("{{");
    opened.starts_with(['<', '{', '[', '('])
        && opened
            .chars()
            .all(|c| is_name_char(c) || (is_template && c.is_ascii_digit()))
}

/// For the `user:password` of a URL.
pub(crate) fn has_placeholder_password(user_info: &str) -> bool {
    let (user, password) = user_info.split_once(':').unwrap_or(("", user_info));
    is_placeholder(password) && !looks_random(user)
}
