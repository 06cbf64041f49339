//! JSON Schema: the exact form that is enforced, and the portable form that is advertised.
//!
//! - `view` reads and edits a schema that is still JSON.
//! - `derived` asks schemars for a type's schema, and `normalise` turns that into the exact schema.
//! - `labels` marks which Rust type each part came from.
//! - `portable` turns the exact schema into the advertised one.
//! - `compile` turns the exact schema into a `Checker`, whose parts are in `node`.
//! - `pattern` and `format` hold the rules for strings.
//! - `sample` makes up valid values, for the audit and for tests.
//! - `validate` runs a `Checker` on a value, and `describe` puts its rules into words.

mod compile;
pub(crate) mod derived;
mod describe;
mod equal;
pub(crate) mod format;
mod labels;
mod member_index;
mod members;
mod node;
mod normalise;
#[expect(missing_docs, reason = "for generated code")]
mod number;
pub(crate) mod pattern;
pub(crate) mod portable;
pub(crate) mod sample;
mod types;
mod unadvertised;
mod validate;
pub(crate) mod view;

pub(crate) use self::describe::Description;
pub(crate) use self::equal::{equal, equal_values};
pub(crate) use self::node::{
    Checker, Id, List, Node, NumberBound, Numeric, Object, Property, Union, Width,
};
pub use self::number::Number;
pub(crate) use self::types::Types;
pub(crate) use self::unadvertised::Unadvertised;
pub(crate) use self::validate::Validator;
pub(crate) use self::view::View;

/// Other names that a property answers to.
pub(crate) const ALIASES: &str = "x-aliases";
/// A `pattern` in words.
pub(crate) const EXPECTED: &str = "x-expected";
/// A property for which `null` means "clear it", which is not the same as leaving it out.
pub(crate) const NULL_CLEARS: &str = "x-null-clears";
/// What the model is told of such a property.
pub(crate) const NULL_CLEARS_ADVICE: &str = "Send null to clear it, or leave it out to keep it.";
/// The order in which an object's properties were declared.
pub(crate) const ORDER: &str = "x-toolfix-order";
/// A value that is never shown.
pub(crate) const SECRET: &str = "x-toolfix-secret";
/// The HTTP header that mirrors a property.
pub(crate) const HEADER: &str = "x-mcp-header";

/// The name of the Rust type whose schema this is.
pub(crate) const TYPE_NAME: &str = "x-toolfix-type";
/// The name of the untagged variant whose schema this is.
pub(crate) const VARIANT_NAME: &str = "x-toolfix-variant";
/// A struct that we closed. serde itself would ignore its unknown keys.
const SERDE_IGNORES_KEYS: &str = "x-toolfix-serde-ignores-keys";

/// A schema that is not `true` or `false`.
pub(crate) type Keywords = serde_json::Map<String, serde_json::Value>;

/// Each value once, in the order of first appearance.
pub(crate) fn distinct<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for value in values {
        if !seen.contains(&value) {
            seen.push(value);
        }
    }
    seen
}
