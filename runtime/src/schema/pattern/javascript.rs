//! Patterns as JavaScript reads them.
//!
//! Its validators compile a schema's patterns with the flag `u`, which refuses spellings that are
//! common elsewhere, and a client may then drop every tool of the server.
//! `^\d{3}\-[\w-.]+\p{Greek}` has three of them, and is advertised as
//! `^\d{3}-[\w\-.]+\p{Script=Greek}`.

use std::borrow::Cow;

use super::property::{self, Spelling};
use crate::grammar::{Atom, AtomKind, Member, Token, TokenKind, tokenise};

/// The characters that must have a backslash outside a class.
const SYNTAX: &str = r"^$\.*+?()[]{}|";

#[derive(Clone, Copy, PartialEq)]
enum Place {
    InClass,
    OutsideClass,
}

/// Whether `new RegExp(pattern, "u")` throws, as of ECMAScript 2024. Any pattern may be asked
/// about.
pub(crate) fn refuses(pattern: &str) -> bool {
    let Ok(tokens) = tokenise(pattern) else {
        return true;
    };
    !(0..tokens.len()).all(|index| is_well_spelt(&tokens, index))
        || !are_groups_well_nested(&tokens)
}

/// The pattern in a spelling that JavaScript takes, and that means what it means to our checker.
/// Only the pieces that JavaScript refuses are changed.
pub(crate) fn respell(pattern: &str) -> Cow<'_, str> {
    match tokenise(pattern) {
        Ok(tokens) if refuses(pattern) => {
            let mut respelt = String::new();
            for (index, token) in tokens.iter().enumerate() {
                if is_well_spelt(&tokens, index) {
                    respelt += token.source;
                } else {
                    respelt += &respell_token(token);
                }
            }
            Cow::Owned(respelt)
        }
        _ => Cow::Borrowed(pattern),
    }
}

fn is_well_spelt(tokens: &[Token], index: usize) -> bool {
    let token = &tokens[index];
    let next = tokens.get(index + 1);
    match &token.kind {
        TokenKind::Atom(atom) => {
            is_atom_well_spelt(atom, Place::OutsideClass)
                && !(atom.source == r"\0" && next.is_some_and(starts_with_digit))
        }
        TokenKind::Class { members, .. } => is_class_well_spelt(members),
        TokenKind::Group => group_name(token).is_none_or(|name| {
            property::is_identifier(name) && !has_group_named(&tokens[..index], name)
        }),
        TokenKind::WordBoundary => !next.is_some_and(is_quantifier),
        TokenKind::Quantifier => are_counts_in_order(token.source),
        TokenKind::BackReference => has_target(token.source, tokens),
        TokenKind::LookAround | TokenKind::Close | TokenKind::Operator | TokenKind::Dot => true,
    }
}

fn starts_with_digit(token: &Token) -> bool {
    token.source.starts_with(|c: char| c.is_ascii_digit())
}

fn is_quantifier(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Quantifier)
}

fn is_atom_well_spelt(atom: &Atom, place: Place) -> bool {
    match atom.kind {
        AtomKind::Shorthand(_) => true,
        AtomKind::Property => property::is_well_spelt(atom.source),
        AtomKind::CodePoint(_) => match atom.source.strip_prefix('\\') {
            None => place == Place::InClass || !SYNTAX.contains(atom.source),
            Some("-") => place == Place::InClass,
            Some("/") => true,
            // Our reader takes a sign before a character's code, as in `\x+9`.
            Some(escape) if escape.starts_with(|c: char| c.is_ascii_alphanumeric()) => {
                !escape.contains('+')
            }
            Some(escape) => SYNTAX.contains(escape),
        },
    }
}

fn is_class_well_spelt(members: &[Member]) -> bool {
    let mut previous = "";
    for member in members {
        let (first, last) = match member {
            Member::One(atom) => (atom, atom),
            Member::Joined(first, last) if member.range().is_some_and(|(a, z)| a <= z) => {
                (first, last)
            }
            Member::Joined(..) => return false,
        };
        let is_octal = previous == r"\0" && first.source.starts_with(|c: char| c.is_ascii_digit());
        if is_octal
            || !is_atom_well_spelt(first, Place::InClass)
            || !is_atom_well_spelt(last, Place::InClass)
        {
            return false;
        }
        previous = last.source;
    }
    true
}

fn group_name<'a>(token: &Token<'a>) -> Option<&'a str> {
    token.source.strip_prefix("(?<")?.strip_suffix('>')
}

fn has_group_named(tokens: &[Token], name: &str) -> bool {
    tokens.iter().any(|token| group_name(token) == Some(name))
}

/// Whether the group that `\1` or `\k<name>` refers to is there.
fn has_target(reference: &str, tokens: &[Token]) -> bool {
    if let Some(name) = reference.strip_prefix(r"\k<") {
        return has_group_named(tokens, name.trim_end_matches('>'));
    }
    let captures = tokens
        .iter()
        .filter(|token| matches!(token.kind, TokenKind::Group) && token.source != "(?:");
    reference[1..]
        .parse::<usize>()
        .is_ok_and(|number| number <= captures.count())
}

/// False for `{3,2}`.
fn are_counts_in_order(quantifier: &str) -> bool {
    let Some((min, max)) = quantifier.trim_matches(['{', '}', '?']).split_once(',') else {
        return true;
    };
    let count = |digits: &str| digits.parse().unwrap_or(u64::MAX);
    count(min) <= count(max)
}

/// Whether the parentheses pair up, and no look-around is repeated.
fn are_groups_well_nested(tokens: &[Token]) -> bool {
    let mut open = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Group | TokenKind::LookAround => open.push(&token.kind),
            TokenKind::Close => match open.pop() {
                None => return false,
                Some(TokenKind::LookAround) if tokens.get(index + 1).is_some_and(is_quantifier) => {
                    return false;
                }
                Some(_) => {}
            },
            _ => {}
        }
    }
    open.is_empty()
}

fn respell_token(token: &Token) -> String {
    match &token.kind {
        TokenKind::Atom(atom) => respell_atom(atom, Place::OutsideClass),
        TokenKind::Class { negated, members } => {
            let mut class = String::from(if *negated { "[^" } else { "[" });
            for member in members {
                match member {
                    Member::One(atom) => class += &respell_atom(atom, Place::InClass),
                    Member::Joined(first, last) => {
                        class += &respell_atom(first, Place::InClass);
                        class += if member.range().is_some() { "-" } else { r"\-" };
                        class += &respell_atom(last, Place::InClass);
                    }
                }
            }
            class + "]"
        }
        // Nothing refers to a group, so it can do without its name.
        TokenKind::Group => "(?:".to_owned(),
        TokenKind::WordBoundary => format!("(?:{})", token.source),
        // Our checker refuses what is left too, so it is never advertised.
        _ => token.source.to_owned(),
    }
}

fn respell_atom(atom: &Atom, place: Place) -> String {
    match atom.kind {
        AtomKind::Shorthand(_) => atom.source.to_owned(),
        AtomKind::CodePoint(code) => match char::from_u32(code) {
            Some(c) => literal(c, place),
            None => atom.source.to_owned(),
        },
        AtomKind::Property => match property::respell(atom.source) {
            Spelling::Escape(escape) => escape,
            Spelling::Ranges(ranges) if place == Place::InClass => ranges,
            Spelling::Ranges(ranges) => format!("[{ranges}]"),
        },
    }
}

/// A spelling of the character that no neighbour can change the meaning of.
fn literal(c: char, place: Place) -> String {
    let is_special = match place {
        Place::InClass => r"^\]-".contains(c),
        Place::OutsideClass => SYNTAX.contains(c),
    };
    if is_special {
        format!(r"\{c}")
    } else if c.is_control() || (place == Place::OutsideClass && c.is_ascii_digit()) {
        // After `\0`, a digit would make an octal escape.
        format!(r"\x{:02X}", u32::from(c))
    } else {
        c.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::{refuses, respell};

    #[test]
    fn only_what_javascript_refuses_is_respelt() {
        for (written, respelt) in [
            (r"^\d{3}\-\d{4}$", r"^\d{3}-\d{4}$"),
            (r"\_\@\:\/\.", r"_@:\/\."),
            (r"[\w-.][a\-z]", r"[\w\-.][a\-z]"),
            (r"[\w-a-z]", r"[\w\-a\-z]"),
            (r"a{,5}]", r"a\{,5\}\]"),
            (r"\p{Greek}\P{lu}", r"\p{Script=Greek}\P{Lu}"),
            (r"\p{is old-italic}", r"\p{Script=Old_Italic}"),
            (r"\p{scx:grek}", r"\p{scx=Grek}"),
            (r"(?<a>x)(?<a>y)(?<1>z)", r"(?<a>x)(?:y)(?:z)"),
            (r"\b+\01", r"(?:\b)+\x001"),
        ] {
            assert!(refuses(written) && !refuses(respelt), "{written}");
            assert_eq!(respell(written), respelt);
        }
    }

    #[test]
    fn a_pattern_that_the_checker_refuses_is_judged_too() {
        for taken in [r"(a)\1", r"\k<a>(?<a>.)", r"[\uD800-\uDFFF]", r"(?<!a)b"] {
            assert!(!refuses(taken), "{taken}");
        }
        for refused in [
            r"(?:a)\1",
            r"\k<a>",
            "(?=a)*",
            "(a",
            "a)",
            "[z-a]",
            "a{3,2}",
            "(?i)a",
            r"\A",
            r"\p{No such}",
        ] {
            assert!(refuses(refused), "{refused}");
        }
    }
}
