//! A tool's value as JSON, or the place where JSON cannot hold it.
//!
//! `serde_json::to_value` changes three things in silence. It writes NaN and the infinities as
//! `null`, keeps only the last of two values under one key, and widens an `f32`, so that 19.99
//! becomes 19.989999771118164. This serialiser refuses the first two, and keeps an `f32`'s digits.
//!
//! It also gives up on a result that is plainly too large, since a tree can take a hundred times
//! the memory of its text.

use std::cell::Cell;
use std::fmt;

use serde::ser::{self, Serialize, Serializer};
use serde_json::map::Entry;
use serde_json::value::Serializer as Plain;
use serde_json::{Map, Value};

use super::Body;
use crate::text::quoted;

/// A result up to this size is built whatever the limit, since it may yet be cut to fit.
const ALWAYS_BUILT: usize = 1 << 20;

/// `most_bytes` is the limit on a result's text.
pub(crate) fn to_body(value: &impl Serialize, most_bytes: usize) -> Result<Body, NotJson> {
    let room = Cell::new(Some(most_bytes.max(ALWAYS_BUILT)));
    let json = value.serialize(Exact { room: &room });
    if room.get().is_none() {
        return serde_json::to_string(value)
            .map(Body::TooLarge)
            .map_err(refuse);
    }
    json.map(Body::Json)
}

/// Why a value cannot be sent.
#[derive(Debug)]
pub(crate) struct NotJson {
    why: String,
    /// Such as `.rows[1].mean`. Each level adds its step as the error passes out through it.
    place: String,
}

impl NotJson {
    fn under_key(mut self, key: &str) -> Self {
        let is_word = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_');
        let step = if is_word {
            format!(".{key}")
        } else {
            format!("[{}]", quoted(key))
        };
        self.place.insert_str(0, &step);
        self
    }

    fn at_index(mut self, index: usize) -> Self {
        self.place.insert_str(0, &format!("[{index}]"));
        self
    }

    fn in_variant(self, variant: Option<&str>) -> Self {
        match variant {
            Some(variant) => self.under_key(variant),
            None => self,
        }
    }
}

impl fmt::Display for NotJson {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place.strip_prefix('.').unwrap_or(&self.place) {
            "" => write!(f, "the result cannot be sent: {}", self.why),
            place => write!(f, "the result's `{place}` cannot be sent: {}", self.why),
        }
    }
}

impl std::error::Error for NotJson {}

impl ser::Error for NotJson {
    fn custom<T: fmt::Display>(why: T) -> Self {
        Self {
            why: why.to_string(),
            place: String::new(),
        }
    }
}

fn refuse(why: impl fmt::Display) -> NotJson {
    ser::Error::custom(why)
}

#[derive(Clone, Copy)]
struct Exact<'a> {
    /// How many more bytes the text may have, or `None` once it has too many. Only keys and
    /// punctuation are counted, so a result that fits is never given up.
    room: &'a Cell<Option<usize>>,
}

impl<'a> Exact<'a> {
    fn spend(self, bytes: usize) -> Result<(), NotJson> {
        let room = self.room.get().and_then(|room| room.checked_sub(bytes));
        self.room.set(room);
        room.map(drop).ok_or_else(|| refuse("it is too large"))
    }

    fn list(self, length: usize, variant: Option<&'static str>) -> List<'a> {
        List {
            exact: self,
            items: Vec::with_capacity(length.min(self.room.get().unwrap_or(0))),
            variant,
        }
    }

    fn object(self, variant: Option<&'static str>) -> Object<'a> {
        Object {
            exact: self,
            fields: Map::new(),
            key: String::new(),
            variant,
        }
    }
}

/// The methods for what serde_json writes as it is.
macro_rules! as_serde_json_does {
    ($($method:ident($ty:ty)),*) => {$(
        fn $method(self, value: $ty) -> Result<Value, NotJson> {
            Plain.$method(value).map_err(refuse)
        }
    )*};
}

impl<'a> Serializer for Exact<'a> {
    type Ok = Value;
    type Error = NotJson;
    type SerializeSeq = List<'a>;
    type SerializeTuple = List<'a>;
    type SerializeTupleStruct = List<'a>;
    type SerializeTupleVariant = List<'a>;
    type SerializeMap = Object<'a>;
    type SerializeStruct = Struct<'a>;
    type SerializeStructVariant = Object<'a>;

    as_serde_json_does! {
        serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_i128(i128), serialize_u128(u128), serialize_bool(bool), serialize_char(char),
        serialize_str(&str), serialize_bytes(&[u8]), serialize_unit_struct(&'static str)
    }

    fn serialize_f32(self, number: f32) -> Result<Value, NotJson> {
        let short: f64 = number.to_string().parse().map_err(refuse)?;
        // A reader rounds twice, to an `f64` and then to an `f32`, and very rarely that is one off.
        let reads_back = short as f32 == number;
        self.serialize_f64(if reads_back { short } else { number.into() })
    }

    fn serialize_f64(self, number: f64) -> Result<Value, NotJson> {
        if !number.is_finite() {
            return Err(refuse(format!("it is {number}, which JSON does not have")));
        }
        Ok(number.into())
    }

    fn serialize_none(self) -> Result<Value, NotJson> {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value, NotJson> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value, NotJson> {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Value, NotJson> {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<Value, NotJson> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<Value, NotJson> {
        let value = value
            .serialize(self)
            .map_err(|error| error.under_key(variant))?;
        Ok(tagged(Some(variant), value))
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<List<'a>, NotJson> {
        Ok(self.list(length.unwrap_or(0), None))
    }

    fn serialize_tuple(self, length: usize) -> Result<List<'a>, NotJson> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_struct(self, _: &str, length: usize) -> Result<List<'a>, NotJson> {
        self.serialize_seq(Some(length))
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        length: usize,
    ) -> Result<List<'a>, NotJson> {
        Ok(self.list(length, Some(variant)))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Object<'a>, NotJson> {
        Ok(self.object(None))
    }

    fn serialize_struct(self, name: &'static str, length: usize) -> Result<Struct<'a>, NotJson> {
        if name.starts_with("$serde_json::") {
            let own = Plain.serialize_struct(name, length).map_err(refuse)?;
            return Ok(Struct::SerdeJsons(own));
        }
        Ok(Struct::Ordinary(self.object(None)))
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Object<'a>, NotJson> {
        Ok(self.object(Some(variant)))
    }
}

/// An enum's variant is an object with one key.
fn tagged(variant: Option<&str>, value: Value) -> Value {
    match variant {
        Some(variant) => Map::from_iter([(variant.to_owned(), value)]).into(),
        None => value,
    }
}

struct List<'a> {
    exact: Exact<'a>,
    items: Vec<Value>,
    variant: Option<&'static str>,
}

impl List<'_> {
    fn push(&mut self, item: &(impl Serialize + ?Sized)) -> Result<(), NotJson> {
        self.exact.spend(",".len())?;
        let index = self.items.len();
        let item = item
            .serialize(self.exact)
            .map_err(|error| error.at_index(index).in_variant(self.variant))?;
        self.items.push(item);
        Ok(())
    }
}

/// serde has four traits for what JSON writes as a list.
macro_rules! list_of {
    ($($sort:ident::$add:ident),*) => {$(
        impl ser::$sort for List<'_> {
            type Ok = Value;
            type Error = NotJson;

            fn $add<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), NotJson> {
                self.push(item)
            }

            fn end(self) -> Result<Value, NotJson> {
                Ok(tagged(self.variant, Value::Array(self.items)))
            }
        }
    )*};
}

list_of! {
    SerializeSeq::serialize_element, SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field, SerializeTupleVariant::serialize_field
}

struct Object<'a> {
    exact: Exact<'a>,
    fields: Map<String, Value>,
    /// A map's key, until its value comes.
    key: String,
    variant: Option<&'static str>,
}

impl Object<'_> {
    fn insert(&mut self, key: String, value: &(impl Serialize + ?Sized)) -> Result<(), NotJson> {
        let (variant, room_before) = (self.variant, self.exact.room.get());
        self.exact.spend(key.len() + r#""":,"#.len())?;
        let value = value.serialize(self.exact);
        let value = value.map_err(|error| error.under_key(&key).in_variant(variant))?;
        match self.fields.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert(value);
            }
            Entry::Occupied(entry) if *entry.get() == value => self.exact.room.set(room_before),
            Entry::Occupied(entry) => {
                let error = refuse("it has two values, as when a flattened map has a field's key");
                return Err(error.under_key(entry.key()).in_variant(variant));
            }
        }
        Ok(())
    }
}

fn key_of(key: &(impl Serialize + ?Sized), exact: Exact) -> Result<String, NotJson> {
    match key.serialize(exact) {
        Ok(Value::String(key)) => return Ok(key),
        Ok(Value::Number(key)) if !key.is_f64() => return Ok(key.to_string()),
        _ => {}
    }
    // serde_json spells the rarer keys, and says which it refuses.
    let entry = Plain.collect_map([(key, ())]).map_err(refuse)?;
    let key = entry.as_object().and_then(|entry| entry.keys().next());
    key.cloned().ok_or_else(|| refuse("a key must be a string"))
}

impl ser::SerializeMap for Object<'_> {
    type Ok = Value;
    type Error = NotJson;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), NotJson> {
        self.key = key_of(key, self.exact)?;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), NotJson> {
        let key = std::mem::take(&mut self.key);
        self.insert(key, value)
    }

    fn end(self) -> Result<Value, NotJson> {
        Ok(Value::Object(self.fields))
    }
}

impl ser::SerializeStructVariant for Object<'_> {
    type Ok = Value;
    type Error = NotJson;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        key: &'static str,
        value: &T,
    ) -> Result<(), NotJson> {
        self.insert(key.to_owned(), value)
    }

    fn end(self) -> Result<Value, NotJson> {
        Ok(tagged(self.variant, Value::Object(self.fields)))
    }
}

enum Struct<'a> {
    Ordinary(Object<'a>),
    /// A `RawValue`, or a `Number` under `arbitrary_precision`. Only serde_json can read these.
    SerdeJsons(<Plain as Serializer>::SerializeStruct),
}

impl ser::SerializeStruct for Struct<'_> {
    type Ok = Value;
    type Error = NotJson;

    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        key: &'static str,
        value: &T,
    ) -> Result<(), NotJson> {
        match self {
            Self::Ordinary(object) => object.insert(key.to_owned(), value),
            Self::SerdeJsons(own) => own.serialize_field(key, value).map_err(refuse),
        }
    }

    fn end(self) -> Result<Value, NotJson> {
        match self {
            Self::Ordinary(object) => Ok(Value::Object(object.fields)),
            Self::SerdeJsons(own) => own.end().map_err(refuse),
        }
    }
}
