//! HTTP's credentials: a scheme and what follows it, and cookies.

use std::ops::Range;

use super::label::{Kind, Label};
use super::value::Value;
use super::{code, prose};
use crate::redact::leaks::line::{Vocabulary, ahead, is_word_byte, run_end};
use crate::redact::leaks::randomness::looks_random;

/// After `Authorization:` any word may be a scheme. These are one after any label.
static SCHEMES: Vocabulary =
    Vocabulary::new("bearer basic digest negotiate ntlm bot api-key apikey oauth aws4-hmac-sha256");

pub(super) fn is_scheme(word: &str) -> bool {
    SCHEMES.has(word) || word == "Token"
}

/// What follows `Bearer` or `Basic`, with no header's name before it.
pub(super) fn after_scheme(line: &str, word: Range<usize>) -> Option<Range<usize>> {
    let scheme = &line[word.clone()];
    let is_bearer = scheme.eq_ignore_ascii_case("bearer");
    if !(is_bearer || scheme == "Basic") || !line[word.end..].starts_with(' ') {
        return None;
    }
    let token = Value::read(line, word.end + 1);
    let is_credential = if is_bearer {
        token.text.len() >= 8 && is_token(&token) && !has_parameters(token.text)
    } else {
        let is_base64 = token
            .text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "+/=".contains(c));
        is_base64
            && (looks_random(token.text)
                || (token.text.len().is_multiple_of(4)
                    && token.text.ends_with('=')
                    && !token.after().starts_with('"')))
    };
    is_credential.then(|| token.span())
}

/// The credentials in a header's value.
pub(super) fn credentials(line: &str, label: &Label, value: &Value) -> Option<Range<usize>> {
    // Parameters and cookies have spaces between them, so they go to the end of the value.
    let value_end = || {
        if value.is_quoted() {
            value.span().end
        } else {
            line.len()
        }
    };
    if label.kind == Kind::Cookie && value.text.contains('=') && !code::is_expression(value) {
        return Some(value.start()..value_end());
    }
    let written = ahead(line, value.start());
    let text = written.trim_start_matches('[');
    let (scheme, rest) = text.split_at(run_end(text, 0, is_word_byte));
    let may_be_scheme =
        label.kind == Kind::Authorization && !scheme.is_empty() && !looks_random(scheme);
    if !rest.starts_with(' ') || !(is_scheme(scheme) || may_be_scheme) {
        return None;
    }
    let start = value.start() + written.len() - rest.len() + 1;
    let token = Value::read(line, start);
    if has_parameters(token.text) {
        return Some(start..value_end().max(token.span().end));
    }
    let is_last_word = token.after().is_empty()
        && prose::is_word(token.text)
        && token.text != "token"
        && !prose::is_state(token.text)
        && !token.is_harmless();
    let is_credential = if is_scheme(scheme) || scheme == "token" {
        is_token(&token) || is_last_word
    } else {
        token.is_opaque()
    };
    is_credential.then(|| token.span())
}

fn is_token(token: &Value) -> bool {
    let is_outside_string = token.is_quoted() && token.text.starts_with([' ', ')', ',']);
    !is_outside_string
        && !token.is_harmless()
        && !prose::is_word(token.text)
        && !prose::is_keyword(token.text)
        && !code::is_expression(token)
}

/// `realm="api"`, unlike the padding of base64.
fn has_parameters(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, rest)| {
        !rest.is_empty() && !rest.starts_with('=') && name.split('_').all(prose::is_word)
    })
}
