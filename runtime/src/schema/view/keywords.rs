//! The groups of keywords that more than one reader of schemas needs to know.

use crate::schema::{SERDE_IGNORES_KEYS, TYPE_NAME, VARIANT_NAME};

/// The keywords whose value is a list of alternatives.
pub(crate) const UNIONS: [&str; 2] = ["oneOf", "anyOf"];

/// Assertions that the checker does not enforce. The compiler refuses a schema that has one, and
/// the audit removes them from another server's schema before it compiles that.
pub(crate) const UNSUPPORTED: [&str; 3] = ["unevaluatedItems", "$dynamicRef", "$recursiveRef"];

/// Whether the keyword holds text for a reader.
pub(crate) fn is_prose(keyword: &str) -> bool {
    matches!(keyword, "description" | "title")
}

/// Whether the keyword is one of ours that tell of the Rust type. None is advertised.
pub(crate) fn is_label(keyword: &str) -> bool {
    matches!(keyword, TYPE_NAME | VARIANT_NAME | SERDE_IGNORES_KEYS)
}

/// Whether the keyword describes the value as a whole, and refuses nothing.
///
/// `deprecated` is left out on purpose: on a struct with a flattened enum, it is advertised on
/// each branch, while these stay outside the union.
pub(crate) fn is_annotation(keyword: &str) -> bool {
    is_prose(keyword) || is_label(keyword) || matches!(keyword, "default" | "examples")
}

/// Whether the keyword lists schemas that apply to the same value as the schema that has it.
pub(crate) fn is_composition(keyword: &str) -> bool {
    keyword == "allOf" || UNIONS.contains(&keyword)
}

/// Whether the keyword holds schemas that apply only where a `$ref` names them.
pub(crate) fn is_definitions(keyword: &str) -> bool {
    matches!(keyword, "$defs" | "definitions")
}
