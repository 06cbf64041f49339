//! What a sentence says after a label: "token: expired", "password: must be longer".

use crate::redact::leaks::line::Vocabulary;
use crate::redact::leaks::randomness::looks_random;

/// These say what is wrong with a credential.
static COMPLAINTS: Vocabulary = Vocabulary::new(
    "must should cannot can't required invalid incorrect wrong missing expired revoked empty \
     blank too not doesn't least characters mismatch weak denied failed unauthorized forbidden \
     unset unknown malformed rejected",
);
/// These stand for no value, or for a switch.
static KEYWORDS: Vocabulary =
    Vocabulary::new("true false yes no null nil none undefined nan n/a eof");
/// These describe a credential.
static STATES: Vocabulary = Vocabulary::new(
    "ok set valid present absent optional on off short error timeout include omit same-origin",
);

pub(super) fn is_keyword(text: &str) -> bool {
    KEYWORDS.has(text)
}

/// Whether this is a validator's message. A passphrase has words too, but not these.
pub(super) fn is_complaint(text: &str) -> bool {
    let mut words = text.split([' ', ',', '.']);
    words.any(|word| COMPLAINTS.has(word)) && !text.split(' ').any(looks_random)
}

/// Whether this could be a word of a sentence, in any script.
pub(super) fn is_word(text: &str) -> bool {
    let word = text.trim_matches(['(', '!', '?']);
    let is_lower_case =
        |c: char| (c.is_alphabetic() && !c.is_uppercase()) || "-'、。，".contains(c);
    word.starts_with(char::is_alphabetic)
        && word.chars().skip(1).all(is_lower_case)
        && (word.len() < 24 || !word.is_ascii())
        && !looks_random(word)
}

/// Whether this word, on its own, tells the state of a credential.
pub(super) fn is_state(word: &str) -> bool {
    STATES.has(word)
        || !word.is_ascii()
        || ["ed", "ing", "able"]
            .iter()
            .any(|ending| word.ends_with(ending))
}
