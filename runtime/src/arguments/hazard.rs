//! The ways in which an argument's type decodes otherwise than its schema says.

use std::fmt;

/// A mistake in an argument's type that no call can put right. It displays as advice to the type's author.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Hazard {
    /// The type's name in its schema. For a flattened enum, that of the struct which holds it.
    pub(crate) type_name: String,
    pub(crate) kind: HazardKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum HazardKind {
    /// An earlier variant of an untagged enum takes a later one's object, and ignores this key.
    VariantDropsKey { key: String },
    /// A variant's own `Deserialize` refuses a value, and a later untagged variant takes it and ignores this key.
    RefusalDropsKey { key: String },
    /// Only a rule that serde does not know keeps an earlier untagged variant from taking the values of the one at
    /// this position, counted from 1.
    VariantsDifferInRule { position: usize },
    /// A variant of an internally tagged enum holds a `Value`, and its schema has only the tag.
    TaggedValue,
    /// An earlier variant of an untagged enum holds a struct, and takes a later one's list.
    ListReadAsStruct,
    /// An earlier variant of an untagged enum takes every value of the one at this position, counted from 1.
    UnreachableVariant { position: usize },
    /// A struct that has required fields is flattened inside an `Option`.
    FlattenedOption,
    /// `deny_unknown_fields` refuses the keys of a flattened enum.
    FlattenedEnumDenied,
    /// This field is an `Option<Option<T>>` that reads `null` as if it had been left out.
    NullCannotClear { field: String },
}

impl fmt::Display for Hazard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = &self.type_name;
        match &self.kind {
            HazardKind::VariantDropsKey { key } => write!(
                f,
                "in `{name}`, an untagged variant takes a value that is meant for a later one, and drops its \
                 `{key}`, so such a call is a server fault: put the variant that has `{key}` first, or add \
                 `#[serde(deny_unknown_fields)]`, or give the enum a tag"
            ),
            HazardKind::RefusalDropsKey { key } => write!(
                f,
                "in `{name}`, when one untagged variant's own `Deserialize` refuses a value, a later variant takes \
                 it and drops its `{key}`, so such a call is a server fault: move the variant that lacks `{key}` \
                 to the end, or add `#[serde(deny_unknown_fields)]`, or give the enum a tag"
            ),
            HazardKind::VariantsDifferInRule { position } => write!(
                f,
                "in `{name}`, untagged variant {position} differs from an earlier one only in a rule that serde does \
                 not check, so the earlier one gets values that break its rule: give the enum a tag, or check the \
                 rule in `Deserialize`, as with `#[serde(try_from = \"…\")]`"
            ),
            HazardKind::TaggedValue => write!(
                f,
                "in `{name}`, a tagged variant holds a `Value`, whose schema allows no key but the tag: hold a \
                 `serde_json::Map`, or give the variant a named field"
            ),
            HazardKind::ListReadAsStruct => write!(
                f,
                "in `{name}`, an untagged variant reads a list as the fields of its struct, so such a call is a \
                 server fault: put the variant that has the list first, or give the enum a tag"
            ),
            HazardKind::UnreachableVariant { position } => write!(
                f,
                "in `{name}`, untagged variant {position} can never be reached, since an earlier one takes all its \
                 values: put it first, or give the enum a tag"
            ),
            HazardKind::FlattenedOption => write!(
                f,
                "`{name}` flattens an `Option` of a struct, so a call that lacks one of its required fields gets \
                 `None`, and loses the others: make each field an `Option`, or do not flatten the struct"
            ),
            HazardKind::FlattenedEnumDenied => write!(
                f,
                "`{name}` has `deny_unknown_fields` and a flattened enum, so serde refuses the enum's own keys, and \
                 such a call is a server fault: remove `deny_unknown_fields`, since unknown keys are refused \
                 without it"
            ),
            HazardKind::NullCannotClear { field } => write!(
                f,
                "in `{name}`, serde reads a `null` for `{field}` as if it had been left out, so nothing can clear \
                 it: add `#[serde(default, deserialize_with = \"…\")]`, with a function that returns \
                 `Option::deserialize(deserializer).map(Some)`"
            ),
        }
    }
}
