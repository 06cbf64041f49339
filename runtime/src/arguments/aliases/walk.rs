//! The walk through one argument that finds the words to ask about.

use std::cell::Cell;
use std::collections::HashMap;

use super::ask::{Asker, Waypoint};
use crate::Limits;
use crate::arguments::branch::{self, Undecided};
use crate::arguments::decode::{Allowance, has_fields_beside_map};
use crate::arguments::patch::{FieldEdit, FieldPatch, ItemPatch, Patch};
use crate::arguments::path::{self, Step};
use crate::arguments::place::Segment;
use crate::arguments::resolve::Resolved;
use crate::arguments::{Repair, RepairKind, Slot, repair, repairs, size};
use crate::failure::Problems;
use crate::json::{Fields, Json};
use crate::schema::{Checker, Id, Validator};
use crate::text::near::{LONGEST, only};

/// What lasts through all the walks of one call.
pub(super) struct Renaming {
    /// What is left to spend on questions.
    pub(super) budget: Cell<usize>,
    pub(super) stand_ins: Vec<StandIn>,
}

/// The alias of one of two unit variants. The check comes out the same for both, so the name of one
/// stands in for it until then.
pub(super) struct StandIn {
    pub(super) path: Vec<Segment>,
    pub(super) alias: String,
}

/// A word at a place in a type. All the items of a list are one place, so they share one answer.
#[derive(PartialEq, Eq, Hash)]
struct Question<'v> {
    word: &'v str,
    /// The schemas of the list or object that holds the place, which tell apart types with no name.
    holder: Vec<Id>,
    declared: Vec<&'v str>,
    ids: Vec<Id>,
}

pub(super) struct Walk<'w, 'v> {
    checker: &'v Checker,
    validator: Validator<'v>,
    slot: &'v Slot,
    argument: &'v Json,
    limits: &'v Limits,
    allowance: Allowance,
    renaming: &'w mut Renaming,
    repairs: &'w mut Vec<Repair>,
    /// The way down to the present value: as it was sent, as it will be named, and by its schemas.
    route: Vec<Waypoint<'v>>,
    path: Vec<Step<'v>>,
    holders: Vec<Vec<Id>>,
    answers: HashMap<Question<'v>, Vec<&'v str>>,
    /// How many values were met that fail, and have no alias in them.
    still_wrong: usize,
}

impl<'w, 'v> Walk<'w, 'v> {
    pub(super) fn new(
        checker: &'v Checker,
        slot: &'v Slot,
        argument: &'v Json,
        limits: &'v Limits,
        renaming: &'w mut Renaming,
        repairs: &'w mut Vec<Repair>,
    ) -> Self {
        let branching = slot.decoder.branching.of_unchecked;
        Self {
            checker,
            validator: checker.validator(),
            slot,
            argument,
            limits,
            allowance: Allowance::new(size::work_allowed(limits), branching),
            renaming,
            repairs,
            route: Vec::new(),
            path: Vec::from_iter(slot.name().map(Step::Declared)),
            holders: Vec::new(),
            answers: HashMap::new(),
            still_wrong: 0,
        }
    }

    /// The renamings for the aliases in the argument, if there are any.
    pub(super) fn find(mut self) -> Option<Patch> {
        self.value(&[self.slot.node], self.argument)
    }

    fn value(&mut self, ids: &[Id], value: &'v Json) -> Option<Patch> {
        let passes = self.validator.passes_all(ids, value);
        // Beside a flattened map, an alias passes as one of the map's keys.
        let may_hide_an_alias = self.slot.decoder.has_fields_beside_map && !ids.is_empty();
        let wrong_before = self.still_wrong;
        let patch = match value {
            Json::String(word) if !passes => self.unit_variant(ids, value, word),
            _ if passes && !may_hide_an_alias => None,
            Json::Array(items) => self.items(ids, value, items),
            Json::Object(fields) => self.fields(ids, value, fields),
            _ => None,
        };
        if patch.is_some() {
            // What is wrong inside it may yet be repaired, under its new name.
            self.still_wrong = wrong_before;
        } else if !passes {
            self.still_wrong += 1;
        }
        patch
    }

    /// Whether the call is sure to fail with more problems than are counted, or can ask no more.
    fn is_over(&self) -> bool {
        self.still_wrong >= Problems::MOST_COUNTED || self.renaming.budget.get() == 0
    }

    fn items(&mut self, ids: &[Id], list: &'v Json, items: &'v [Json]) -> Option<Patch> {
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, list);
        let mut item_ids = Vec::new();
        let mut patches = Vec::new();
        for (index, item) in items.iter().enumerate() {
            if self.is_over() {
                break;
            }
            resolved.item(index, &mut item_ids);
            let step = Step::Index(index);
            let look = |walk: &mut Self| walk.value(&item_ids, item);
            if let Some(patch) = self.inside(&resolved, list, step, item, look) {
                patches.push(ItemPatch { index, patch });
            }
        }
        (!patches.is_empty()).then_some(Patch::Items(patches))
    }

    fn fields(&mut self, ids: &[Id], object: &'v Json, fields: &'v Fields) -> Option<Patch> {
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, object);
        // The fields depend on the tag, so they wait for the next round.
        for undecided in &resolved.undecided {
            if let Undecided::Tag { key, tags } = undecided
                && let Some(patch) = self.tag(&resolved, object, key, tags)
            {
                return Some(Patch::Fields(vec![kept(key, None, Some(patch))]));
            }
        }
        let mut nodes = resolved.nodes.iter();
        let is_beside_map = nodes.any(|id| has_fields_beside_map(self.checker, *id));
        let mut patches = Vec::new();
        // The names that an alias has been renamed to. A second spelling of one is left, to be
        // explained.
        let mut taken = Vec::new();
        for (key, value) in fields {
            if self.is_over() {
                break;
            }
            let mut field = resolved.field(key);
            let is_in_doubt = field.is_unknown || is_beside_map || !resolved.undecided.is_empty();
            let mut rename_to = None;
            if field.property.is_none()
                && is_in_doubt
                && let Some(name) = self.field_named(&resolved, object, key)
                && !fields.contains_key(name)
                && !taken.contains(&name)
            {
                taken.push(name);
                rename_to = Some(name);
                field = resolved.field(name);
            }
            let step = match rename_to.or(field.property.map(|it| it.name.as_str())) {
                Some(name) => Step::Declared(name),
                None => Step::Sent(key),
            };
            let patch = self.inside(&resolved, object, step, value, |walk| {
                if rename_to.is_some() {
                    walk.record();
                }
                walk.value(&field.ids, value)
            });
            if rename_to.is_some() || patch.is_some() {
                patches.push(kept(key, rename_to, patch));
            }
        }
        (!patches.is_empty()).then_some(Patch::Fields(patches))
    }

    /// The declared name that this key of the object is an alias of.
    fn field_named(
        &mut self,
        resolved: &Resolved<'v>,
        object: &'v Json,
        key: &'v str,
    ) -> Option<&'v str> {
        let (checker, levels) = (self.checker, self.limits.argument_depth);
        let declared = resolved.names_in_any_branch();
        let names = self.answer(&resolved.nodes, object, key, declared, |asker, declared| {
            // It is repaired only if serde's answer depends on that.
            let respelt = || {
                let mut values = vec![object[key].clone()];
                for name in declared {
                    let ids = resolved.field(name).ids;
                    let value = repair::repaired(checker, &ids, values[0].clone(), levels);
                    if !values.contains(&value) {
                        values.push(value);
                    }
                }
                values.split_off(1)
            };
            Vec::from_iter(asker.field(key, declared, respelt))
        });
        names.first().copied()
    }

    fn unit_variant(&mut self, ids: &[Id], value: &'v Json, word: &'v str) -> Option<Patch> {
        let names = self.variants_named(ids, value, word);
        // A stand-in could make two items of a set look the same, or two of the same look
        // different.
        let mut holders = self.holders.last().into_iter().flatten();
        let is_in_set =
            holders.any(|id| self.checker[*id].list.as_ref().is_some_and(|it| it.unique));
        if names.len() > 1 && is_in_set {
            return None;
        }
        let name = *names.first()?;
        if names.len() > 1 {
            self.renaming.stand_ins.push(StandIn {
                path: path::segments(&self.path),
                alias: word.to_owned(),
            });
        }
        self.record();
        Some(Patch::Replace(name.into()))
    }

    fn tag(
        &mut self,
        resolved: &Resolved<'v>,
        object: &'v Json,
        key: &'v str,
        tags: &[Id],
    ) -> Option<Patch> {
        let value = object.get(key)?;
        let word = value.as_str()?;
        self.inside(resolved, object, Step::Declared(key), value, |walk| {
            // Variants with fields have different rules, so none can stand in for another.
            let name = only(walk.variants_named(tags, value, word).into_iter())?;
            walk.record();
            Some(Patch::Replace(name.into()))
        })
    }

    fn variants_named(&mut self, ids: &[Id], value: &'v Json, word: &'v str) -> Vec<&'v str> {
        let mut declared = self.checker.string_members(ids, |_| true);
        if declared.is_empty() {
            return Vec::new();
        }
        // The variants that have content are keys. Their names count too, but a word alone is none.
        let units = declared.clone();
        let branches = self.checker.with_branches(ids);
        declared.extend(branch::properties(self.checker, branches).map(|it| it.name.as_str()));
        let names = self.answer(ids, value, word, declared, |asker, declared| {
            asker.variants(word, declared)
        });
        if names.iter().all(|name| units.contains(name)) {
            names
        } else {
            Vec::new()
        }
    }

    /// The names that `ask` finds for a word at the present value. It is asked only once.
    fn answer(
        &mut self,
        ids: &[Id],
        value: &'v Json,
        word: &'v str,
        declared: Vec<&'v str>,
        ask: impl FnOnce(&Asker, &[&'v str]) -> Vec<&'v str>,
    ) -> Vec<&'v str> {
        if word.len() > LONGEST || declared.is_empty() || declared.contains(&word) {
            return Vec::new();
        }
        let question = Question {
            word,
            holder: self.holders.last().cloned().unwrap_or_default(),
            declared,
            ids: ids.to_vec(),
        };
        if let Some(names) = self.answers.get(&question) {
            return names.clone();
        }
        let asker = Asker {
            decode: self.slot.decoder.decode,
            allowance: &self.allowance,
            budget: &self.renaming.budget,
            argument: self.argument,
            route: &self.route,
            value,
        };
        let names = ask(&asker, &question.declared);
        self.answers.insert(question, names.clone());
        names
    }

    /// Runs `look` one step further down, from `value` to `next`.
    fn inside(
        &mut self,
        resolved: &Resolved<'v>,
        value: &'v Json,
        step: Step<'v>,
        next: &'v Json,
        look: impl FnOnce(&mut Self) -> Option<Patch>,
    ) -> Option<Patch> {
        let checker = self.checker;
        let tags = resolved
            .declared()
            .filter(|it| checker[it.node].is_constant());
        let mut lists = resolved.nodes.iter().flat_map(|id| &checker[*id].list);
        self.route.push(Waypoint {
            value,
            next,
            tags: tags.map(|property| property.name.as_str()).collect(),
            is_tuple: lists.any(|list| !list.prefix.is_empty()),
        });
        self.path.push(step);
        self.holders.push(resolved.nodes.clone());
        let patch = look(self);
        self.holders.pop();
        self.path.pop();
        self.route.pop();
        patch
    }

    fn record(&mut self) {
        repairs::record(self.repairs, &self.path, RepairKind::Alias);
    }
}

fn kept(key: &str, rename_to: Option<&str>, patch: Option<Patch>) -> FieldPatch {
    let rename_to = rename_to.map(str::to_owned);
    FieldPatch {
        key: key.into(),
        edit: FieldEdit::Keep { rename_to, patch },
    }
}
