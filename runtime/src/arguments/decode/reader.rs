//! Our `Deserializer`. It reads a JSON value as serde_json's does, but it refuses to skip a value,
//! bounds what serde copies, and can show the value with [`Edits`].

use std::cell::Cell;

use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::de::{self, DeserializeSeed, Error as _, MapAccess, SeqAccess, Visitor};

use super::edits::{Edit, Edits, Entry, Shown};
use super::error::{Cause, Error};
use super::word::Word;
use crate::json::{self, Json};

/// The name by which serde_json's `RawValue` asks for a value as text.
const RAW_VALUE: &str = "$serde_json::private::RawValue";

/// With some of serde_json's features, a `Value` parses the text under such a key, and so would hold
/// what was never checked.
const RESERVED: &str = "$serde_json::private::";

/// How much serde may still copy.
pub(crate) struct Allowance {
    /// Counted in values and keys.
    left: Cell<usize>,
    /// How many variants may each copy the next level. It is 0 unless the type is recursive.
    branching: usize,
}

impl Allowance {
    pub(crate) fn new(values: usize, branching: usize) -> Self {
        Self {
            left: values.into(),
            branching,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub(crate) value: &'a Json,
    edits: Option<&'a Edits<'a>>,
    shown: Shown,
    allowance: &'a Allowance,
    /// How often serde may copy the list or object that holds this value.
    copies: usize,
}

impl std::fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

/// A value as serde is to see it. Working that out needs no visitor, so it is compiled only once.
enum Input<'a> {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Word(Word<'a>),
    List(Items<'a>),
    Object(Entries<'a>),
    Spoilt,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        value: &'a Json,
        edits: Option<&'a Edits<'a>>,
        allowance: &'a Allowance,
    ) -> Self {
        Self {
            value,
            edits,
            shown: Shown::WithEdits,
            allowance,
            copies: 0,
        }
    }

    #[inline]
    fn input(self) -> Input<'a> {
        if self.shown == Shown::Spoilt {
            return Input::Spoilt;
        }
        if self.shown == Shown::WithEdits
            && let Some(edit) = self.edits.and_then(|edits| edits.get(self.value))
        {
            return match edit {
                Edit::Word(word) => Input::Word(*word),
                Edit::Items(items) => self.list(items),
                Edit::Entries(entries) => self.object(Source::Edited(entries.iter())),
            };
        }
        match self.value {
            Json::Null => Input::Null,
            Json::Bool(value) => Input::Bool(*value),
            Json::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(unsigned), _) => Input::Unsigned(unsigned),
                (None, Some(signed)) => Input::Signed(signed),
                // The schema has refused a number that no double holds.
                (None, None) => Input::Float(number.as_f64().unwrap_or(f64::NAN)),
            },
            Json::String(text) => Input::Word(Word::Text(text)),
            Json::Array(items) => self.list(items),
            Json::Object(fields) => self.object(Source::Sent(fields.iter())),
        }
    }

    fn list(self, items: &'a [Json]) -> Input<'a> {
        Input::List(Items {
            list: self,
            rest: items.iter(),
        })
    }

    fn object(self, rest: Source<'a>) -> Input<'a> {
        Input::Object(Entries {
            object: self,
            rest,
            pending: None,
        })
    }

    fn visit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.input() {
            Input::Spoilt => visitor.visit_bytes(&[0xFF]),
            Input::Null => visitor.visit_unit(),
            Input::Bool(value) => visitor.visit_bool(value),
            Input::Unsigned(number) => visitor.visit_u64(number),
            Input::Signed(number) => visitor.visit_i64(number),
            Input::Float(number) => visitor.visit_f64(number),
            Input::Word(word) => de::Deserializer::deserialize_any(word, visitor),
            Input::List(mut items) => {
                let value = visitor.visit_seq(&mut items)?;
                nothing_is_left(items.rest.len())?;
                Ok(value)
            }
            Input::Object(mut entries) => {
                let value = visitor.visit_map(&mut entries)?;
                nothing_is_left(entries.left())?;
                Ok(value)
            }
        }
    }

    /// serde copies a value by asking for it with no type. In a recursive type it may then copy
    /// each level again, from its own copy and out of our sight. So all those copies are paid for
    /// now.
    fn pay_for_copies(&mut self) -> Result<(), Error> {
        let size = match self.value {
            Json::Array(items) => items.len(),
            Json::Object(fields) => fields.len() * 2,
            _ => return Ok(()),
        };
        let Allowance { left, branching } = self.allowance;
        self.copies = self.copies.saturating_mul(*branching).saturating_add(1);
        let Some(rest) = left.get().checked_sub(size.saturating_mul(self.copies)) else {
            return Err(Error::new(Cause::TooMuchWork));
        };
        left.set(rest);
        Ok(())
    }

    fn give_to<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self)
            .map_err(|error| error.within(self.value))
    }
}

fn nothing_is_left(left: usize) -> Result<(), Error> {
    if left == 0 {
        Ok(())
    } else {
        Err(Error::invalid_length(left, &"nothing more"))
    }
}

/// The methods in which serde names a type. It makes no copy in those.
macro_rules! read_in_place {
    ($($deserialize:ident($($parameter:ty),*))*) => {$(
        fn $deserialize<V: Visitor<'a>>(self, $(_: $parameter,)* visitor: V) -> Result<V::Value, Error> {
            self.visit(visitor)
        }
    )*};
}

impl<'a> de::Deserializer<'a> for Reader<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(mut self, visitor: V) -> Result<V::Value, Error> {
        self.pay_for_copies()?;
        self.visit(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        // A question may be asked of arguments that have unknown keys.
        if self.edits.is_some() {
            visitor.visit_unit()
        } else {
            Err(Error::new(Cause::Skipped))
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() && self.shown != Shown::Spoilt {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if name == RAW_VALUE && self.shown != Shown::Spoilt {
            let text = [(RAW_VALUE, self.value.to_string())];
            return visitor.visit_map(MapDeserializer::new(text.into_iter()));
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.input() {
            Input::Word(word) => visitor.visit_enum(word),
            Input::Object(mut entries) => {
                let value = visitor.visit_enum(MapAccessDeserializer::new(&mut entries))?;
                nothing_is_left(entries.left())?;
                Ok(value)
            }
            _ => self.visit(visitor),
        }
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.input() {
            Input::Word(word) => word.deserialize_identifier(visitor),
            _ => self.visit(visitor),
        }
    }

    read_in_place! {
        deserialize_bool() deserialize_char() deserialize_str() deserialize_string()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64() deserialize_bytes() deserialize_byte_buf()
        deserialize_unit() deserialize_unit_struct(&'static str)
        deserialize_seq() deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize)
        deserialize_map() deserialize_struct(&'static str, &'static [&'static str])
    }
}

struct Items<'a> {
    list: Reader<'a>,
    rest: std::slice::Iter<'a, Json>,
}

impl<'a> SeqAccess<'a> for Items<'a> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        match self.rest.next() {
            Some(value) => Reader { value, ..self.list }.give_to(seed).map(Some),
            None => Ok(None),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

struct Entries<'a> {
    object: Reader<'a>,
    rest: Source<'a>,
    /// The value whose key was read last.
    pending: Option<Reader<'a>>,
}

enum Source<'a> {
    Sent(json::Iter<'a>),
    Edited(std::slice::Iter<'a, Entry<'a>>),
}

impl<'a> Entries<'a> {
    /// Moves on to the next entry, and gives its key and its value.
    #[inline]
    fn advance(&mut self) -> Option<(Word<'a>, &'a Json)> {
        let entry = match &mut self.rest {
            Source::Sent(fields) => {
                let (key, value) = fields.next()?;
                Entry::new(Word::Text(key), value)
            }
            Source::Edited(entries) => *entries.next()?,
        };
        let mut value = Reader {
            value: entry.value,
            ..self.object
        };
        if entry.shown != Shown::WithEdits {
            value.shown = entry.shown;
        }
        self.pending = Some(value);
        Some((entry.key, entry.value))
    }

    fn left(&self) -> usize {
        match &self.rest {
            Source::Sent(fields) => fields.len(),
            Source::Edited(entries) => entries.len(),
        }
    }
}

impl<'a> MapAccess<'a> for Entries<'a> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some((key, value)) = self.advance() else {
            return Ok(None);
        };
        if matches!(key, Word::Text(key) if key.starts_with(RESERVED)) {
            return Err(Error::custom("the key is serde_json's own").within(value));
        }
        let key = seed.deserialize(key).map_err(|error| error.within(value))?;
        Ok(Some(key))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Error> {
        match self.pending.take() {
            Some(value) => value.give_to(seed),
            None => Err(Error::custom("a value was read before its key")),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left())
    }
}
