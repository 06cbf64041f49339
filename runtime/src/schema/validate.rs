//! Whether a value passes. A valid call runs only this, so it builds no text and no path.
//!
//! The larger or rarer checks are `#[inline(never)]`, which keeps `Validator::passes` small: it
//! runs once for every value in the arguments.

use std::collections::HashMap;

use super::equal::first_repeat;
use super::node::{List, Logic, Numeric, Text, Width};
use super::{Checker, Id, Node, Number, Object, Types, Union};
use crate::json::{Fields, Json};

/// Checks values against one checker. Verdicts are cached by a value's address, so `'v` makes sure
/// that no value moves or changes while the validator lives.
pub(crate) struct Validator<'v> {
    checker: &'v Checker,
    /// The verdicts of references. Without them, recursive unions take exponential time.
    verdicts: Option<HashMap<(Id, usize), Verdict>>,
    /// A value was seen that passes, and yet cannot be decoded as it is: `2.0` for an integer, an
    /// integer that may have been rounded, or an alias.
    needs_normalising: bool,
}

#[derive(Clone, Copy)]
struct Verdict {
    passes: bool,
    needs_normalising: bool,
}

impl Checker {
    pub(crate) fn validator(&self) -> Validator<'_> {
        Validator {
            checker: self,
            verdicts: None,
            needs_normalising: false,
        }
    }

    /// Whether a value that is no call's arguments passes the root.
    pub(crate) fn accepts(&self, value: &serde_json::Value) -> bool {
        self.passes(&[self.root], &value.into())
    }

    pub(crate) fn passes(&self, ids: &[Id], value: &Json) -> bool {
        self.validator().passes_all(ids, value)
    }
}

impl<'v> Validator<'v> {
    /// Whether the value passes, and can be decoded as it is.
    pub(crate) fn passes_untouched(&mut self, ids: &[Id], value: &'v Json) -> bool {
        self.needs_normalising = false;
        self.passes_all(ids, value) && !self.needs_normalising
    }

    pub(crate) fn needs_normalising(&self) -> bool {
        self.needs_normalising
    }

    pub(crate) fn passes_all(&mut self, ids: &[Id], value: &'v Json) -> bool {
        ids.iter().all(|id| self.passes(*id, value))
    }

    pub(crate) fn passes(&mut self, id: Id, value: &'v Json) -> bool {
        let node = &self.checker[id];
        let passes_own_type = match value {
            Json::String(text) => {
                node.types.has_any(Types::STRING)
                    && node.text.as_ref().is_none_or(|rules| rules.allows(text))
            }
            Json::Object(fields) => {
                node.types.has_any(Types::OBJECT)
                    && node
                        .object
                        .as_ref()
                        .is_none_or(|rules| self.object(id, rules, value, fields))
            }
            Json::Array(items) => {
                node.types.has_any(Types::ARRAY)
                    && node
                        .list
                        .as_ref()
                        .is_none_or(|rules| self.list(rules, items))
            }
            Json::Number(number) => {
                self.needs_normalising |= !node.allowed_types.has_any(Types::FRACTION)
                    && (number.is_f64() || Number::of(number).may_be_rounded());
                node.types.has_any(Types::of(value))
                    && node.number.as_ref().is_none_or(|rules| {
                        rules.is_sure_of(number) || rules.allows(Number::of(number))
                    })
            }
            Json::Null | Json::Bool(_) => node.types.has_any(Types::of(value)),
        };
        passes_own_type
            && node.has_member(value)
            && node
                .logic
                .as_ref()
                .is_none_or(|logic| self.logic(logic, value))
    }

    /// Whether the value passes the node's own rules, leaving aside its children and the schemas
    /// applied with it.
    pub(crate) fn passes_itself(&mut self, id: Id, value: &'v Json) -> bool {
        let node = &self.checker[id];
        let passes_own_type = match value {
            Json::String(text) => node.text.as_ref().is_none_or(|rules| rules.allows(text)),
            Json::Object(fields) => node
                .object
                .as_ref()
                .is_none_or(|rules| rules.size.contains(&fields.len())),
            Json::Array(items) => node
                .list
                .as_ref()
                .is_none_or(|rules| self.list_as_a_whole(rules, items)),
            Json::Number(number) => node
                .number
                .as_ref()
                .is_none_or(|rules| rules.allows(Number::of(number))),
            Json::Null | Json::Bool(_) => true,
        };
        let not = node.logic.as_ref().and_then(|logic| logic.not);
        node.types.has_any(Types::of(value))
            && passes_own_type
            && node.has_member(value)
            && not.is_none_or(|not| !self.passes(not, value))
    }

    #[inline(never)]
    fn logic(&mut self, logic: &Logic, value: &'v Json) -> bool {
        logic
            .reference
            .is_none_or(|target| self.passes_cached(target, value))
            && self.passes_all(&logic.all_of, value)
            && logic.unions.iter().all(|union| self.union(union, value))
            && logic.not.is_none_or(|not| !self.passes(not, value))
            && self
                .consequence(logic, value)
                .is_none_or(|next| self.passes(next, value))
    }

    /// The `then` or `else` that applies.
    pub(crate) fn consequence(&mut self, logic: &Logic, value: &'v Json) -> Option<Id> {
        let condition = logic.condition.as_ref()?;
        if self.passes(condition.test, value) {
            condition.then
        } else {
            condition.otherwise
        }
    }

    /// Checks the target of a `$ref` at most once for each value.
    ///
    /// Take `Expr = anyOf [{"left": Expr, "op": "+"}, {"left": Expr, "op": "*"}]`. Both branches
    /// check `left`, so without the cache a value that is n levels deep is checked 2^n times.
    fn passes_cached(&mut self, id: Id, value: &'v Json) -> bool {
        let key = (id, std::ptr::from_ref(value).addr());
        if let Some(verdict) = self
            .verdicts
            .as_ref()
            .and_then(|verdicts| verdicts.get(&key))
        {
            self.needs_normalising |= verdict.needs_normalising;
            return verdict.passes;
        }
        let needed_normalising = std::mem::take(&mut self.needs_normalising);
        let verdict = Verdict {
            passes: self.passes(id, value),
            needs_normalising: self.needs_normalising,
        };
        self.verdicts.get_or_insert_default().insert(key, verdict);
        self.needs_normalising |= needed_normalising;
        verdict.passes
    }

    pub(crate) fn union(&mut self, union: &Union, value: &'v Json) -> bool {
        let mut passing = union
            .branches
            .iter()
            .filter(|branch| self.passes(**branch, value));
        passing.next().is_some() && (!union.exclusive || passing.next().is_none())
    }

    #[inline(never)]
    fn list(&mut self, rules: &List, items: &'v [Json]) -> bool {
        self.list_as_a_whole(rules, items)
            && items
                .iter()
                .enumerate()
                .all(|(at, item)| rules.item(at).is_none_or(|id| self.passes(id, item)))
    }

    fn list_as_a_whole(&mut self, rules: &List, items: &'v [Json]) -> bool {
        rules.length.contains(&items.len())
            && !(rules.unique && first_repeat(items).is_some())
            && rules.contains.as_ref().is_none_or(|contains| {
                let matching = items.iter().filter(|item| self.passes(contains.node, item));
                contains.times.contains(&matching.count())
            })
    }

    #[inline(never)]
    fn object(&mut self, id: Id, rules: &Object, value: &'v Json, fields: &'v Fields) -> bool {
        let mut required = 0;
        // Keys and properties are usually both sorted, so the property after the last is tried
        // first.
        let mut upcoming = rules.properties.as_slice();
        for (key, field) in fields {
            let property = match upcoming.split_first() {
                Some((next, rest)) if next.name == key => {
                    upcoming = rest;
                    Some(next)
                }
                _ => rules
                    .properties
                    .binary_search_by(|property| property.name.as_str().cmp(key))
                    .ok()
                    .map(|at| {
                        upcoming = &rules.properties[at + 1..];
                        &rules.properties[at]
                    }),
            };
            required += usize::from(property.is_some_and(|property| property.required));
            let passes = match property {
                Some(property) if rules.patterns.is_empty() => self.passes(property.node, field),
                _ => self.unlisted_field(rules, key, field),
            };
            if !passes {
                return false;
            }
        }
        (required == rules.required.len()
            || rules.required.iter().all(|name| fields.contains_key(name)))
            && rules.size.contains(&fields.len())
            && (rules.is_plain() || self.rare_object_rules(id, rules, value, fields))
    }

    #[inline(never)]
    fn unlisted_field(&mut self, rules: &Object, key: &str, field: &'v Json) -> bool {
        self.needs_normalising |= rules.aliased(key).is_some();
        let mut named = rules.named(key).peekable();
        if named.peek().is_none() {
            rules.additional.is_none_or(|id| self.passes(id, field))
        } else {
            named.all(|id| self.passes(id, field))
        }
    }

    #[inline(never)]
    fn rare_object_rules(
        &mut self,
        id: Id,
        rules: &Object,
        value: &'v Json,
        fields: &'v Fields,
    ) -> bool {
        let checker = self.checker;
        rules.names.is_none_or(|names| {
            fields
                .keys()
                .all(|key| checker.passes(&[names], &key.into()))
        }) && rules.dependent_required.iter().all(|(key, needed)| {
            !fields.contains_key(key) || needed.iter().all(|name| fields.contains_key(name))
        }) && rules
            .dependent_schemas
            .iter()
            .all(|(key, schema)| !fields.contains_key(key) || self.passes(*schema, value))
            && rules.unevaluated.is_none_or(|unevaluated| {
                let mut applied = Vec::new();
                self.collect_applied(id, value, &mut applied);
                let evaluates = |other: &Id, key: &str| {
                    checker[*other].object.as_ref().is_some_and(|rules| {
                        rules.additional.is_some()
                            || (*other != id && rules.unevaluated.is_some())
                            || rules.named(key).next().is_some()
                    })
                };
                fields.iter().all(|(key, field)| {
                    applied.iter().any(|other| evaluates(other, key))
                        || self.passes(unevaluated, field)
                })
            })
    }

    /// The node, and each other that applies to this same value: its conjuncts, the branches that
    /// pass, and so on. `unevaluatedProperties` is about the keys that none of these declares.
    fn collect_applied(&mut self, id: Id, value: &'v Json, applied: &mut Vec<Id>) {
        if applied.contains(&id) {
            return;
        }
        applied.push(id);
        let node = &self.checker[id];
        let mut optional: Vec<_> = node
            .unions()
            .iter()
            .flat_map(|union| &union.branches)
            .copied()
            .collect();
        if let Some(logic) = &node.logic
            && let Some(condition) = &logic.condition
        {
            optional.push(condition.test);
        }
        optional.retain(|other| self.passes(*other, value));
        let consequence = node
            .logic
            .as_ref()
            .and_then(|logic| self.consequence(logic, value));
        for other in node
            .conjuncts()
            .chain(optional)
            .chain(consequence)
            .chain(node.dependents(value))
        {
            self.collect_applied(other, value, applied);
        }
    }
}

impl Node {
    /// The `dependentSchemas` whose key the value has.
    pub(crate) fn dependents(&self, value: &Json) -> impl Iterator<Item = Id> {
        let all = self
            .object
            .iter()
            .flat_map(|rules| &rules.dependent_schemas);
        all.filter(move |(key, _)| value.get(key).is_some())
            .map(|(_, id)| *id)
    }
}

impl Object {
    /// Whether `rare_object_rules` has nothing to check.
    #[inline]
    fn is_plain(&self) -> bool {
        self.names.is_none()
            && self.unevaluated.is_none()
            && self.dependent_required.is_empty()
            && self.dependent_schemas.is_empty()
    }
}

impl Text {
    #[inline(never)]
    fn allows(&self, text: &str) -> bool {
        // A character takes one to four bytes, which settles most lengths without counting.
        let is_surely_within =
            text.len() <= *self.length.end() && text.len().div_ceil(4) >= *self.length.start();
        (is_surely_within || self.length.contains(&text.chars().count()))
            && self.format.is_none_or(|format| format.matches(text))
            && self
                .pattern
                .as_ref()
                .is_none_or(|pattern| pattern.matcher.is_match(text))
    }
}

impl Numeric {
    #[inline]
    fn is_sure_of(&self, number: &serde_json::Number) -> bool {
        number
            .as_i64()
            .is_some_and(|it| self.sure_integers.contains(&it))
    }

    #[inline(never)]
    fn allows(&self, number: Number) -> bool {
        self.min
            .is_none_or(|min| min.at.is_below(number, min.exclusive))
            && self
                .max
                .is_none_or(|max| number.is_below(max.at, max.exclusive))
            && self.width.is_none_or(|width| width.holds(number))
            && self
                .multiple_of
                .is_none_or(|step| number.is_multiple_of(step))
    }
}

impl Width {
    #[inline]
    pub(super) fn holds(self, number: Number) -> bool {
        match (self, number) {
            (Self::Integer { min, max }, _) => number
                .exact_integer()
                .is_some_and(|integer| (min..=max).contains(&integer)),
            (Self::F32, Number::Float(float)) => (float as f32).is_finite(),
            (Self::F32, Number::Integer(_)) => true,
        }
    }
}
