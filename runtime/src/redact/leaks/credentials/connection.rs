//! The password before the `@` of a connection string that is not a well-formed URL.

use std::ops::Range;

use super::placeholder::is_placeholder;
use crate::redact::leaks::line::words_before;
use crate::redact::leaks::randomness::looks_random;

pub(super) fn passwords(line: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut chunk_start = 0;
    for chunk in line.split([' ', '"', '\'', '`']) {
        let mut start = chunk_start;
        let mut scheme = None;
        for part in chunk.split("://") {
            if let Some(length) = user_info_length(part) {
                let at = start + length;
                let secret = match scheme {
                    Some(scheme) => in_url(scheme, &part[..length]),
                    None => without_scheme(line, at, &part[..length]),
                };
                if let Some(secret) = secret
                    && !secret.is_empty()
                {
                    found.push(at - secret.len()..at);
                }
            }
            scheme = Some(part);
            start += part.len() + "://".len();
        }
        chunk_start += chunk.len() + 1;
    }
    found
}

/// Where the `@` before the host is. A password may hold others.
fn user_info_length(text: &str) -> Option<usize> {
    let at = text.find("@tcp(").or_else(|| text.rfind('@'))?;
    let host = &text[at + 1..];
    let is_host = host.starts_with(|c: char| c.is_alphanumeric() || "/([".contains(c));
    (is_host && !host.starts_with("sha256:")).then_some(at)
}

/// A password with a `/` in it looks like a port and a path: `postgres://app:12/ab@db`.
fn in_url<'a>(scheme: &str, user_info: &'a str) -> Option<&'a str> {
    let (user, password) = user_info.split_once(':')?;
    if user.contains(['/', '?', '[']) || is_placeholder(password) {
        return None;
    }
    let has_query = password
        .split_once('?')
        .is_some_and(|(_, query)| query.contains('='));
    let is_web = scheme.ends_with("http") || scheme.ends_with("https");
    let is_password = if is_web || has_query {
        // Here a path or a query may well hold an `@`.
        let last_part = password.rsplit(['/', '=']).next().unwrap_or_default();
        !user.contains('.') && user != "localhost" && looks_random(last_part)
    } else {
        true
    };
    is_password.then_some(user_info)
}

/// Go's `app:…@tcp(db)/shop`, Oracle's `scott/…@db`, or a URL that has lost its scheme.
fn without_scheme<'a>(line: &str, at: usize, written: &'a str) -> Option<&'a str> {
    let is_oracle = written.contains("jdbc:oracle:")
        || words_before(line, at).take(5).any(|word| word == "sqlplus");
    let (user, password) = written.split_once(if is_oracle { '/' } else { ':' })?;
    if is_placeholder(password) {
        return None;
    }
    let after = &line[at + 1..];
    let is_certain = is_oracle || after.starts_with("tcp(") || after.starts_with("unix(");
    // Without this, `mailto:…@` and `npm:…@1.2` would count.
    let is_login = !user.ends_with("mailto") && after.starts_with(char::is_alphabetic);
    (is_certain || (is_login && !password.contains('/') && looks_random(password)))
        .then_some(password)
}
