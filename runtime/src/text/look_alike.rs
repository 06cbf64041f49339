//! Two texts that differ, though a reader cannot see it.

use std::fmt::Write;

use super::escape::is_invisible;
use super::words::first_few;

/// The most bytes of a text that is compared, since it may be quoted whole.
const LONGEST: usize = 400;
/// The most characters of a difference that are looked at.
const LONGEST_DIFFERENCE: usize = 16;

/// Signs and letters, and the ASCII character that they are taken for.
const TWINS: [(&str, char); 3] = [("‘’ʼ′", '\''), ("“”″", '"'), ("‐‑‒–—−", '-')];
const CYRILLIC_AND_GREEK: (&str, &str) = (
    "аеорсухіјѕАВЕКМНОРСТХοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ",
    "aeopcyxijsABEKMHOPCTXoABEZHIKMNOPTYX",
);
/// A combining accent, the letters that have it built in, and those letters without it. macOS has
/// stored names in the one form, and keyboards write the other.
const ACCENTS: [(char, &str, &str); 11] = [
    ('\u{300}', "àèìòùÀÈÌÒÙ", "aeiouAEIOU"),
    ('\u{301}', "áćéíńóśúýźÁĆÉÍŃÓŚÚÝŹ", "aceinosuyzACEINOSUYZ"),
    ('\u{302}', "âêîôûÂÊÎÔÛ", "aeiouAEIOU"),
    ('\u{303}', "ãñõÃÑÕ", "anoANO"),
    ('\u{306}', "ăğйĂĞЙ", "agиAGИ"),
    ('\u{307}', "ėżĖİŻ", "ezEIZ"),
    ('\u{308}', "äëïöüÿёÄËÏÖÜŸЁ", "aeiouyeAEIOUYE"),
    ('\u{30A}', "åůÅŮ", "auAU"),
    ('\u{30C}', "čďěňřšťžČĎĚŇŘŠŤŽ", "cdenrstzCDENRSTZ"),
    ('\u{327}', "çşţÇŞŢ", "cstCST"),
    ('\u{328}', "ąęĄĘ", "aeAE"),
];

/// An item that looks like what was sent, and is not.
pub(crate) struct LookAlike<'a> {
    sent: &'a str,
    pub(crate) item: &'a str,
}

impl<'a> LookAlike<'a> {
    /// The first such item. None of them may equal `sent`.
    pub(crate) fn among(sent: &'a str, items: &'a [String]) -> Option<Self> {
        if sent.len() > LONGEST {
            return None;
        }
        let seen = as_seen(sent);
        let is_alike = |item: &&String| item.len() <= LONGEST && as_seen(item) == seen;
        let item = items.iter().find(is_alike)?;
        Some(Self { sent, item })
    }

    pub(crate) fn in_words(&self) -> String {
        let (item, sent) = differing_parts(self.item, self.sent);
        format!(
            "What you sent only looks like {}, which has {} where you sent {}.",
            exact_literal(self.item),
            code_points(&item),
            code_points(&sent),
        )
    }
}

/// The text in a form that is equal for those that look the same.
fn as_seen(text: &str) -> String {
    let mut seen = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_whitespace() {
            if !seen.is_empty() && !seen.ends_with(' ') {
                seen.push(' ');
            }
        } else if c.is_ascii_graphic() {
            seen.push(c);
        } else if let Some(parts) = letter_and_accent(c) {
            seen.extend(parts);
        } else if !is_invisible(None, c) {
            seen.push(ascii_twin(c).unwrap_or(c));
        }
    }
    seen.truncate(seen.trim_end().len());
    seen
}

/// The character of `to` that is where `from` has this one.
fn translate(c: char, from: &str, to: &str) -> Option<char> {
    to.chars().nth(from.chars().position(|known| known == c)?)
}

fn letter_and_accent(c: char) -> Option<[char; 2]> {
    let mut accents = ACCENTS.iter();
    accents.find_map(|(accent, with, without)| Some([translate(c, with, without)?, *accent]))
}

fn ascii_twin(c: char) -> Option<char> {
    let sign = TWINS.iter().find(|(twins, _)| twins.contains(c));
    let (letters, latin) = CYRILLIC_AND_GREEK;
    sign.map(|(_, ascii)| *ascii)
        .or_else(|| translate(c, letters, latin))
}

/// The first stretch in which the two differ, as each of them has it.
fn differing_parts(a: &str, b: &str) -> (Vec<char>, Vec<char>) {
    let same = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    let rest = |text: &str| Vec::from_iter(text.chars().skip(same).take(LONGEST_DIFFERENCE));
    let (a, b) = (rest(a), rest(b));
    // The shortest stretches after which they agree again, or end.
    for total in 1..a.len() + b.len() {
        for in_a in total.saturating_sub(b.len())..=total.min(a.len()) {
            let (part_a, part_b) = (&a[..in_a], &b[..total - in_a]);
            let seen = |part: &[char]| as_seen(&String::from_iter(part));
            if a.get(in_a) == b.get(total - in_a) && seen(part_a) == seen(part_b) {
                return (part_a.to_vec(), part_b.to_vec());
            }
        }
    }
    (a, b)
}

fn code_points(part: &[char]) -> String {
    if part.is_empty() {
        return "nothing".to_owned();
    }
    let name = |c: &char| match c {
        ' ' => "a space".to_owned(),
        '\u{A0}' | '\u{202F}' => format!("a no-break space (U+{:04X})", u32::from(*c)),
        _ => format!("U+{:04X}", u32::from(*c)),
    };
    first_few(part.iter().map(name), 4)
}

/// A JSON string with an escape for each character in doubt, so that copying it is exact.
fn exact_literal(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        let is_plain = c == ' ' || c.is_ascii_graphic();
        if c == '"' || c == '\\' {
            literal.extend(['\\', c]);
        } else if is_plain || (c.is_alphabetic() && as_seen(&c.to_string()) == c.to_string()) {
            literal.push(c);
        } else {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(literal, "\\u{unit:04x}");
            }
        }
    }
    literal + "\""
}
