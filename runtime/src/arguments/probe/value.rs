//! The values that a probe is made of, and how serde reads them.

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{Deserializer, IntoDeserializer, Visitor};
use serde_json::{Number, Value};

use super::event::{Event, ProbeError, record};

/// How many bytes of text cost as much fuel as one value.
pub(in crate::arguments) const BYTES_PER_VALUE: usize = 32;

/// JSON, and a little more. A map keeps its order, may repeat a key, and may have a key that is no string.
#[derive(Clone, Debug)]
pub enum ProbeValue {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    List(Vec<ProbeValue>),
    Map(Vec<Entry>),
    /// `Some(None)`, which only an `Option<Option<T>>` can read, and JSON cannot say.
    SomeNone,
    /// Bytes that are not UTF-8. Every type refuses them, so if decoding succeeds, they were never looked at.
    Poison,
    /// Tells whether a list or an object is read in place, or is first copied, as an untagged enum does.
    Marker,
}

/// A key and its value.
pub(crate) type Entry = (ProbeValue, ProbeValue);

impl From<&str> for ProbeValue {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&Value> for ProbeValue {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(boolean) => Self::Bool(*boolean),
            Value::Number(number) => Self::Number(number.clone()),
            Value::String(text) => Self::Text(text.clone()),
            Value::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Value::Object(fields) => Self::Map(
                fields
                    .iter()
                    .map(|(key, field)| (key.as_str().into(), field.into()))
                    .collect(),
            ),
        }
    }
}

impl ProbeValue {
    pub(crate) fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// How many values it is made of, itself included. A long text costs as much to copy as many do.
    pub(in crate::arguments) fn count(&self) -> usize {
        match self {
            Self::List(items) => 1 + items.iter().map(Self::count).sum::<usize>(),
            Self::Map(entries) => {
                1 + entries
                    .iter()
                    .map(|(key, value)| key.count() + value.count())
                    .sum::<usize>()
            }
            Self::Text(text) => 1 + text.len() / BYTES_PER_VALUE,
            _ => 1,
        }
    }

    /// The nearest JSON: what it cannot say becomes `null`, or an empty key.
    pub(crate) fn to_json(&self) -> Value {
        match self {
            Self::Null | Self::SomeNone | Self::Poison | Self::Marker => Value::Null,
            Self::Bool(boolean) => (*boolean).into(),
            Self::Number(number) => number.clone().into(),
            Self::Text(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries
                .iter()
                .map(|(key, value)| (key.as_text().unwrap_or_default(), value.to_json()))
                .collect(),
        }
    }
}

fn visit_number<'de, V: Visitor<'de>>(number: &Number, visitor: V) -> Result<V::Value, ProbeError> {
    if let Some(unsigned) = number.as_u64() {
        visitor.visit_u64(unsigned)
    } else if let Some(signed) = number.as_i64() {
        visitor.visit_i64(signed)
    } else {
        visitor.visit_f64(number.as_f64().unwrap_or_default())
    }
}

fn map_of(
    entries: &[Entry],
) -> MapDeserializer<'_, impl Iterator<Item = (&ProbeValue, &ProbeValue)>, ProbeError> {
    MapDeserializer::new(entries.iter().map(|(key, value)| (key, value)))
}

/// The methods for numbers. They read digits in a string too, since that is how a map has a number as its key.
macro_rules! numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ProbeError> {
            match self.as_text().map(str::parse) {
                Some(Ok(number)) => visit_number(&number, visitor),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

/// The methods by which a type reads a list or an object in place. Each is given with its other parameters.
macro_rules! in_place {
    ($($method:ident($($parameter:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $parameter,)* visitor: V) -> Result<V::Value, ProbeError> {
            if let ProbeValue::Marker = self {
                record(Event::MarkerReadInPlace);
            }
            self.deserialize_any(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for &'de ProbeValue {
    type Error = ProbeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ProbeError> {
        match self {
            ProbeValue::Null | ProbeValue::Marker => visitor.visit_unit(),
            ProbeValue::Bool(boolean) => visitor.visit_bool(*boolean),
            ProbeValue::Number(number) => visit_number(number, visitor),
            ProbeValue::Text(text) => visitor.visit_borrowed_str(text),
            ProbeValue::List(items) => SeqDeserializer::new(items.iter()).deserialize_any(visitor),
            ProbeValue::Map(entries) => map_of(entries).deserialize_any(visitor),
            ProbeValue::SomeNone => visitor.visit_some(&ProbeValue::Null),
            ProbeValue::Poison => visitor.visit_borrowed_bytes(&[0xFF]),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ProbeError> {
        match self {
            ProbeValue::Null => visitor.visit_none(),
            ProbeValue::SomeNone => visitor.visit_some(&ProbeValue::Null),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, ProbeError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ProbeError> {
        match self {
            ProbeValue::Text(name) => visitor.visit_enum(name.as_str().into_deserializer()),
            ProbeValue::Map(entries) => {
                visitor.visit_enum(MapAccessDeserializer::new(map_of(entries)))
            }
            _ => self.deserialize_struct("", variants, visitor),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, ProbeError> {
        if let ProbeValue::Marker = self {
            record(Event::Names(fields));
        }
        self.deserialize_map(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ProbeError> {
        visitor.visit_unit()
    }

    /// A map's key may be a boolean in a string too.
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ProbeError> {
        match self.as_text().map(str::parse) {
            Some(Ok(boolean)) => visitor.visit_bool(boolean),
            _ => self.deserialize_any(visitor),
        }
    }

    numbers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_f32 deserialize_f64
    }

    in_place! {
        deserialize_seq()
        deserialize_map()
        deserialize_tuple(usize)
        deserialize_tuple_struct(&'static str, usize)
    }

    serde::forward_to_deserialize_any! { char str string bytes byte_buf unit unit_struct identifier }
}

impl<'de> IntoDeserializer<'de, ProbeError> for &'de ProbeValue {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
