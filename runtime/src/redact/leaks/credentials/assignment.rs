//! A value after a label and a sign, as in a config file, a query, JSON, YAML and `Debug` output.

use std::ops::Range;

use super::label::{Kind, Label};
use super::value::Value;
use super::{code, header, prose};
use crate::redact::leaks::line::{ahead, behind};
use crate::redact::leaks::randomness::looks_random;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    /// `: `, which sentences and types use too.
    Colon,
    Equals,
}

/// The sign after a label, and where the value starts.
fn sign(line: &str, label: &Label) -> Option<(Sign, usize)> {
    let text = ahead(line, label.span.end);
    // JSON inside a `Debug` string has its quotes escaped.
    let rest = text
        .trim_start_matches(['"', '\'', '\\', ']'])
        .trim_start_matches(' ');
    if ["://", "::", "== ", "==="]
        .iter()
        .any(|other| rest.starts_with(other))
    {
        return None;
    }
    let (sign, rest) = match [":=", "=>", "=", "%3D"]
        .iter()
        .find_map(|sign| rest.strip_prefix(sign))
    {
        Some(rest) => (Sign::Equals, rest),
        None => (Sign::Colon, rest.strip_prefix(':')?),
    };
    // In `password= user=ada` the password is empty.
    let next = rest.trim_start_matches(' ');
    if text.starts_with("= ")
        && next
            .split(' ')
            .next()
            .is_some_and(|word| word.trim_end_matches('=').contains('='))
    {
        return None;
    }
    Some((sign, label.span.end + text.len() - next.len()))
}

pub(super) fn after(line: &str, label: &Label) -> Option<Range<usize>> {
    let (sign, start) = sign(line, label)?;
    if line[..label.span.start].ends_with(['?', '&']) && line[label.span.end..].starts_with('=') {
        return in_query(label, &Value::in_query(line, start));
    }
    let mut value = Value::read(line, start);
    if let Some(span) = header::credentials(line, label, &value) {
        return Some(span);
    }
    if !value.is_quoted() {
        if header::is_scheme(value.text) {
            return None;
        }
        if let Some(literal) = initialiser(line, &value) {
            value = literal;
        } else if let Some(inside) = bracketed(line, start) {
            value = inside;
        }
    }
    let is_credential = if label.kind == Kind::Doubtful {
        (value.is_opaque() && !is_record_id(label, value.text)) || is_short_token(label, value.text)
    } else if is_passphrase(line, label, &value) {
        true
    } else if value.is_harmless() || is_location(label, value.text) {
        false
    } else if value.is_quoted() {
        is_quoted_credential(label, value.text)
    } else {
        is_bare_credential(line, label, sign, &value)
    };
    is_credential.then(|| value.span())
}

/// In `password="you must be joking"` the words only sound like a validator's.
fn is_passphrase(line: &str, label: &Label, value: &Value) -> bool {
    let is_set_in_quotes = ["=\"", "='"].contains(&&line[label.span.end..value.start()]);
    label.kind == Kind::Password && is_set_in_quotes && prose::is_complaint(value.text)
}

/// A UUID after a plain `key` names a record.
pub(super) fn is_record_id(label: &Label, text: &str) -> bool {
    label.text.eq_ignore_ascii_case("key") && text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// "Invalid token: abc123" is less likely to come from a parser than from a login.
fn is_short_token(label: &Label, text: &str) -> bool {
    label.text.eq_ignore_ascii_case("token")
        && text.len() >= 6
        && text.chars().all(|c| c.is_ascii_alphanumeric())
        && text.contains(char::is_lowercase)
        && text.ends_with(char::is_numeric)
}

/// A file or an ARN that holds the credential, or the shell's `PWD`.
fn is_location(label: &Label, text: &str) -> bool {
    let is_path = text.starts_with(['/', '~', '.'])
        && (text.matches('/').count() > 1 || label.text.ends_with("PWD"));
    text.starts_with("arn:") || (is_path && !looks_random(text))
}

fn in_query(label: &Label, value: &Value) -> Option<Range<usize>> {
    let is_name = value.text.len() > 1 && value.text.split(['_', '.', ',']).all(prose::is_word);
    let is_ordinary = is_name || is_small_number(label, value.text);
    let stays = value.is_harmless()
        || prose::is_keyword(value.text)
        || (label.kind == Kind::Doubtful && is_ordinary);
    (!stays).then(|| value.span())
}

/// The literal in `token: &str = "…"`.
fn initialiser<'a>(line: &'a str, annotation: &Value) -> Option<Value<'a>> {
    let (written, _) = ahead(line, annotation.start()).split_once(" = ")?;
    let is_type = code::is_type(annotation.text) || code::is_expression(annotation);
    if !is_type || written.contains([',', ';', ')', '"']) {
        return None;
    }
    let literal = Value::read(line, annotation.start() + written.len() + " = ".len());
    literal.is_quoted().then_some(literal)
}

/// The inside of ODBC's `Pwd={a;b}`, or of `[…]` as Go prints a header.
fn bracketed(line: &str, start: usize) -> Option<Value<'_>> {
    let closer = match line.as_bytes().get(start)? {
        b'{' => b'}',
        b'[' => b']',
        _ => return None,
    };
    let inside = Value::up_to(line, start + 1, closer);
    let is_closed = inside
        .after()
        .strip_prefix(char::from(closer))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', ';', ',', ']']));
    let is_one_value =
        !inside.text.contains([' ', '"', '{']) && !Value::read(line, start).is_harmless();
    (is_closed && is_one_value).then_some(inside)
}

fn is_small_number(label: &Label, text: &str) -> bool {
    let fewest_digits = if label.kind == Kind::Password { 3 } else { 6 };
    text.len() < fewest_digits && text.parse::<f32>().is_ok()
}

fn is_quoted_credential(label: &Label, text: &str) -> bool {
    // The quote closes a prompt, as in `input("Password: ") or default`.
    let is_outside_string = text.starts_with([')', ',', ' ']) && text.contains(' ');
    let is_header_value =
        label.kind == Kind::Authorization && text.split(' ').next().is_some_and(header::is_scheme);
    !is_outside_string && !is_header_value && !prose::is_keyword(text) && text != "string"
}

fn is_bare_credential(line: &str, label: &Label, sign: Sign, value: &Value) -> bool {
    let text = value.text;
    let is_line_and_column = line[..label.span.start].ends_with('/')
        && text.split(':').all(|part| part.parse::<u16>().is_ok());
    if prose::is_keyword(text) || is_small_number(label, text) || is_line_and_column {
        return false;
    }
    // What follows `NAME=` in the environment is never code.
    if label.is_upper_case() && &line[label.span.end..value.start()] == "=" {
        return true;
    }
    if code::is_expression(value) || code::is_variable(line, label, value) {
        return false;
    }
    if sign == Sign::Equals {
        return true;
    }
    let is_quantity =
        text.len() == 3 && text.parse::<u16>().is_ok() && value.after().starts_with(' ');
    // A nested object or list is judged by its own labels.
    if is_quantity
        || code::is_annotation(line, label, value)
        || (text.starts_with(['{', '[']) && !value.is_opaque())
    {
        return false;
    }
    if !prose::is_word(text) {
        return true;
    }
    // One word is a weak password on a line of YAML, and otherwise part of a sentence.
    let starts_line = behind(line, label.span.start)
        .trim_matches([' ', '-'])
        .is_empty();
    let is_field = starts_line || !label.is_one_word() || label.is_upper_case();
    label.kind == Kind::Password && is_field && value.after().is_empty() && !prose::is_state(text)
}
