//! Finding a message's id, method and arguments in one pass over its bytes, in constant memory.
//!
//! This is no parser. It follows strings and brackets, and judges nothing, so it also finds the id
//! of a message that is too long to keep, too deep to parse, or malformed. The id may come last, as
//! the TypeScript SDK writes it.
//!
//! It reads the members of two objects: the message, and its `params`. In
//! `{"params":{"arguments":[1,{}]},"id":7}` it reads the key `params` up to the colon, and steps in
//! at the brace. It reads the key `arguments`, and measures the value, which ends at the first
//! comma or brace that is in none of its own brackets. That brace also ends `params`. After the
//! comma it reads the key `id`, and keeps the text `7` to parse.

use std::mem;
use std::ops::Range;

use rmcp::model::RequestId;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::limits::OBJECT_BYTES;

/// The longest key, id or method that is read.
const TOKEN_BYTES: usize = 1024;

// Roughly what serde_json allocates: a list of four values, and one more value with its string.
const LIST_BYTES: usize = 144;
const ITEM_BYTES: usize = 64;

/// What a message says of itself.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Heading {
    pub(crate) id: Id,
    pub(crate) kind: Kind,
}

#[derive(Debug, Default, PartialEq)]
#[doc(hidden)]
pub enum Id {
    #[default]
    Absent,
    Unreadable,
    Known(RequestId),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub enum Kind {
    #[default]
    Unknown,
    /// Its method is `tools/call`.
    Call,
    OtherMethod,
    /// It has a `result` or an `error`, and no method.
    Answer,
}

/// Where a value is in the message, and how large it is.
#[derive(Debug, PartialEq)]
pub(super) struct Span {
    pub(super) range: Range<usize>,
    pub(super) size: Size,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Size {
    pub(super) depth: usize,
    /// No more than its length as compact JSON before escaping, since an escape, a number and a
    /// literal each count as one byte. Arguments that pass are measured exactly once they are
    /// parsed.
    pub(super) least_bytes: usize,
    /// An estimate of its memory once parsed, apart from the contents of strings.
    pub(super) tree_bytes: usize,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Id,
    Method,
    Result,
    Error,
    Params,
    Arguments,
    #[serde(other)]
    Other,
}

/// The object whose members are being read.
#[derive(Clone, Copy, Default, PartialEq)]
enum Object {
    #[default]
    Message,
    Params,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    BeforeMessage,
    InKey,
    InValue(Key),
    AfterMessage,
    /// No member is looked for, and all is measured.
    Throughout,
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

#[derive(Default)]
pub(super) struct Scanner {
    position: usize,
    object: Object,
    place: Place,
    lexeme: Lexeme,
    /// The text of the key, id or method being read.
    token: Vec<u8>,
    value_start: usize,
    /// How many of the value's own brackets are open.
    open_brackets: usize,
    size: Size,
    heading: Heading,
    arguments: Option<Span>,
}

impl Scanner {
    /// How many bytes it has been fed.
    pub(super) fn position(&self) -> usize {
        self.position
    }

    pub(super) fn feed(&mut self, mut bytes: &[u8]) {
        while let Some(&byte) = bytes.first() {
            let length = if self.lexeme == Lexeme::String && !is_special_in_string(byte) {
                let run = bytes.iter().position(|byte| is_special_in_string(*byte));
                let run = run.unwrap_or(bytes.len());
                self.keep(&bytes[..run]);
                self.count(run);
                run
            } else {
                self.step(byte);
                1
            };
            self.position = self.position.saturating_add(length);
            bytes = &bytes[length..];
        }
    }

    /// The heading, and the member `arguments` of `params` if there was a whole one.
    pub(super) fn finish(self) -> (Heading, Option<Span>) {
        (self.heading, self.arguments)
    }

    fn step(&mut self, byte: u8) {
        let next = match (self.lexeme, byte) {
            (Lexeme::Punctuation | Lexeme::Word, _) => return self.step_outside_string(byte),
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
        self.lexeme = next;
        self.keep(&[byte]);
    }

    fn step_outside_string(&mut self, byte: u8) {
        let previous = mem::take(&mut self.lexeme);
        let is_outermost = self.open_brackets == 0;
        match (self.place, byte) {
            (Place::AfterMessage, _) => {}
            (Place::BeforeMessage, b'{') => self.begin_key(),
            // White space, and the bytes of a byte order mark.
            (Place::BeforeMessage, b' ' | b'\t' | b'\r' | b'\n' | 0xEF | 0xBB | 0xBF) => {}
            (Place::BeforeMessage, _) => self.place = Place::AfterMessage,
            (Place::InKey, b':') => self.begin_value(),
            (Place::InKey, b'}') => self.end_object(),
            (Place::InValue(Key::Params), b'{') if is_outermost => {
                self.object = Object::Params;
                self.begin_key();
            }
            (Place::InValue(key), b',') if is_outermost => {
                self.end_value(key);
                self.begin_key();
            }
            (Place::InValue(key), b'}') if is_outermost => {
                self.end_value(key);
                self.end_object();
            }
            _ => {
                self.keep(&[byte]);
                self.measure(byte, previous);
            }
        }
    }

    /// Counts a byte that is outside any string.
    fn measure(&mut self, byte: u8, previous: Lexeme) {
        let mut allocated = 0;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => return,
            b'"' => self.lexeme = Lexeme::String,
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
            _ => {
                self.lexeme = Lexeme::Word;
                if previous == Lexeme::Word {
                    return;
                }
            }
        }
        self.count(1);
        self.size.tree_bytes = self.size.tree_bytes.saturating_add(allocated);
    }

    fn count(&mut self, bytes: usize) {
        self.size.least_bytes = self.size.least_bytes.saturating_add(bytes);
    }

    /// Keeps one byte more than a token may have, by which `parse_token` knows one that is too
    /// long.
    fn keep(&mut self, bytes: &[u8]) {
        if let Place::InKey | Place::InValue(Key::Id | Key::Method) = self.place {
            let room = TOKEN_BYTES + 1 - self.token.len();
            self.token
                .extend_from_slice(&bytes[..bytes.len().min(room)]);
        }
    }

    fn parse_token<T: DeserializeOwned>(&self) -> Option<T> {
        if self.token.len() > TOKEN_BYTES {
            return None;
        }
        serde_json::from_slice(&self.token).ok()
    }

    fn begin_key(&mut self) {
        self.place = Place::InKey;
        self.token.clear();
    }

    fn begin_value(&mut self) {
        let key = match (self.object, self.parse_token()) {
            (Object::Params, Some(Key::Arguments)) => Key::Arguments,
            (Object::Params, _) | (Object::Message, None | Some(Key::Arguments)) => Key::Other,
            (Object::Message, Some(key)) => key,
        };
        if matches!(key, Key::Result | Key::Error) && self.heading.kind == Kind::Unknown {
            self.heading.kind = Kind::Answer;
        }
        self.place = Place::InValue(key);
        self.token.clear();
        self.value_start = self.position.saturating_add(1);
        self.open_brackets = 0;
        self.size = Size::default();
    }

    fn end_value(&mut self, key: Key) {
        match key {
            Key::Id => self.heading.id = self.parse_token().map_or(Id::Unreadable, Id::Known),
            Key::Method => {
                self.heading.kind = match self.parse_token::<String>().as_deref() {
                    Some("tools/call") => Kind::Call,
                    _ => Kind::OtherMethod,
                };
            }
            Key::Arguments => {
                self.arguments = Some(Span {
                    range: self.value_start..self.position,
                    size: self.size,
                });
            }
            Key::Result | Key::Error | Key::Params | Key::Other => {}
        }
    }

    fn end_object(&mut self) {
        self.open_brackets = 0;
        self.place = match mem::take(&mut self.object) {
            Object::Params => Place::InValue(Key::Other),
            Object::Message => Place::AfterMessage,
        };
    }
}

/// An estimate of the memory of a whole text once parsed, apart from the contents of strings.
pub(super) fn tree_bytes(text: &[u8]) -> usize {
    let mut scanner = Scanner {
        place: Place::Throughout,
        ..Scanner::default()
    };
    scanner.feed(text);
    scanner.size.tree_bytes
}

fn is_special_in_string(byte: u8) -> bool {
    matches!(byte, b'"' | b'\\')
}

#[cfg(test)]
mod tests;
