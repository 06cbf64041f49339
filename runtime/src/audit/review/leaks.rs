//! What a text shows of the server's insides.

use crate::audit::finding::Fault;
use crate::audit::rule::Rule;
use crate::redact::{Redactor, Sort, first_leak};
use crate::text::truncate;

const SERVER_FOLDERS: &[&str] = &[
    "/home/", "/Users/", "/root/", "/usr/", "/var/", "/etc/", "/srv/", "/opt/", "/tmp/", "/app/",
    "/mnt/",
];
/// A path into one of these is a leak even from a tool that works on files.
const INSTALLED_CODE: &[&str] = &["/site-packages/", "/dist-packages/", "/node_modules/"];
const SCHEMA_TEXT: &[&str] = &["\"$ref\"", "#/properties/", "#/$defs/", "\"properties\":"];
const SCHEMA_TYPES: &[&str] = &["string", "integer", "number", "boolean", "array", "object"];
/// What follows one of these in a description is a sample, such as `http://localhost:3000`.
const BEFORE_A_SAMPLE: &[&str] = &["e.g", "example", "such as"];
/// In a URL these stand for any host, as in `ssh://user@host/path`.
const ANY_HOST: &[&str] = &["host", "hostname", "server", "domain"];
/// How Python, JavaScript, Java, .NET, Go, Ruby and Rust report a bug in a program.
const EXCEPTIONS: &[&str] = &[
    "object has no attribute",
    "object is not subscriptable",
    "object is not iterable",
    "object is not callable",
    "object cannot be interpreted as",
    "unsupported operand type",
    "not supported between instances of",
    "list index out of range",
    "tuple index out of range",
    "required positional argument",
    "got an unexpected keyword argument",
    "KeyError:",
    "referenced before assignment",
    "cannot access local variable",
    "Cannot read properties of",
    "Cannot read property '",
    "Cannot destructure property",
    "Cannot convert undefined or null",
    "NullPointerException",
    "Object reference not set",
    "nil pointer dereference",
    "undefined method `",
    "undefined method '",
    "called `Option::unwrap()`",
    "called `Result::unwrap()`",
];
/// These are a bug only after a piece of code, such as `rows.map`. A calculator may say them too.
const EXCEPTIONS_AFTER_CODE: &[&str] = &["is not a function", "is not iterable"];
const QUOTE_CHARS: usize = 80;
const CREDENTIAL_CHARS: usize = 4;

fn shows(what: &str, matched: &str) -> Fault {
    let matched = truncate(matched, QUOTE_CHARS);
    (Rule::LeaksInternals, format!("shows {what}: \"{matched}\""))
}

/// What is out of place in a description, where a path, a piece of JSON or a host may be a sample.
pub(super) fn secrets_in_description(text: &str) -> Option<Fault> {
    let mut lines = Vec::new();
    for line in text.lines() {
        let lowered = line.to_ascii_lowercase();
        let sample = BEFORE_A_SAMPLE
            .iter()
            .filter_map(|words| lowered.find(words))
            .min();
        lines.push(&line[..sample.unwrap_or(line.len())]);
    }
    secrets(&lines.join("\n"))
}

fn secrets(text: &str) -> Option<Fault> {
    text.lines().find_map(|line| {
        let line = without_sample_urls(line);
        // A host that a fix offers is the value to send.
        let (before, fix) = match line.strip_prefix("Fix: ") {
            Some(fix) => ("", fix),
            None => line.split_once(" To correct it, ").unwrap_or((&line, "")),
        };
        let leak = first_leak(before, Sort::ALL).or_else(|| first_leak(fix, Sort::ALL_BUT_HOSTS));
        Some(match leak? {
            (Sort::Credential, secret) => shows("a credential", &masked(&line, &secret)),
            (Sort::Host, host) => shows("a private host", &host),
            (Sort::Frame, frame) => shows("a stack trace", &Redactor::empty().for_log(&frame)),
        })
    })
}

/// One with a password stays, whatever its host is called.
fn without_sample_urls(line: &str) -> String {
    let is_sample = |word: &str| {
        let Some((_, rest)) = word.split_once("://") else {
            return false;
        };
        let rest = rest.strip_prefix("user@").unwrap_or(rest);
        let host = rest.split([':', '/', ',', ')', '`', '\'', '"']).next();
        !rest.contains(['@', '?'])
            && host.is_some_and(|host| ANY_HOST.contains(&host.trim_end_matches('.')))
    };
    Vec::from_iter(line.split(' ').filter(|word| !is_sample(word))).join(" ")
}

/// Enough of a credential to find it by, and too little to use: the word before it, and its start.
fn masked(line: &str, secret: &str) -> String {
    let before = line.split_once(secret).map_or("", |(before, _)| before);
    let shown = CREDENTIAL_CHARS.min(secret.chars().count() / 4);
    let start: String = secret.chars().take(shown).collect();
    format!("{}{start}…", last_word(before))
}

/// With the spaces after it.
fn last_word(text: &str) -> &str {
    let start = text.trim_end().rfind(' ').map_or(0, |at| at + 1);
    &text[start..]
}

/// What is out of place in a failure.
pub(super) fn internals(text: &str) -> Option<Fault> {
    internals_but_paths(text).or_else(|| path(text, is_server_path))
}

pub(super) fn internals_but_paths(text: &str) -> Option<Fault> {
    // The quote starts at that folder, so that it is the same on every machine.
    let installed_code = INSTALLED_CODE.iter().find_map(|folder| text.find(folder));
    secrets(text)
        .or_else(|| path(&text[installed_code?..], |_| true))
        .or_else(|| text.lines().find_map(exception))
        .or_else(|| schema_text(text))
}

fn path(text: &str, is_leak: impl Fn(&str) -> bool) -> Option<Fault> {
    let mut words = text.split(|c: char| c.is_whitespace() || "`'\"(=".contains(c));
    let path = words.find(|word| is_leak(word))?;
    Some(shows(
        "a path on the server",
        path.trim_end_matches(['.', ',', ')']),
    ))
}

fn exception(line: &str) -> Option<Fault> {
    for phrase in EXCEPTIONS.iter().chain(EXCEPTIONS_AFTER_CODE) {
        let Some((before, _)) = line.split_once(phrase) else {
            continue;
        };
        let subject = last_word(before);
        if subject.contains('.') || !EXCEPTIONS_AFTER_CODE.contains(phrase) {
            return Some(shows("a raw exception", &format!("{subject}{phrase}")));
        }
    }
    None
}

fn schema_text(text: &str) -> Option<Fault> {
    let piece = match SCHEMA_TEXT.iter().find(|piece| text.contains(*piece)) {
        Some(piece) => (*piece).to_owned(),
        None => format!("type: {}", type_keyword(text)?),
    };
    Some(shows("schema text", &piece.replace('"', "")))
}

/// Errors as JSON have a `type` too: pydantic's is `missing` or the like, and zod 3 puts `string`
/// beside a `code`.
fn type_keyword(text: &str) -> Option<&'static str> {
    let json = text.replace('\'', "\"");
    if json.contains("\"code\":") {
        return None;
    }
    json.split("\"type\":").skip(1).find_map(|value| {
        let name = value.split('"').nth(1)?;
        SCHEMA_TYPES.iter().copied().find(|known| *known == name)
    })
}

fn is_server_path(word: &str) -> bool {
    let has_drive_letter = matches!(word.as_bytes(), [b'A'..=b'Z', b':', b'\\', ..]);
    has_drive_letter || SERVER_FOLDERS.iter().any(|folder| word.starts_with(folder))
}
