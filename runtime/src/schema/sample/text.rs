//! A string that matches a pattern: the first branch of each choice, and the fewest repeats.
//!
//! For `^[A-Z]{2}\d{1,4}$` that gives `XX1`.

use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

use crate::grammar::compile_pattern;

/// The longest string or list that is made up.
pub(crate) const LONGEST: usize = 5000;

/// Open repeats are stretched if the shortest match has fewer than `length` characters.
pub(super) fn matching(pattern: &str, length: usize) -> Option<String> {
    let regex = compile_pattern(pattern).ok()?;
    let hir = regex_syntax::parse(regex.as_str()).ok()?;
    // `spell` ignores anchors and word boundaries, so the regex has the last word.
    [0, length]
        .into_iter()
        .filter_map(|stretch| spell(&hir, stretch))
        .find(|text| text.chars().count() >= length && regex.is_match(text))
}

/// `stretch` is how many times a part is repeated, as far as its count allows.
fn spell(hir: &Hir, stretch: usize) -> Option<String> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Some(String::new()),
        HirKind::Literal(literal) => String::from_utf8(literal.0.to_vec()).ok(),
        HirKind::Class(Class::Unicode(class)) => member(class).map(String::from),
        // Our patterns match text, so this is only ever the class with no members.
        HirKind::Class(Class::Bytes(_)) => None,
        HirKind::Capture(group) => spell(&group.sub, stretch),
        HirKind::Alternation(branches) => spell(branches.first()?, stretch),
        HirKind::Concat(parts) => {
            let mut text = String::new();
            for part in parts {
                text += &spell(part, stretch)?;
                if text.len() > LONGEST {
                    return None;
                }
            }
            Some(text)
        }
        HirKind::Repetition(repetition) => {
            let most = repetition.max.map_or(usize::MAX, |max| max as usize);
            let repeats = stretch.min(most).max(repetition.min as usize);
            if repeats == 0 {
                return Some(String::new());
            }
            let once = spell(&repetition.sub, stretch)?;
            (repeats.saturating_mul(once.len()) <= LONGEST).then(|| once.repeat(repeats))
        }
    }
}

/// A character that reads well in a report, if the class has one.
fn member(class: &ClassUnicode) -> Option<char> {
    let has = |c: &char| {
        class
            .iter()
            .any(|range| (range.start()..=range.end()).contains(c))
    };
    let first = class.ranges().first()?.start();
    Some("xX1".chars().chain(' '..='~').find(has).unwrap_or(first))
}

#[cfg(test)]
mod tests {
    use super::matching;

    #[test]
    fn a_pattern_gets_a_match() {
        for (pattern, length, text) in [
            (r"^[A-Z]{2}\d{1,4}$", 1, "XX1"),
            (r"^(?:ab|c)-(é+)?[^\]x]\.$", 1, "ab-X."),
            (r"^[a-z]*$", 3, "xxx"),
            (r"^a(x{9999})?$", 1, "a"),
            (r"^[\u4e00-\u9fff]$", 1, "一"),
            (r"^(?<year>\d{4})\b-\x41\p{Lu}$", 1, "1111-AX"),
        ] {
            assert_eq!(
                matching(pattern, length).as_deref(),
                Some(text),
                "{pattern}"
            );
        }
    }

    #[test]
    fn one_with_no_match_of_a_fit_length_gets_none() {
        for pattern in [
            "(?=a)b",
            "(x{100}){100}",
            "x{3000}y{3000}",
            "[",
            "[]",
            "a^b",
        ] {
            assert_eq!(matching(pattern, 1), None, "{pattern}");
        }
    }
}
