//! The size and depth limits. They come first, so that nothing later recurses without bound.

use crate::Limits;
use crate::json::Json;
use crate::text::words;

/// The bytes of the two quotes round a string or a key.
const QUOTES: usize = 2;

/// The length of the value as compact JSON before escaping, or `None` if it nests deeper than
/// `levels`.
fn measure(value: &Json, levels: usize) -> Option<usize> {
    Some(match value {
        Json::String(text) => text.len() + QUOTES,
        Json::Number(number) => match number.as_u64() {
            Some(whole) => whole.checked_ilog10().unwrap_or(0) as usize + 1,
            None => number.to_string().len(),
        },
        Json::Null => "null".len(),
        Json::Bool(true) => "true".len(),
        Json::Bool(false) => "false".len(),
        Json::Array(items) => {
            let levels = levels.checked_sub(1)?;
            // The opening bracket, and after each item a comma or the closing bracket.
            let mut bytes = 1;
            for item in items {
                bytes += measure_child(item, levels)? + 1;
            }
            bytes.max("[]".len())
        }
        Json::Object(fields) => {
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
fn measure_child(child: &Json, levels: usize) -> Option<usize> {
    match child {
        Json::String(text) => Some(text.len() + QUOTES),
        _ => measure(child, levels),
    }
}

pub(crate) fn exceeds_depth(value: &Json, levels: usize) -> bool {
    measure(value, levels).is_none()
}

/// The length of arguments that are within the limits, as compact JSON.
pub(super) fn bytes(arguments: &Json) -> usize {
    measure(arguments, usize::MAX).unwrap_or(usize::MAX)
}

/// The limit that the arguments are over, in words.
pub(crate) fn exceeded(arguments: &Json, limits: &Limits) -> Option<String> {
    match measure(arguments, limits.argument_depth) {
        None => Some(format!(
            "{} of nesting",
            words::count(limits.argument_depth, "level")
        )),
        Some(bytes) if bytes > limits.argument_bytes => Some(words::size(limits.argument_bytes)),
        Some(_) => None,
    }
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
