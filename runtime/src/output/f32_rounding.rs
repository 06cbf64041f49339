//! `f32` in results. serde_json widens one, so that 19.99 would be sent as 19.989999771118164.
//!
//! A `Value` no longer knows which of its numbers were `f32`, but the schema does: schemars gives
//! them `"format": "float"`. So the value is walked beside its schema.

use serde_json::Value;

use super::applicable::Applicable;
use crate::schema::{Checker, Id, Node, Types, Width};

fn is_f32(node: &Node) -> bool {
    node.number
        .as_ref()
        .is_some_and(|rules| matches!(rules.width, Some(Width::F32)))
}

pub(super) fn has_f32(checker: &Checker) -> bool {
    checker.nodes.iter().any(is_f32)
}

/// Gives each number that the schemas call an `f32` the digits that an `f32` prints.
pub(super) fn round_f32(checker: &Checker, ids: &[Id], value: &mut Value) {
    let applicable = Applicable::new(checker, ids);
    match value {
        Value::Number(number) if number.is_f64() && every_float_is_f32(&applicable.nodes) => {
            if let Some(short) = number.as_f64().and_then(shortened) {
                *value = short.into();
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                round_f32(checker, &applicable.item(index), item);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                round_f32(checker, &applicable.field(key), field);
            }
        }
        _ => {}
    }
}

/// If one branch of a union has an `f64` here, the number may be that one, and must keep its
/// digits.
fn every_float_is_f32(nodes: &[&Node]) -> bool {
    let mut floats = nodes
        .iter()
        .filter(|node| node.types != Types::ANY && node.types.has_any(Types::FRACTION))
        .peekable();
    floats.peek().is_some() && floats.all(|node| is_f32(node))
}

/// The number as an `f32` prints it, or `None` if no `f32` widens to it.
fn shortened(wide: f64) -> Option<f64> {
    let narrow = wide as f32;
    if f64::from(narrow) != wide {
        return None;
    }
    narrow.to_string().parse().ok()
}
