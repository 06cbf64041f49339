//! The size and depth limits. They come first, so that nothing later recurses without bound.

use serde_json::Value;

use crate::Limits;
use crate::text::words;

/// The bytes of the two quotes round a string or a key.
const QUOTES: usize = 2;

/// The length of the value as compact JSON before escaping, or `None` if it nests deeper than
/// `levels`.
fn measure(value: &Value, levels: usize) -> Option<usize> {
    Some(match value {
        Value::String(text) => text.len() + QUOTES,
        Value::Number(number) => match number.as_u64() {
            Some(whole) => whole.checked_ilog10().unwrap_or(0) as usize + 1,
            None => number.to_string().len(),
        },
        Value::Null => "null".len(),
        Value::Bool(true) => "true".len(),
        Value::Bool(false) => "false".len(),
        Value::Array(items) => {
            let levels = levels.checked_sub(1)?;
            // The opening bracket, and after each item a comma or the closing bracket.
            let mut bytes = 1;
            for item in items {
                bytes += measure_child(item, levels)? + 1;
            }
            bytes.max("[]".len())
        }
        Value::Object(fields) => {
            let levels = levels.checked_sub(1)?;
            let mut bytes = 1;
            for (key, field) in fields {
                bytes += key.len() + QUOTES + ":".len() + measure_child(field, levels)? + 1;
            }
            bytes.max("{}".len())
        }
    })
}

/// As `measure`, but saves a recursive call for a string, which most values are.
#[inline]
fn measure_child(child: &Value, levels: usize) -> Option<usize> {
    match child {
        Value::String(text) => Some(text.len() + QUOTES),
        _ => measure(child, levels),
    }
}

pub(crate) fn exceeds_depth(value: &Value, levels: usize) -> bool {
    measure(value, levels).is_none()
}

/// The length of arguments that are within the limits, as compact JSON.
pub(super) fn bytes(arguments: &Value) -> usize {
    measure(arguments, usize::MAX).unwrap_or(usize::MAX)
}

/// The limit that the arguments are over, in words.
pub(crate) fn exceeded(arguments: &Value, limits: &Limits) -> Option<String> {
    match measure(arguments, limits.argument_depth) {
        None => Some(format!(
            "{} of nesting",
            words::count(limits.argument_depth, "level")
        )),
        Some(bytes) if bytes > limits.argument_bytes => Some(words::size(limits.argument_bytes)),
        Some(_) => None,
    }
}

/// Whether any value in this JSON text is within the limits, so that it need not be measured.
pub(super) fn is_surely_within(text: &str, limits: &Limits) -> bool {
    // Only a number can grow when it is written again: `1e15` is `1000000000000000.0`.
    const MOST_GROWTH: usize = 5;
    // With its feature `raw_value`, serde_json may parse a string as JSON, in which an escape can
    // stand for a bracket.
    let most_levels = memchr::memchr3_iter(b'[', b'{', b'\\', text.as_bytes()).count();
    text.len() <= limits.argument_bytes / MOST_GROWTH && most_levels <= limits.argument_depth
}

/// What `work_allowed` is called in a failure, after "over the limit of".
pub(super) const WORK_LIMIT: &str = "what this tool can read at such a depth";

/// How many values serde may copy while it decodes one argument.
///
/// The largest arguments hold one value for every two bytes, so this allows four copies of those,
/// or some 256 MiB by default. The floor keeps a low size limit from refusing ordinary depths.
pub(super) fn work_allowed(limits: &Limits) -> usize {
    limits.argument_bytes.saturating_mul(2).max(1 << 20)
}
