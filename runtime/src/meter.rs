//! Estimating the memory that JSON takes once it is parsed. Every limit on memory goes by this.
//!
//! The figures are those of serde_json's `Value`, which rmcp, a hook or a function may make of any
//! argument. Our own tree is smaller.
#![cfg_attr(not(any(feature = "stdio", feature = "http")), allow(dead_code))]

use crate::json::Json;

// Roughly what serde_json allocates: one node of a B-tree, a list of four values, and one more
// value with its string.
const OBJECT_BYTES: usize = 640;
const LIST_BYTES: usize = 144;
const ITEM_BYTES: usize = 64;

// The bytes round a string, and round a list or an object.
const QUOTES: usize = 2;
const BRACKETS: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Size {
    pub(crate) depth: usize,
    /// No more than its length as compact JSON before escaping, since an escape, a number and a
    /// literal each count as one byte.
    pub(crate) least_bytes: usize,
    /// The memory of its objects, lists and their items, apart from the contents of strings.
    nodes: usize,
}

impl Size {
    pub(crate) fn memory(&self) -> usize {
        self.least_bytes.saturating_add(self.nodes)
    }
}

/// What the last byte was part of.
#[derive(Clone, Copy, Default, PartialEq)]
enum Lexeme {
    #[default]
    Punctuation,
    /// A number or a literal.
    Word,
    String,
    Backslash,
    /// A `\u` escape, with this many digits to come.
    Digits(u8),
}

/// Measures text as it comes, in constant memory. It follows strings and brackets, and judges
/// nothing.
#[derive(Default)]
pub(crate) struct Meter {
    lexeme: Lexeme,
    pub(crate) open_brackets: usize,
    pub(crate) size: Size,
}

impl Meter {
    pub(crate) fn is_in_string(&self) -> bool {
        !matches!(self.lexeme, Lexeme::Punctuation | Lexeme::Word)
    }

    /// Measures the first byte, or a whole run of a string's plain bytes. Gives how many it took.
    pub(crate) fn step(&mut self, bytes: &[u8]) -> usize {
        if self.lexeme == Lexeme::String {
            let run = memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len());
            if run > 0 {
                self.count(run);
                return run;
            }
        }
        let Some(&byte) = bytes.first() else {
            return 0;
        };
        self.lexeme = match (self.lexeme, byte) {
            (Lexeme::Punctuation | Lexeme::Word, _) => self.step_outside_string(byte),
            (Lexeme::String, b'"') => {
                self.count(1);
                Lexeme::Punctuation
            }
            (Lexeme::String, _) => {
                self.count(1);
                Lexeme::Backslash
            }
            (Lexeme::Backslash, b'u') => Lexeme::Digits(4),
            (Lexeme::Backslash, _) => Lexeme::String,
            // An escape that is cut short must not swallow the end of its string.
            (Lexeme::Digits(_), b'"') => Lexeme::Punctuation,
            (Lexeme::Digits(_), b'\\') => Lexeme::Backslash,
            (Lexeme::Digits(1), _) => Lexeme::String,
            (Lexeme::Digits(left), _) => Lexeme::Digits(left - 1),
        };
        1
    }

    fn step_outside_string(&mut self, byte: u8) -> Lexeme {
        let (mut next, mut allocated) = (Lexeme::Punctuation, 0);
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => return next,
            b'"' => next = Lexeme::String,
            b'{' | b'[' => {
                self.open_brackets = self.open_brackets.saturating_add(1);
                self.size.depth = self.size.depth.max(self.open_brackets);
                allocated = if byte == b'{' {
                    OBJECT_BYTES
                } else {
                    LIST_BYTES
                };
            }
            b'}' | b']' => self.open_brackets = self.open_brackets.saturating_sub(1),
            b',' | b':' => allocated = ITEM_BYTES,
            _ if self.lexeme == Lexeme::Word => return Lexeme::Word,
            _ => next = Lexeme::Word,
        }
        self.count(1);
        self.size.nodes = self.size.nodes.saturating_add(allocated);
        next
    }

    fn count(&mut self, bytes: usize) {
        self.size.least_bytes = self.size.least_bytes.saturating_add(bytes);
    }
}

/// What [`Meter`] gives for the value's text.
pub(crate) fn memory_of(json: &Json) -> usize {
    const SEPARATOR_BYTES: usize = 1 + ITEM_BYTES;
    match json {
        Json::String(text) => text.len() + QUOTES,
        Json::Array(items) => {
            let commas = items.len().saturating_sub(1);
            let inside: usize = items.iter().map(memory_of).sum();
            LIST_BYTES + BRACKETS + commas * SEPARATOR_BYTES + inside
        }
        Json::Object(fields) => {
            let commas_and_colons = (2 * fields.len()).saturating_sub(1);
            let members = fields
                .iter()
                .map(|(key, it)| key.len() + QUOTES + memory_of(it));
            OBJECT_BYTES + BRACKETS + commas_and_colons * SEPARATOR_BYTES + members.sum::<usize>()
        }
        Json::Null | Json::Bool(_) | Json::Number(_) => 1,
    }
}

/// For a short text this is an upper bound, which is much quicker to find.
pub(crate) fn memory_of_text(text: &[u8]) -> usize {
    const SHORT_BYTES: usize = 1 << 10;
    if text.len() <= SHORT_BYTES {
        let brackets = memchr::memchr2_iter(b'{', b'[', text).count();
        // An item takes at least two bytes, as in `1,`.
        return brackets * OBJECT_BYTES + text.len() * (1 + ITEM_BYTES / 2);
    }
    let mut meter = Meter::default();
    let mut rest = text;
    while !rest.is_empty() {
        rest = &rest[meter.step(rest)..];
    }
    meter.size.memory()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn memory_goes_by_shape() {
        let code = json!("{},".repeat(5000));
        assert_eq!(memory_of(&Json::from(&code)), 15_002);
        let objects = json!(vec![json!({ "": 0 }); 2000]);
        assert!(memory_of(&Json::from(&objects)) > 2000 * OBJECT_BYTES);
        let mixed = json!(vec![
            json!({ "é\n": [[], {}, null, -1.5], "b": "\u{1}" });
            50
        ]);
        for value in [code, objects, mixed] {
            let text = format!("{value:#}");
            assert_eq!(
                memory_of_text(text.as_bytes()),
                memory_of(&Json::from(&value))
            );
        }
    }

    #[test]
    fn a_short_text_is_never_underrated() {
        let nested = (0..50).fold(json!(0), |inner, _| json!({ "": inner }));
        for value in [nested, json!(vec![0; 400]), json!(vec![json!([]); 300])] {
            assert!(memory_of_text(value.to_string().as_bytes()) >= memory_of(&Json::from(&value)));
        }
    }
}
