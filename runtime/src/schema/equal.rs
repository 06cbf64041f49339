//! Equality as JSON Schema defines it: `1` equals `1.0`, and keys have no order.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use serde_json::Value;

use super::Number;

pub(crate) fn equal(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::String(a), Value::String(b)) => a == b,
        (Value::Number(a), Value::Number(b)) => Number::of(a).compare(Number::of(b)).is_eq(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| equal(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len()
                && a.iter()
                    .all(|(key, a)| b.get(key).is_some_and(|b| equal(a, b)))
        }
        _ => a == b,
    }
}

/// The position of the first item that repeats an earlier one.
pub(crate) fn first_repeat(items: &[Value]) -> Option<usize> {
    let mut seen = HashSet::new();
    items.iter().position(|item| !seen.insert(ByValue(item)))
}

pub(super) struct ByValue<'a>(pub(super) &'a Value);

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
            Value::Number(number) => match Number::of(number) {
                Number::Integer(integer) => integer.hash(state),
                Number::Float(float) if float.fract() == 0.0 && float.abs() < 1e38 => {
                    (float as i128).hash(state)
                }
                Number::Float(float) => float.to_bits().hash(state),
            },
            Value::Array(items) => {
                items.len().hash(state);
                items.iter().for_each(|item| ByValue(item).hash(state));
            }
            Value::Object(fields) => {
                let mut fields: Vec<_> = fields
                    .iter()
                    .map(|(key, value)| (key, ByValue(value)))
                    .collect();
                fields.sort_unstable_by_key(|(key, _)| *key);
                fields.hash(state);
            }
            scalar => scalar.hash(state),
        }
    }
}
