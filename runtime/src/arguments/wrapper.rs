//! A value inside an object that nothing asked for, as in `[{"item": 14}]`. Clients that turn XML
//! into JSON write these.

use super::repair::repaired;
use crate::json::Json;
use crate::schema::{Checker, Id, Types};
use crate::text::near::only;

/// How deep the inside of a wrapper is repaired.
const LEVELS: usize = 8;
/// Keys that add nothing to their value. Any other may, as `not` and `min` do.
const NEUTRAL_KEYS: [&str; 16] = [
    "item", "items", "value", "values", "element", "elements", "entry", "list", "array", "data",
    "string", "integer", "number", "text", "$text", "#text",
];

pub(super) struct Wrapper<'v> {
    pub(super) key: &'v str,
    /// Whether the value is sure to mean the same without it.
    pub(super) is_neutral: bool,
    /// The value without it, which passes.
    pub(super) unwrapped: Json,
}

/// The wrapper that is all that is wrong with a value, or with each item of a list. `name` is the
/// value's own key.
pub(super) fn find<'v>(
    checker: &Checker,
    ids: &[Id],
    name: &str,
    value: &'v Json,
) -> Option<Wrapper<'v>> {
    let mut wrapped_ids = ids.to_vec();
    let (key, _) = match value {
        Json::Array(items) => {
            let lists = checker.with_branches(ids).into_iter();
            let item_ids = lists.filter_map(|id| checker[id].list.as_ref()?.item(0));
            wrapped_ids = vec![only(item_ids)?];
            only_field(items.first()?)?
        }
        _ => only_field(value)?,
    };
    let is_own_name = !key.is_empty() && (name == key || name.strip_suffix('s') == Some(key));
    let is_neutral = is_own_name || NEUTRAL_KEYS.iter().any(|it| it.eq_ignore_ascii_case(key));
    // Where a string is wanted, the whole object may be meant, as JSON text.
    if !is_neutral && value.is_object() && checker.allowed_types(ids).has_any(Types::STRING) {
        return None;
    }
    // Where an object is wanted, the key may be one of its own.
    if checker.allowed_types(&wrapped_ids).has_any(Types::OBJECT) {
        let objects = checker.with_branches(&wrapped_ids).into_iter();
        let mut objects = objects.filter_map(|id| checker[id].object.as_deref());
        if !is_neutral || objects.any(|it| it.property(key).is_some() || it.is_open(checker)) {
            return None;
        }
    }

    let inside = |value: &Json| Some(only_field(value).filter(|it| it.0 == key)?.1.clone());
    let unwrapped = match value {
        Json::Array(items) => items.iter().map(inside).collect::<Option<Json>>()?,
        _ => inside(value)?,
    };
    let mut unwrapped = repaired(checker, ids, unwrapped, LEVELS);
    // XML writes a list of one as it writes a single value.
    if !checker.passes(ids, &unwrapped) && value.is_object() {
        unwrapped = repaired(checker, ids, Json::Array([unwrapped].into()), LEVELS);
    }
    let passes = !unwrapped.is_null() && checker.passes(ids, &unwrapped);
    passes.then_some(Wrapper {
        key,
        is_neutral,
        unwrapped,
    })
}

fn only_field(value: &Json) -> Option<(&str, &Json)> {
    let (key, inner) = only(value.as_object()?.iter())?;
    Some((key, inner))
}
