//! Which known word a caller meant.

use std::cmp::Ordering;

/// The most bytes of a word that is compared. Real names are shorter, and the cost is the product
/// of two lengths.
pub(crate) const LONGEST: usize = 160;

fn is_separator(c: char) -> bool {
    matches!(c, '_' | '-' | ' ' | '\t' | '\n' | '\r')
}

/// The word in lower case, without separators.
fn folded(word: &str) -> impl Iterator<Item = char> + Clone {
    word.chars()
        .filter(|c| !is_separator(*c))
        .flat_map(char::to_lowercase)
}

/// As `folded`, but faster, for a word that is all ASCII.
fn folded_ascii(word: &str) -> impl Iterator<Item = u8> {
    word.bytes()
        .filter(|byte| !is_separator(char::from(*byte)))
        .map(|byte| byte.to_ascii_lowercase())
}

/// The item, if there is exactly one.
pub(crate) fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    match items.next() {
        None => Some(first),
        Some(_) => None,
    }
}

pub(crate) fn same_but_for_case(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    a.chars()
        .flat_map(char::to_lowercase)
        .eq(b.chars().flat_map(char::to_lowercase))
}

/// Whether two words differ only in letter case and separators, as `timeMin` and `time_min` do.
pub(crate) fn same_but_for_style(a: &str, b: &str) -> bool {
    if a.len().max(b.len()) > LONGEST {
        return false;
    }
    if a.is_ascii() && b.is_ascii() {
        folded_ascii(a).eq(folded_ascii(b))
    } else {
        folded(a).eq(folded(b))
    }
}

/// The one known word that is a typo or two away. A tie gives none, since a model would copy the
/// guess.
pub(crate) fn closest<'a>(sent: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    if sent.len() > LONGEST {
        return None;
    }
    let sent: String = folded(sent).collect();
    let sent_length = sent.chars().count();
    let mut best = None;
    let mut best_distance = usize::MAX;
    for word in known {
        let length = folded(word).count();
        // One edit for every four characters, and three at most.
        let allowed = (length.max(sent_length) / 4).min(3);
        if length.abs_diff(sent_length) > allowed {
            continue;
        }
        let distance = strsim::osa_distance(&sent, &folded(word).collect::<String>());
        if distance > allowed {
            continue;
        }
        match distance.cmp(&best_distance) {
            Ordering::Less => {
                best = Some(word);
                best_distance = distance;
            }
            Ordering::Equal => best = None,
            Ordering::Greater => {}
        }
    }
    best
}
