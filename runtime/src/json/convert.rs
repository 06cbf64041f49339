//! To and from serde_json's `Value`, and other types.

use serde::{Serialize, Serializer};
use serde_json::{Number, Value};

use super::{Fields, Json};

/// A constant: only with serde_json's `arbitrary_precision` is a number a `String`.
pub(super) const NUMBERS_ARE_TEXT: bool = std::mem::needs_drop::<Number>();

impl Json {
    pub(crate) fn to_value(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Number(number) => Value::Number(number.clone()),
            Self::String(text) => text.as_str().into(),
            Self::Array(items) => items.iter().map(Self::to_value).collect(),
            Self::Object(fields) => {
                let members = fields.iter();
                members.map(|(key, it)| (key, it.to_value())).collect()
            }
        }
    }

    /// As `From`, but what is deeper than `levels` becomes an empty list. So a tree of any depth can
    /// be taken in, and one that was too deep still is.
    pub(crate) fn of_levels(value: &Value, levels: usize) -> Self {
        let inner = |value| Self::of_levels(value, levels - 1);
        match value {
            Value::Null => Self::Null,
            Value::Bool(value) => Self::Bool(*value),
            Value::Number(number) => number.clone().into(),
            Value::String(text) => text.as_str().into(),
            Value::Array(_) | Value::Object(_) if levels == 0 => Self::Array(Box::new([])),
            Value::Array(items) => items.iter().map(inner).collect(),
            Value::Object(fields) => {
                let members = fields.iter().map(|(key, it)| (key.into(), inner(it)));
                Self::Object(Fields::new(members.collect()))
            }
        }
    }
}

impl From<&Value> for Json {
    fn from(value: &Value) -> Self {
        Self::of_levels(value, usize::MAX)
    }
}

/// The number becomes what it would be without `arbitrary_precision`. With that, `1.50` and `1e2`
/// would reach a flattened or tagged `f64` as a map.
impl From<Number> for Json {
    fn from(number: Number) -> Self {
        if !NUMBERS_ARE_TEXT || number.is_u64() {
            return Self::Number(number);
        }
        // Without the feature, `-0` is read as a float, which keeps its sign.
        let integer = number.as_i64().filter(|it| *it != 0).map(Number::from);
        let respelt = integer.or_else(|| Number::from_f64(number.as_f64()?));
        Self::Number(respelt.unwrap_or(number))
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        Self::String(text.into())
    }
}

impl FromIterator<Json> for Json {
    fn from_iter<I: IntoIterator<Item = Self>>(items: I) -> Self {
        Self::Array(items.into_iter().collect())
    }
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Number(number) => number.serialize(serializer),
            Self::String(text) => serializer.serialize_str(text),
            Self::Array(items) => serializer.collect_seq(items),
            Self::Object(fields) => serializer.collect_map(fields),
        }
    }
}
