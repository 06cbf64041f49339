//! The drafts of JSON Schema that a schema may name.
//!
//! The draft decides only how a schema spells its ids. Every rule is enforced in every draft:
//!
//! - The older spellings (`items` as a list, `dependencies`, a boolean `exclusiveMinimum`) have
//!   only one meaning, and many schemas have them and name no draft.
//! - An older draft ignores the keywords of later ones, and every rule beside a `$ref`. But whoever
//!   wrote such a rule meant it, and the model reads it.

use super::Refusal;
use crate::schema::View;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Draft4,
    Draft6Or7,
    Draft2020,
}

impl Dialect {
    /// The draft that the schema's `$schema` names, or else the protocol's default.
    pub(super) fn of(schema: View<'_>) -> Result<Self, Refusal> {
        match schema.text("$schema") {
            Some(uri) => Self::named(uri),
            None => Ok(Self::Draft2020),
        }
    }

    pub(super) fn named(uri: &str) -> Result<Self, Refusal> {
        let path = uri.trim_end_matches('#').rsplit_once("json-schema.org/");
        match path.map(|(_, path)| path) {
            Some("draft-04/schema") => Ok(Self::Draft4),
            Some("draft-06/schema" | "draft-07/schema") => Ok(Self::Draft6Or7),
            Some("draft/2020-12/schema") => Ok(Self::Draft2020),
            _ => Err(format!(
                "`$schema` is {uri:?}, and only drafts 2020-12, 07, 06 and 04 are supported"
            )),
        }
    }

    /// An inner `$id` would change what the references under it mean. The older drafts also use it
    /// for an anchor, as in `"$id": "#node"`, which changes nothing.
    pub(super) fn refuse_inner_ids(self, schema: View<'_>) -> Result<(), Refusal> {
        let keyword = if self == Self::Draft4 { "id" } else { "$id" };
        for child in schema.children() {
            let is_anchor = self != Self::Draft2020
                && child
                    .schema
                    .text(keyword)
                    .is_some_and(|id| id.starts_with('#'));
            if child.schema.has(keyword) && !is_anchor {
                return Err(format!("`{keyword}` is supported only at the root"));
            }
            self.refuse_inner_ids(child.schema)?;
        }
        Ok(())
    }
}
