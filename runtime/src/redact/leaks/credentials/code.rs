//! What source code has after a label: a type, a variable or an expression.

use super::label::{Kind, Label};
use super::value::Value;
use crate::redact::leaks::line::{Vocabulary, behind, has_gutter};
use crate::redact::leaks::randomness::looks_random;

/// The types that have no capital, or only one.
static TYPES: Vocabulary = Vocabulary::new(
    "str string bytes bool boolean char int integer long float double number any object text \
     varchar uuid usize isize u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64 int32 int64 \
     uint32 uint64 secretstr",
);
/// These stand before a variable.
static DECLARATIONS: Vocabulary = Vocabulary::new(
    "let mut const var val final static pub private readonly assert if while return",
);
/// These start an expression.
static OPERATORS: Vocabulary =
    Vocabulary::new("await new async function lambda yield try match typeof");
/// These often start the path to a field.
static RECEIVERS: Vocabulary = Vocabulary::new(
    "self this os process env config cfg settings req request ctx args opts options params \
     props user var data response",
);

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
        && !looks_random(text)
}

/// `u32`, `&str`, `AccessToken`.
pub(super) fn is_type(text: &str) -> bool {
    let name = text
        .trim_start_matches(['&', '*', '[', ']'])
        .trim_end_matches(['?', '!', '[', '>']);
    let is_capitalised =
        name.starts_with(char::is_uppercase) && name.chars().all(|c| c.is_ascii_alphabetic());
    let is_borrowed = text.starts_with("&'") || text.starts_with("&[") || text == "&mut";
    TYPES.has(name) || ((is_capitalised || is_borrowed) && !looks_random(name))
}

/// Whether this is the type in `label: Type`. A password such as `LetMeIn` is spelt like one too.
pub(super) fn is_annotation(line: &str, label: &Label, value: &Value) -> bool {
    let name = value.text;
    let may_be_password = label.kind == Kind::Password
        && name.chars().all(char::is_alphabetic)
        && !TYPES.has(name)
        && !["String", "Str", "Hash"]
            .iter()
            .any(|ending| name.ends_with(ending));
    let is_in_code = has_gutter(line)
        || value
            .after()
            .trim_start()
            .starts_with([',', ';', ')', '=', '|', '`']);
    is_type(name) && (is_in_code || !may_be_password)
}

/// A call, an index, a path or a generic type: `next(input)`, `env["KEY"]`, `self.token`,
/// `Vec<u8>`.
pub(super) fn is_expression(value: &Value) -> bool {
    let text = value.text.trim_start_matches(['&', '*', '$']);
    if OPERATORS.has(text) && value.after().starts_with(' ') {
        return true;
    }
    let head_length = text
        .find(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c))
        .unwrap_or(text.len());
    let (head, rest) = text.split_at(head_length);
    if !is_name(head) || looks_random(text) {
        return false;
    }
    if rest.is_empty() {
        return head
            .split_once('.')
            .is_some_and(|(receiver, _)| RECEIVERS.has(receiver));
    }
    let is_closed = rest.contains([')', ']', '>']) || value.after().contains([')', ']', '>']);
    let opens = ["(", "[", "<", "!(", "!["]
        .iter()
        .any(|opener| rest.starts_with(opener));
    ((opens && is_closed) || ["::", "->", "?."].iter().any(|step| rest.starts_with(step)))
        && !rest.contains(['@', '#', '%', '^', '~'])
}

/// Whether a keyword stands just before the label. In `visibility=private password=…` none does.
fn follows_declaration(line: &str, label: &Label) -> bool {
    let Some(before) = behind(line, label.span.start).strip_suffix(' ') else {
        return false;
    };
    let before = before.trim_end();
    let earlier = before.trim_end_matches(|c: char| c.is_ascii_lowercase());
    let is_a_word_of_its_own = earlier.is_empty() || earlier.ends_with([' ', '\t', '(', '{', '`']);
    is_a_word_of_its_own && DECLARATIONS.has(&before[earlier.len()..])
}

/// Whether a name with no quotes is a variable here. In a config file it would be the password.
pub(super) fn is_variable(line: &str, label: &Label, value: &Value) -> bool {
    // PHP and Perl: `$password = $input`.
    if value.text.strip_prefix('$').is_some_and(is_name) && line[..label.span.start].ends_with('$')
    {
        return true;
    }
    let name = value.text.trim_start_matches(['&', '*']);
    if !is_name(name) {
        return false;
    }

    let is_member = label.text.starts_with("self.") || label.text.starts_with("this.");
    if is_member || follows_declaration(line, label) {
        return true;
    }
    if name.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let is_tight = line[label.span.end..].starts_with('=') && !line[..value.start()].ends_with(' ');
    if is_tight {
        // A keyword argument: `connect(user=user, password=password)`.
        let is_argument =
            behind(line, label.span.start).contains('(') && value.after().starts_with([',', ')']);
        let passes_on =
            name.contains(['_', '.']) || name.contains(label.text) || label.text.contains(name);
        return is_argument && (passes_on || has_gutter(line));
    }
    let is_used_as_code = value.after().starts_with([';', ',', ')']) || name.contains('.');
    // A person's password may be any name, so this one must say what it holds.
    let may_be_variable = label.kind != Kind::Password
        || ["pass", "pw", "secret"]
            .iter()
            .any(|word| name.to_ascii_lowercase().contains(word));
    has_gutter(line) || (is_used_as_code && may_be_variable)
}
