//! All the schemas that apply to one list or object, and what they say of each item or key.
//!
//! A value is often held to several schemas at once, through `$ref`, `allOf`, `if` and
//! `dependentSchemas`, and to one branch of each union. Repair and explanation both start from that
//! flat list, so they agree on what was meant.

use std::borrow::Cow;

use super::branch::{self, Undecided};
use crate::json::Json;
use crate::schema::{Checker, Id, Object, Property, Types, Union, Validator, distinct};

pub(super) struct Resolved<'v> {
    checker: &'v Checker,
    /// The schemas that apply, with the chosen branch of each union.
    pub(super) nodes: Vec<Id>,
    /// The unions in which no branch could be chosen.
    pub(super) undecided: Vec<Undecided<'v>>,
    /// Properties that all the candidates of an undecided union declare alike.
    common: Vec<&'v Property>,
    /// The branches of every union met, chosen or not.
    branches: Vec<Id>,
}

/// What an object's schemas say about one key.
pub(super) struct Field<'v> {
    /// The schemas that its value must pass.
    pub(super) ids: Cow<'v, [Id]>,
    pub(super) property: Option<&'v Property>,
    /// The key is refused, whatever its value.
    pub(super) is_unknown: bool,
}

impl<'v> Resolved<'v> {
    pub(super) fn new(
        checker: &'v Checker,
        validator: &mut Validator<'v>,
        ids: &[Id],
        value: &'v Json,
    ) -> Self {
        let mut resolved = Self {
            checker,
            nodes: ids.to_vec(),
            undecided: Vec::new(),
            common: Vec::new(),
            branches: Vec::new(),
        };
        // `nodes` is also the work list: it grows as each node brings in others.
        let mut at = 0;
        while let Some(&id) = resolved.nodes.get(at) {
            resolved.follow(validator, id, value);
            at += 1;
        }
        resolved
    }

    /// Adds the schemas that this one applies to the same value.
    fn follow(&mut self, validator: &mut Validator<'v>, id: Id, value: &'v Json) {
        let node = &self.checker[id];
        if let Some(logic) = &node.logic {
            for conjunct in node.conjuncts() {
                self.add(conjunct);
            }
            for union in node.unions() {
                if let Some(branch) = self.choose(validator, union, value) {
                    self.add(branch);
                }
            }
            if let Some(consequence) = validator.consequence(logic, value) {
                self.add(consequence);
            }
        }
        for dependent in node.dependents(value) {
            self.add(dependent);
        }
    }

    fn add(&mut self, id: Id) {
        if !self.nodes.contains(&id) {
            self.nodes.push(id);
        }
    }

    /// The first branch that the value passes, or else the one that it aims at. If there is none,
    /// records why.
    fn choose(
        &mut self,
        validator: &mut Validator<'v>,
        union: &'v Union,
        value: &'v Json,
    ) -> Option<Id> {
        self.branches.extend(&union.branches);
        let passing = union
            .branches
            .iter()
            .find(|id| validator.passes(**id, value));
        if let Some(&first) = passing {
            if union.exclusive && !validator.union(union, value) {
                self.undecided.push(Undecided::SeveralBranches);
                return None;
            }
            return Some(first);
        }
        let mut candidates = Vec::new();
        branch::add_candidates(
            self.checker,
            &union.branches,
            Types::of(value),
            &mut candidates,
        );
        match branch::choose(self.checker, &candidates, value) {
            Ok(chosen) => Some(chosen),
            Err(undecided) => {
                self.undecided.push(undecided);
                branch::add_common_properties(self.checker, &candidates, &mut self.common);
                None
            }
        }
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &'v Object> + Clone {
        self.nodes
            .iter()
            .filter_map(|id| self.checker[*id].object.as_deref())
    }

    /// In the order of declaration. A name comes once for each schema that declares it.
    pub(super) fn declared(&self) -> impl Iterator<Item = &'v Property> {
        self.objects()
            .flat_map(Object::declared)
            .chain(self.common.iter().copied())
    }

    /// Every key that is declared or required, each once.
    pub(super) fn names(&self) -> Vec<&'v str> {
        let declared = self.declared().map(|property| &property.name);
        let required = self.objects().flat_map(|object| &object.required);
        distinct(declared.chain(required).map(String::as_str))
    }

    /// The properties of every branch of every union met, chosen or not.
    pub(super) fn declared_in_branches(&self) -> impl Iterator<Item = &'v Property> + use<'v> {
        branch::properties(self.checker, self.checker.with_branches(&self.branches))
    }

    /// As `names`, and then those that only another branch declares.
    pub(super) fn names_in_any_branch(&self) -> Vec<&'v str> {
        let others = self.declared_in_branches().map(|it| it.name.as_str());
        distinct(self.names().into_iter().chain(others))
    }

    pub(super) fn requires(&self, key: &str) -> bool {
        self.objects()
            .any(|object| object.required.iter().any(|name| name == key))
            || self
                .common
                .iter()
                .any(|property| property.required && property.name == key)
    }

    /// The property of which this key is an alias.
    pub(super) fn aliased(&self, key: &str) -> Option<&'v Property> {
        if let Some(property) = self.objects().find_map(|object| object.aliased(key)) {
            return Some(property);
        }
        let mut common = self.common.iter().copied();
        common.find(|property| property.aliases.iter().any(|alias| alias == key))
    }

    pub(super) fn is_declared_in_a_branch(&self, key: &str) -> bool {
        self.declared_in_branches()
            .any(|property| property.name == key)
    }

    /// Whether the schema spells out this key, in any role and in any branch.
    pub(super) fn mentions(&self, key: &str) -> bool {
        self.objects().any(|object| object.property(key).is_some())
            || self.requires(key)
            || self.aliased(key).is_some()
            || self.is_declared_in_a_branch(key)
    }

    pub(super) fn field(&self, key: &str) -> Field<'v> {
        // A plain struct, as nearly all objects are, needs no allocation.
        if let [id] = self.nodes.as_slice()
            && self.common.is_empty()
            && let Some(object) = &self.checker[*id].object
            && object.patterns.is_empty()
            && let Some(property) = object.property(key)
        {
            return Field {
                ids: std::slice::from_ref(&property.node).into(),
                property: Some(property),
                is_unknown: false,
            };
        }

        let mut property = self
            .common
            .iter()
            .copied()
            .find(|property| property.name == key);
        let mut ids = Vec::new();
        if let Some(property) = property {
            ids.push(property.node);
        }
        // The `additionalProperties` or `unevaluatedProperties` of the schemas that do not name the
        // key.
        let mut fallbacks = Vec::new();
        for object in self.objects() {
            let before = ids.len();
            ids.extend(object.named(key));
            if ids.len() == before
                && let Some(additional) = object.additional
            {
                fallbacks.push(additional);
            }
            if property.is_none() {
                property = object.property(key);
            }
        }
        // While a union is undecided, one of its branches may yet evaluate the key.
        if ids.is_empty() && fallbacks.is_empty() && self.undecided.is_empty() {
            fallbacks.extend(self.objects().filter_map(|object| object.unevaluated));
        }
        let is_unknown = self.checker.allowed_types(&fallbacks) == Types::NONE;
        ids.extend(fallbacks);
        remove_repeats(&mut ids);
        Field {
            ids: ids.into(),
            property,
            is_unknown,
        }
    }

    /// Sets `ids` to the schemas of the item at this index. A loop over a list reuses one buffer.
    pub(super) fn item(&self, index: usize, ids: &mut Vec<Id>) {
        ids.clear();
        for id in &self.nodes {
            if let Some(list) = &self.checker[*id].list
                && let Some(item) = list.item(index)
            {
                ids.push(item);
            }
        }
        remove_repeats(ids);
    }
}

/// A recursive schema can reach one node in several ways, and the repeats would double at each
/// level.
#[inline]
fn remove_repeats(ids: &mut Vec<Id>) {
    ids.sort_unstable();
    ids.dedup();
}
