//! A key, or the name of a variant, as serde reads it.

use std::str::FromStr;

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeSeed, EnumAccess, Error as _, Unexpected, Visitor};

use super::error::{Cause, Error, Identity};

#[derive(Clone, Copy)]
pub(crate) enum Word<'a> {
    Text(&'a str),
    /// If serde reads this as the name of a field or a variant, decoding ends with its
    /// [`Identity`]. If serde copies it, it is plain text.
    Asked(&'a str),
    /// A field or a variant by its position, which serde's derive takes in place of a name.
    Position(u64),
}

impl Word<'_> {
    /// A map's key as a number or a boolean. Only the usual spelling is taken, so that `"1"` and
    /// `"01"` cannot both be sent, and one value overwrite the other.
    fn parse<T: FromStr + ToString>(self) -> Result<T, Error> {
        if let Self::Text(text) = self
            && let Ok(key) = text.parse::<T>()
            && key.to_string() == text
        {
            return Ok(key);
        }
        Err(Error::invalid_type(
            Unexpected::Other("this key"),
            &"a key in the usual spelling of its type",
        ))
    }
}

macro_rules! parsed_keys {
    ($($deserialize:ident => $visit:ident,)*) => {$(
        fn $deserialize<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.parse()?)
        }
    )*};
}

impl<'a> de::Deserializer<'a> for Word<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match self {
            Self::Text(text) | Self::Asked(text) => visitor.visit_borrowed_str(text),
            Self::Position(position) => visitor.visit_u64(position),
        }
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let identifier = self.deserialize_any(visitor)?;
        match self {
            Self::Asked(_) => Err(Error::new(Cause::Identified(Identity::of(&identifier)))),
            Self::Text(_) | Self::Position(_) => Ok(identifier),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _name: &'static str,
        _variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_enum(self)
    }

    parsed_keys! {
        deserialize_bool => visit_bool,
        deserialize_i8 => visit_i8,
        deserialize_i16 => visit_i16,
        deserialize_i32 => visit_i32,
        deserialize_i64 => visit_i64,
        deserialize_i128 => visit_i128,
        deserialize_u8 => visit_u8,
        deserialize_u16 => visit_u16,
        deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64,
        deserialize_u128 => visit_u128,
        deserialize_f32 => visit_f32,
        deserialize_f64 => visit_f64,
    }

    serde::forward_to_deserialize_any! {
        <W: Visitor<'a>>
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct ignored_any
    }
}

/// A word alone is a unit variant.
impl<'a> EnumAccess<'a> for Word<'a> {
    type Error = Error;
    type Variant = <BorrowedStrDeserializer<'a, Error> as EnumAccess<'a>>::Variant;

    fn variant_seed<S: DeserializeSeed<'a>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), Error> {
        let variant = seed.deserialize(self)?;
        // serde has a type for the content of a unit variant, and hands it out only in this way.
        let (de::IgnoredAny, no_content) = BorrowedStrDeserializer::new("").variant()?;
        Ok((variant, no_content))
    }
}
