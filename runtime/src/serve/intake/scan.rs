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

use crate::meter::{Meter, Size};

/// The longest key, id or method that is read.
const TOKEN_BYTES: usize = 1024;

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
    /// Its method is `subscriptions/listen`.
    Subscription,
    OtherMethod,
    /// It has a `result` or an `error`, and no method.
    Answer,
    /// It is a list, and may be a batch of messages.
    List,
}

/// Where a value is in the message, and how large it is.
#[derive(Debug, PartialEq)]
pub(super) struct Span {
    pub(super) range: Range<usize>,
    pub(super) size: Size,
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
}

#[derive(Default)]
pub(super) struct Scanner {
    position: usize,
    object: Object,
    place: Place,
    /// The text of the key, id or method being read.
    token: Vec<u8>,
    value_start: usize,
    /// It starts afresh with each value.
    meter: Meter,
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
            let mut length = 1;
            if self.meter.is_in_string() || !self.steer(byte) {
                length = self.meter.step(bytes);
                self.keep(&bytes[..length]);
            }
            self.position = self.position.saturating_add(length);
            bytes = &bytes[length..];
        }
    }

    /// The heading, and the member `arguments` of `params` if there was a whole one.
    pub(super) fn finish(self) -> (Heading, Option<Span>) {
        (self.heading, self.arguments)
    }

    /// Follows the message's own punctuation. `false` means that the byte is part of a key or of a
    /// value.
    fn steer(&mut self, byte: u8) -> bool {
        let is_outermost = self.meter.open_brackets == 0;
        match (self.place, byte) {
            (Place::AfterMessage, _) => {}
            (Place::BeforeMessage, b'{') => self.begin_key(),
            // White space, and the bytes of a byte order mark.
            (Place::BeforeMessage, b' ' | b'\t' | b'\r' | b'\n' | 0xEF | 0xBB | 0xBF) => {}
            (Place::BeforeMessage, b'[') => {
                self.heading.kind = Kind::List;
                self.place = Place::AfterMessage;
            }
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
            _ => return false,
        }
        true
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
        self.meter = Meter::default();
    }

    fn end_value(&mut self, key: Key) {
        match key {
            Key::Id => self.heading.id = self.parse_token().map_or(Id::Unreadable, Id::Known),
            Key::Method => {
                self.heading.kind = match self.parse_token::<String>().as_deref() {
                    Some("tools/call") => Kind::Call,
                    Some("subscriptions/listen") => Kind::Subscription,
                    _ => Kind::OtherMethod,
                };
            }
            Key::Arguments => {
                self.arguments = Some(Span {
                    range: self.value_start..self.position,
                    size: self.meter.size,
                });
            }
            Key::Result | Key::Error | Key::Params | Key::Other => {}
        }
    }

    fn end_object(&mut self) {
        self.meter = Meter::default();
        self.place = match mem::take(&mut self.object) {
            Object::Params => Place::InValue(Key::Other),
            Object::Message => Place::AfterMessage,
        };
    }
}

#[cfg(test)]
mod tests;
