//! Equality as JSON Schema defines it: `1` equals `1.0`, and keys have no order.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use super::Number;
use crate::json::Json;

pub(crate) fn equal(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::String(a), Json::String(b)) => a == b,
        (Json::Number(a), Json::Number(b)) => Number::of(a).compare(Number::of(b)).is_eq(),
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => a == b,
    }
}

pub(crate) fn equal_values(a: &serde_json::Value, b: &serde_json::Value) -> bool {
    equal(&a.into(), &b.into())
}

/// The position of the first item that repeats an earlier one.
pub(crate) fn first_repeat(items: &[Json]) -> Option<usize> {
    let mut seen = HashSet::new();
    items.iter().position(|item| !seen.insert(ByValue(item)))
}

pub(super) struct ByValue<'a>(pub(super) &'a Json);

impl PartialEq for ByValue<'_> {
    fn eq(&self, other: &Self) -> bool {
        equal(self.0, other.0)
    }
}

impl Eq for ByValue<'_> {}

impl Hash for ByValue<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self.0).hash(state);
        match self.0 {
            Json::Number(number) => match Number::of(number) {
                Number::Integer(integer) => integer.hash(state),
                Number::Float(float) if float.fract() == 0.0 && float.abs() < 1e38 => {
                    (float as i128).hash(state)
                }
                Number::Float(float) => float.to_bits().hash(state),
            },
            Json::Array(items) => {
                items.len().hash(state);
                items.iter().for_each(|item| ByValue(item).hash(state));
            }
            Json::Object(fields) => {
                fields.len().hash(state);
                for (key, value) in fields {
                    (key, ByValue(value)).hash(state);
                }
            }
            scalar => scalar.hash(state),
        }
    }
}
