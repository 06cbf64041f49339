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
/// Four or five count if both spellings are mixed and one has a capital inside, as `Mbps` and `MBps`.
/// Each side of a `/` counts by itself, as in `MiB/s`.
pub(crate) fn is_symbol_in_another_case(text: &str, sent: &str) -> bool {
    let mut sides = text.split('/').zip(sent.split('/'));
    sides.any(|(text, sent)| is_one_symbol_in_another_case(text, sent))
}

fn is_one_symbol_in_another_case(text: &str, sent: &str) -> bool {
    let letters = |word: &str| Vec::from_iter(word.chars().filter(|c| c.is_alphabetic()).take(6));
    let is_mixed = |letters: &[char]| {
        letters.iter().any(|c| c.is_uppercase()) && letters.iter().any(|c| c.is_lowercase())
    };
    let has_inner_capital = |letters: &[char]| letters.iter().skip(1).any(|c| c.is_uppercase());
    let (own, sent) = (letters(text), letters(sent));
    let is_symbol = match own.len() {
        1 | 2 => true,
        // `MHz` is written as a symbol whatever it is taken for, and `Low` is not.
        3 => is_mixed(&own) || (is_mixed(&sent) && has_inner_capital(&sent)),
        4 | 5 => {
            is_mixed(&own)
                && is_mixed(&sent)
                && (has_inner_capital(&own) || has_inner_capital(&sent))
        }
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

/// The known name that the caller meant, where a client may have put a server's name before it, as
/// in `bugs__list_chores`, or left that out, or run on past its end.
pub(crate) fn closest_name<'a>(sent: &str, known: &[&'a str]) -> Option<&'a str> {
    if sent.len() > LONGEST {
        return None;
    }
    let is_in_a_name = |c: char| c.is_alphanumeric() || "_-./: ".contains(c);
    let sent = sent.split(|c| !is_in_a_name(c)).find(|it| !it.is_empty())?;
    let known = || known.iter().copied();
    let in_sent = known().filter(|name| *name == sent || is_qualified(sent, name));
    let bare = sent.rsplit(['.', '/', ':']).next()?.rsplit("__").next()?;
    in_sent
        .max_by_key(|name| name.len())
        .or_else(|| closest(sent, known()))
        .or_else(|| closest(bare, known()))
        .or_else(|| only(known().filter(|name| is_qualified(name, bare))))
}

/// Whether `long` is `name` after a prefix. One `_` or `-` also joins the words of a name, so
/// `delete_list` is no `list`.
fn is_qualified(long: &str, name: &str) -> bool {
    // After one of these, a name is that of a tool which undoes the work, or does not do it.
    const OPPOSITES: [&str; 9] = [
        "abort", "cancel", "preview", "restore", "revert", "rollback", "stop", "un", "undo",
    ];
    let is_opposite = |word: &String| OPPOSITES.contains(&word.as_str());
    let Some(prefix) = long.strip_suffix(name).filter(|_| !name.is_empty()) else {
        return false;
    };
    prefix.ends_with("__")
        || prefix.ends_with(['.', '/', ':'])
        || (prefix.ends_with(['_', '-'])
            && words(name).len() > 1
            && shares_words(long, name)
            && !words(prefix).iter().any(is_opposite))
}

/// The places of the items that are most like what was sent, the nearest first. An item that has
/// nothing in common with it is left out.
pub(crate) fn nearest_first(sent: &str, items: &[impl AsRef<str>]) -> Vec<usize> {
    const MOST: usize = 40;
    // Counting edits is slow, so it is done only for this many.
    const MOST_COMPARED: usize = 200;

    let mut scores: Vec<(f64, usize)> = Vec::new();
    let number = |text: &str| text.parse::<f64>().ok().filter(|it| it.is_finite());
    if let Some(sent) = number(sent)
        && let Some(numbers) = items
            .iter()
            .map(|item| number(item.as_ref()))
            .collect::<Option<Vec<_>>>()
    {
        scores.extend(numbers.iter().map(|item| -(item - sent).abs()).zip(0..));
    } else {
        let sent = comparable(sent);
        let sent_pairs = letter_pairs(&sent);
        for (at, item) in items.iter().enumerate() {
            let pairs = letter_pairs(&comparable(item.as_ref()));
            let is_shared = |pair: &&[char; 2]| sent_pairs.binary_search(pair).is_ok();
            let shared = pairs.iter().filter(is_shared).count();
            if shared > 0 {
                let all = pairs.len() + sent_pairs.len();
                scores.push((2.0 * shared as f64 / all as f64, at));
            }
        }
        keep_best(&mut scores, MOST_COMPARED);
        for (score, at) in &mut scores {
            let edits = strsim::osa_distance(&sent, &comparable(items[*at].as_ref()));
            *score += 1.0 / (1 + edits) as f64;
        }
    }
    keep_best(&mut scores, MOST);
    scores.into_iter().map(|(_, at)| at).collect()
}

/// Equal scores keep the order of their places.
fn keep_best(scores: &mut Vec<(f64, usize)>, count: usize) {
    scores.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    scores.truncate(count);
}

/// The end of the text, folded. It is the ends of paths and URLs that differ.
fn comparable(text: &str) -> String {
    let start = text.char_indices().rev().take(LONGEST).last();
    folded(&text[start.map_or(0, |(at, _)| at)..]).collect()
}

/// Each two neighbouring characters, sorted and once. The two ends count as spaces.
fn letter_pairs(text: &str) -> Vec<[char; 2]> {
    let mut pairs = Vec::with_capacity(text.len() + 1);
    let mut previous = ' ';
    for c in text.chars().chain([' ']) {
        pairs.push([previous, c]);
        previous = c;
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
