//! Reading and editing a JSON Schema that is still JSON.
//!
//! Nothing here fails on a malformed schema: a keyword whose value has the wrong type reads as
//! absent. So the audit and the catalogue can read a schema that the compiler refuses.

pub(crate) mod keywords;
mod merge;
mod reference;
mod walk;

use serde_json::Value;

pub(crate) use self::merge::{OnConflict, append_description, merge, merge_with};
pub(crate) use self::reference::resolve;
pub(crate) use self::walk::each_subschema_mut;
use super::{Keywords, Number};

/// A schema as it was written. A boolean schema, or any other value, has no keywords.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View<'a>(&'a Value);

/// Where the schema of `T` is, within that of an `Option<T>` which is written as a union.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SomeBranch<'a> {
    /// `oneOf` or `anyOf`.
    pub(crate) keyword: &'static str,
    pub(crate) index: usize,
    pub(crate) schema: View<'a>,
}

impl<'a> View<'a> {
    pub(crate) fn of(schema: &'a Value) -> Self {
        Self(schema)
    }

    pub(crate) fn json(self) -> &'a Value {
        self.0
    }

    pub(crate) fn get(self, keyword: &str) -> Option<&'a Value> {
        self.0.get(keyword)
    }

    pub(crate) fn has(self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    pub(crate) fn keywords(self) -> impl Iterator<Item = (&'a String, &'a Value)> {
        self.0.as_object().into_iter().flatten()
    }

    pub(crate) fn has_one_keyword(self) -> bool {
        self.keywords().count() == 1
    }

    pub(crate) fn text(self, keyword: &str) -> Option<&'a str> {
        self.get(keyword)?.as_str()
    }

    pub(crate) fn number(self, keyword: &str) -> Option<Number> {
        Number::of_value(self.get(keyword)?)
    }

    /// The value of a keyword such as `minLength`.
    pub(crate) fn count(self, keyword: &str) -> Option<usize> {
        let count = self.get(keyword)?.as_u64()?;
        Some(usize::try_from(count).unwrap_or(usize::MAX))
    }

    pub(crate) fn list(self, keyword: &str) -> Option<&'a [Value]> {
        Some(self.get(keyword)?.as_array()?)
    }

    /// The schema under a keyword such as `items`. If it is absent, the view has no keywords.
    pub(crate) fn subschema(self, keyword: &str) -> Self {
        Self(&self.0[keyword])
    }

    /// The schemas listed under a keyword such as `allOf`.
    pub(crate) fn subschemas(self, keyword: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.list(keyword).unwrap_or_default().iter().map(Self)
    }

    pub(crate) fn description(self) -> Option<&'a str> {
        self.text("description")
    }

    /// Whether this is the schema `false`, which nothing passes.
    pub(crate) fn is_false(self) -> bool {
        *self.0 == false
    }

    /// The names in `type`, which is one name or a list of them.
    pub(crate) fn types(self) -> impl Iterator<Item = &'a str> {
        let listed = self.list("type").unwrap_or_default();
        listed
            .iter()
            .filter_map(Value::as_str)
            .chain(self.text("type"))
    }

    /// Whether `name` is the schema's type, or one of its types.
    pub(crate) fn has_type(self, name: &str) -> bool {
        self.types().any(|own| own == name)
    }

    /// Whether `type` is this one name, and not a list.
    pub(crate) fn is_type(self, name: &str) -> bool {
        self.text("type") == Some(name)
    }

    /// Whether this is the branch that stands for `None` in a union.
    pub(crate) fn is_null(self) -> bool {
        self.is_type("null")
    }

    /// The values in `enum`, or else the one in `const`.
    pub(crate) fn members(self) -> Option<&'a [Value]> {
        self.list("enum")
            .or_else(|| self.get("const").map(std::slice::from_ref))
    }

    /// `oneOf` or `anyOf`, whichever the schema has. If it has both, `oneOf`.
    fn union_keyword(self) -> Option<&'static str> {
        keywords::UNIONS
            .into_iter()
            .find(|keyword| self.list(keyword).is_some())
    }

    /// The branches of the schema's union, if it is one.
    pub(crate) fn branches(self) -> Option<&'a [Value]> {
        self.list(self.union_keyword()?)
    }

    /// The other branch, if the schema is a union of `null` and one other, in either order.
    ///
    /// schemars writes an `Option` so when `T` is a union or a reference. For a simpler `T` it adds
    /// `"null"` to `type`, and [`View::has_type`] sees through that.
    pub(crate) fn some_branch(self) -> Option<SomeBranch<'a>> {
        let keyword = self.union_keyword()?;
        let (index, schema) = match self.list(keyword)? {
            [first, second] if Self(second).is_null() => (0, Self(first)),
            [first, second] if Self(first).is_null() => (1, Self(second)),
            _ => return None,
        };
        // Beside a `type`, a union only adds rules to that type, unless it is schemars' own
        // spelling.
        let is_from_schemars = keyword == "anyOf" && index == 0;
        if self.has("type") && !is_from_schemars {
            return None;
        }
        Some(SomeBranch {
            keyword,
            index,
            schema,
        })
    }

    pub(crate) fn properties(self) -> impl Iterator<Item = (&'a str, Self)> {
        let properties = self.get("properties").and_then(Value::as_object);
        properties
            .into_iter()
            .flatten()
            .map(|(name, schema)| (name.as_str(), Self(schema)))
    }

    pub(crate) fn property(self, name: &str) -> Option<Self> {
        self.get("properties")?.get(name).map(Self)
    }

    pub(crate) fn required(self) -> impl Iterator<Item = &'a str> {
        self.list("required")
            .unwrap_or_default()
            .iter()
            .filter_map(Value::as_str)
    }

    pub(crate) fn requires(self, name: &str) -> bool {
        self.required().any(|required| required == name)
    }

    /// The schema in `document` that this one's `$ref` points to.
    pub(crate) fn target<'d>(self, document: View<'d>) -> Option<View<'d>> {
        resolve(document.0, self.text("$ref")?).map(View)
    }

    /// Whether both are the same place in one document, and not merely equal.
    pub(crate) fn is_same_place(self, other: View<'_>) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

/// Any schema as an object of keywords: `true` has none, and `false` is `{"not": {}}`.
pub(crate) fn into_keywords(schema: Value) -> Keywords {
    match schema {
        Value::Object(keywords) => keywords,
        Value::Bool(false) => single_keyword("not", Keywords::new()),
        _ => Keywords::new(),
    }
}

pub(crate) fn single_keyword(keyword: &str, value: impl Into<Value>) -> Keywords {
    Keywords::from_iter([(keyword.to_owned(), value.into())])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::View;

    #[test]
    fn an_option_is_found_in_each_spelling() {
        let (some, none) = (json!({ "type": "string" }), json!({ "type": "null" }));
        for keyword in ["oneOf", "anyOf"] {
            for (index, branches) in [(0, [&some, &none]), (1, [&none, &some])] {
                let schema = json!({ keyword: branches });
                let found = View::of(&schema).some_branch().unwrap();
                assert_eq!(
                    (found.keyword, found.index, found.schema.json()),
                    (keyword, index, &some)
                );
            }
            for branches in [
                json!([some, some]),
                json!([some, some, none]),
                json!([none]),
            ] {
                assert!(
                    View::of(&json!({ keyword: branches }))
                        .some_branch()
                        .is_none()
                );
            }
        }
    }

    #[test]
    fn a_malformed_keyword_reads_as_absent() {
        let malformed = json!({ "type": 1, "required": true, "properties": [], "oneOf": {}, "enum": 2, "$ref": 3 });
        for schema in [malformed, json!(true), json!([1]), json!(null)] {
            let view = View::of(&schema);
            assert_eq!(view.types().chain(view.required()).count(), 0);
            assert_eq!(view.properties().count(), 0);
            assert_eq!((view.branches(), view.members()), (None, None));
            assert!(view.target(view).is_none());
        }
    }
}
