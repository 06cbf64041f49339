//! Which known word a caller meant.

use std::cmp::Ordering;

/// The most bytes of a word that is compared. Real names are shorter, and the cost is the product
/// of two lengths.
pub(crate) const LONGEST: usize = 160;

/// Words that turn a name into its opposite, so that `no_cache` is no near miss of `cache`.
const NEGATIONS: [&str; 12] = [
    "disable", "dont", "dry", "except", "exclude", "hide", "ignore", "no", "non", "not", "skip",
    "without",
];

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

/// Whether one name is the other with more words before or after it, as `maxDepth` is of `depth`.
pub(crate) fn shares_words(a: &str, b: &str) -> bool {
    if a.len().max(b.len()) > LONGEST {
        return false;
    }
    let mut shorter = words(a);
    let mut longer = words(b);
    if shorter.len() > longer.len() {
        std::mem::swap(&mut shorter, &mut longer);
    }
    let extra = longer
        .strip_prefix(shorter.as_slice())
        .or(longer.strip_suffix(shorter.as_slice()));
    !shorter.is_empty()
        && extra.is_some_and(|extra| !extra.iter().any(|word| NEGATIONS.contains(&word.as_str())))
}

/// The words of a name, in lower case. `maxDepth` and `max_depth` have the same two.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        previous = c;
    }
    spaced
        .split(['_', '-', '.', ' '])
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Whether the text is a symbol that `sent` spells in another case. In a word the case means
/// nothing, but `MW` is a billion `mW`. A symbol has one or two letters, or three in mixed case.
/// Each side of a `/` counts by itself, as in `MiB/s`.
pub(crate) fn is_symbol_in_another_case(text: &str, sent: &str) -> bool {
    let mut sides = text.split('/').zip(sent.split('/'));
    sides.any(|(text, sent)| is_one_symbol_in_another_case(text, sent))
}

fn is_one_symbol_in_another_case(text: &str, sent: &str) -> bool {
    let letters = |word: &str| Vec::from_iter(word.chars().filter(|c| c.is_alphabetic()).take(4));
    let is_mixed = |letters: &[char]| {
        letters.iter().any(|c| c.is_uppercase()) && letters.iter().any(|c| c.is_lowercase())
    };
    let (own, sent) = (letters(text), letters(sent));
    let is_symbol = match own.len() {
        1 | 2 => true,
        // `MHz` is written as a symbol whatever it is taken for, and `Low` is not.
        3 => is_mixed(&own) || (is_mixed(&sent) && sent[1..].iter().any(|c| c.is_uppercase())),
        _ => false,
    };
    is_symbol && own != sent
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
