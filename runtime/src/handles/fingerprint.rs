//! A hash of all that a value shows to serde, to tell whether it came back from JSON as it was.
//!
//! Comparing the JSON would not do: `Some(f64::NAN)`, `Some(None)` and `None` are all `null` there.
//! They make different calls on a `Serializer`, and those calls are what is hashed here.
//!
//! The items of a list or a map are hashed one by one and added up, so their order does not count.
//! A `HashSet` or a `HashMap` comes back in another order, and JSON itself never reorders a list.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::ser::{self, Serialize, Serializer};
use serde_json::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    pub(super) fn of<T: Serialize + ?Sized>(value: &T) -> Result<Self> {
        value.serialize(Fingerprinter)
    }
}

fn hash(parts: impl Hash) -> Fingerprint {
    let mut hasher = DefaultHasher::new();
    parts.hash(&mut hasher);
    Fingerprint(hasher.finish())
}

struct Fingerprinter;

/// Writes the methods for values that can be hashed as they are. The method's name tells the types
/// apart.
macro_rules! scalars {
    ($($method:ident($type:ty),)*) => {$(
        fn $method(self, value: $type) -> Result<Fingerprint> {
            Ok(hash((stringify!($method), value)))
        }
    )*};
}

impl Serializer for Fingerprinter {
    type Ok = Fingerprint;
    type Error = Error;
    type SerializeSeq = Compound;
    type SerializeTuple = Compound;
    type SerializeTupleStruct = Compound;
    type SerializeTupleVariant = Compound;
    type SerializeMap = Compound;
    type SerializeStruct = Compound;
    type SerializeStructVariant = Compound;

    scalars! {
        serialize_bool(bool),
        serialize_i8(i8),
        serialize_i16(i16),
        serialize_i32(i32),
        serialize_i64(i64),
        serialize_i128(i128),
        serialize_u8(u8),
        serialize_u16(u16),
        serialize_u32(u32),
        serialize_u64(u64),
        serialize_u128(u128),
        serialize_char(char),
        serialize_str(&str),
        serialize_bytes(&[u8]),
        serialize_unit_struct(&'static str),
    }

    fn serialize_f32(self, value: f32) -> Result<Fingerprint> {
        Ok(hash(("f32", value.to_bits())))
    }

    fn serialize_f64(self, value: f64) -> Result<Fingerprint> {
        Ok(hash(("f64", value.to_bits())))
    }

    fn serialize_none(self) -> Result<Fingerprint> {
        Ok(hash("none"))
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Fingerprint> {
        Ok(hash(("some", Fingerprint::of(value)?)))
    }

    fn serialize_unit(self) -> Result<Fingerprint> {
        Ok(hash("unit"))
    }

    fn serialize_unit_variant(self, name: &str, index: u32, _: &str) -> Result<Fingerprint> {
        Ok(hash(("unit variant", name, index)))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &str,
        value: &T,
    ) -> Result<Fingerprint> {
        Ok(hash(("newtype", name, Fingerprint::of(value)?)))
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &str,
        index: u32,
        _: &str,
        value: &T,
    ) -> Result<Fingerprint> {
        Ok(hash((
            "newtype variant",
            name,
            index,
            Fingerprint::of(value)?,
        )))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Compound> {
        Ok(Compound::new("list"))
    }

    fn serialize_tuple(self, _: usize) -> Result<Compound> {
        Ok(Compound::new("tuple"))
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Result<Compound> {
        Ok(Compound::new(("tuple struct", name)))
    }

    fn serialize_tuple_variant(
        self,
        name: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<Compound> {
        Ok(Compound::new(("tuple variant", name, index)))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Compound> {
        Ok(Compound::new("map"))
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<Compound> {
        Ok(Compound::new(("struct", name)))
    }

    fn serialize_struct_variant(
        self,
        name: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<Compound> {
        Ok(Compound::new(("struct variant", name, index)))
    }
}

/// A value with parts, while they are being added.
struct Compound {
    kind: Fingerprint,
    sum_of_parts: u64,
    /// In a map, the key whose value comes next.
    key: Option<Fingerprint>,
}

impl Compound {
    fn new(kind: impl Hash) -> Self {
        Self {
            kind: hash(kind),
            sum_of_parts: 0,
            key: None,
        }
    }

    fn add(&mut self, part: Fingerprint) {
        self.sum_of_parts = self.sum_of_parts.wrapping_add(part.0);
    }

    fn finish(self) -> Fingerprint {
        hash((self.kind, self.sum_of_parts))
    }
}

/// Implements the traits whose parts have no names.
macro_rules! unnamed_parts {
    ($($trait:ident::$method:ident,)*) => {$(
        impl ser::$trait for Compound {
            type Ok = Fingerprint;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
                self.add(Fingerprint::of(value)?);
                Ok(())
            }

            fn end(self) -> Result<Fingerprint> {
                Ok(self.finish())
            }
        }
    )*};
}

unnamed_parts! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field,
}

/// Implements the traits whose parts are named fields.
macro_rules! named_parts {
    ($($trait:ident,)*) => {$(
        impl ser::$trait for Compound {
            type Ok = Fingerprint;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<()> {
                self.add(hash((name, Fingerprint::of(value)?)));
                Ok(())
            }

            fn end(self) -> Result<Fingerprint> {
                Ok(self.finish())
            }
        }
    )*};
}

named_parts! {
    SerializeStruct,
    SerializeStructVariant,
}

impl ser::SerializeMap for Compound {
    type Ok = Fingerprint;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<()> {
        self.key = Some(Fingerprint::of(key)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.add(hash((self.key, Fingerprint::of(value)?)));
        Ok(())
    }

    fn end(self) -> Result<Fingerprint> {
        Ok(self.finish())
    }
}
