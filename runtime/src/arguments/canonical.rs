//! Any crate in a user's build can turn on features of serde_json that change its `Value`.

use serde_json::Value;

/// Makes the value what it would be without serde_json's `preserve_order` and
/// `arbitrary_precision`. With the second, `1.50` and `1e2` reach a flattened or tagged `f64` as a
/// map.
pub(super) fn canonicalise(value: &mut Value) {
    value.sort_all_objects();
    // A constant: only with `arbitrary_precision` is a number a `String`.
    if std::mem::needs_drop::<serde_json::Number>() {
        respell_numbers(value);
    }
}

fn respell_numbers(value: &mut Value) {
    match value {
        Value::Number(number) if !number.is_u64() => {
            // Without the feature, `-0` is read as a float, which keeps its sign.
            if let Some(integer) = number.as_i64()
                && integer != 0
            {
                *value = integer.into();
            } else if let Some(float) = number.as_f64() {
                *value = float.into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(respell_numbers),
        Value::Object(fields) => fields.values_mut().for_each(respell_numbers),
        _ => {}
    }
}
