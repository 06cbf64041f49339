//! Passwords, tokens and keys, known by where they stand and by what they look like.
//!
//! The surer the place, the less the look matters. After `DB_PASSWORD=` even `letmein` goes, and
//! only code, prose and placeholders stay. After `key:`, or in a sentence, a value must look
//! random.

mod assignment;
mod carry;
mod code;
mod command_line;
mod connection;
mod header;
mod issuers;
mod label;
mod markup;
mod nearby;
mod placeholder;
mod prose;
mod sibling;
mod sql;
mod value;

use std::ops::Range;

pub(super) use self::carry::Carry;
use self::label::Label;
pub(super) use self::placeholder::has_placeholder_password;
use super::line::next_word;
use super::randomness::looks_random;

pub(super) fn opens_private_key(line: &str) -> bool {
    line.contains("-----BEGIN") && line.contains("PRIVATE KEY")
}

/// Whether a key that has been opened goes on in this line. A header may also be quoted with no
/// key.
pub(super) fn may_be_in_private_key(line: &str) -> bool {
    const HEADERS: [&str; 5] = [
        "-----END",
        "Proc-Type:",
        "DEK-Info:",
        "Version:",
        "Comment:",
    ];
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let mut runs = line.split(|c| !is_base64(c)).filter(|run| !run.is_empty());
    // A key's last line is short, and may have quotes or a margin round it.
    let is_short_line = runs.clone().count() <= 2;
    is_short_line
        || runs.any(|run| run.len() >= 32 || looks_random(run))
        || HEADERS.iter().any(|header| line.contains(header))
}

/// The credentials in a line. They may overlap.
pub(super) fn find(line: &str) -> Vec<Range<usize>> {
    let mut found = connection::passwords(line);
    let mut at = 0;
    while let Some(word) = next_word(line, at) {
        at = word.end;
        if let Some(span) = at_word(line, word) {
            at = at.max(span.end);
            found.push(span);
        }
    }
    found
}

/// The credential that this word is, or that it introduces.
fn at_word(line: &str, word: Range<usize>) -> Option<Range<usize>> {
    let unlabelled = issuers::token(line, word.clone())
        .or_else(|| header::after_scheme(line, word.clone()))
        .or_else(|| sql::identified_by(line, word.clone()))
        .or_else(|| command_line::after_short_option(line, word.clone()));
    if unlabelled.is_some() {
        return unlabelled;
    }
    let label = Label::read(line, word)?;
    assignment::after(line, &label)
        .or_else(|| markup::element(line, &label))
        .or_else(|| command_line::after_long_option(line, &label))
        .or_else(|| sql::after_password(line, &label))
        .or_else(|| sibling::value(line, &label))
        .or_else(|| nearby::random_value(line, &label))
}
