//! The drafts of JSON Schema, and which keywords count in each.
//!
//! The older spellings (`items` as a list, `dependencies`, a boolean `exclusiveMinimum`) have only
//! one meaning, so the compiler reads them in any draft. Many schemas have them and name no draft.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::Refusal;
use crate::schema::view::keywords::is_prose;
use crate::schema::{Keywords, View};
use crate::text::words::{series, ticked};

/// The keywords of draft-04 that refuse values. `type` is left out: beside a `$ref` it nearly always repeats the
/// target's, and the root must have it.
const FIRST_RULES: [&str; 26] = [
    "additionalItems",
    "additionalProperties",
    "allOf",
    "anyOf",
    "dependencies",
    "enum",
    "exclusiveMaximum",
    "exclusiveMinimum",
    "format",
    "items",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "not",
    "oneOf",
    "pattern",
    "patternProperties",
    "properties",
    "required",
    "uniqueItems",
];

/// A warning for the author, if the draft that a schema names leaves some of its rules unenforced.
pub(crate) fn ignored_rules(schema: View<'_>) -> Option<String> {
    let dialect = Dialect::of(schema).ok()?;
    let mut ignored = BTreeSet::new();
    dialect.add_ignored_rules(schema, &mut ignored);
    if ignored.is_empty() {
        return None;
    }
    Some(format!(
        "its input schema names an older draft, which ignores later drafts' keywords and every rule beside a \
         `$ref`, so nothing enforces its {}: remove `$schema` to have it read as draft 2020-12",
        series(ignored.into_iter().map(ticked), "and")
    ))
}

/// From the oldest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Dialect {
    Draft4,
    Draft6,
    Draft7,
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
            Some("draft-06/schema") => Ok(Self::Draft6),
            Some("draft-07/schema") => Ok(Self::Draft7),
            Some("draft/2020-12/schema") => Ok(Self::Draft2020),
            _ => Err(format!(
                "`$schema` is {uri:?}, and only drafts 2020-12, 07, 06 and 04 are supported"
            )),
        }
    }

    /// The first of these drafts that has the keyword.
    fn introducing(keyword: &str) -> Self {
        match keyword {
            "const" | "contains" | "propertyNames" => Self::Draft6,
            "if" | "then" | "else" => Self::Draft7,
            "prefixItems"
            | "minContains"
            | "maxContains"
            | "unevaluatedItems"
            | "dependentRequired"
            | "dependentSchemas"
            | "unevaluatedProperties"
            | "$dynamicRef"
            | "$recursiveRef" => Self::Draft2020,
            _ => Self::Draft4,
        }
    }

    /// The schema without the keywords that this draft ignores: those of later drafts, and every
    /// rule beside a `$ref`.
    pub(super) fn keywords_in_force(self, schema: &Keywords) -> Cow<'_, Keywords> {
        if self == Self::Draft2020 {
            return Cow::Borrowed(schema);
        }
        let mut kept = Keywords::new();
        for (keyword, value) in schema {
            let counts = if schema.contains_key("$ref") {
                keyword == "$ref" || is_prose(keyword) || keyword.starts_with("x-")
            } else {
                Self::introducing(keyword) <= self
            };
            if counts {
                kept.insert(keyword.clone(), value.clone());
            }
        }
        Cow::Owned(kept)
    }

    fn add_ignored_rules<'a>(self, schema: View<'a>, ignored: &mut BTreeSet<&'a str>) {
        let Some(keywords) = schema.json().as_object() else {
            return;
        };
        let in_force = self.keywords_in_force(keywords);
        for keyword in keywords.keys() {
            let is_rule = FIRST_RULES.contains(&keyword.as_str())
                || Self::introducing(keyword) > Self::Draft4;
            if is_rule && !in_force.contains_key(keyword) {
                ignored.insert(keyword);
            }
        }
        for child in schema.children() {
            self.add_ignored_rules(child.schema, ignored);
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
