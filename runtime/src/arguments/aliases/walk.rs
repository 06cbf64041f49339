//! The walk through a call's arguments that finds the words to ask about.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::Aliases;
use super::field::{self, Reading};
use super::stand_in::StandIn;
use super::variant::{self, Spelling, Variant};
use crate::arguments::branch::Undecided;
use crate::arguments::patch::{FieldEdit, FieldPatch, ItemPatch, Patch};
use crate::arguments::path::{self, Step};
use crate::arguments::probe::{BYTES_PER_VALUE, Fuel, Prober, Route, Siblings, Trail};
use crate::arguments::resolve::Resolved;
use crate::arguments::{Repair, RepairKind, Slot, repairs};
use crate::failure::Problems;
use crate::schema::{Checker, Id, Validator};
use crate::text::near::LONGEST;

/// What each word that is asked about costs besides its probes. It holds their number to 200.
const FUEL_PER_QUESTION: usize = 1000;

/// The parts of the arguments that are searched.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Failing,
    Everything,
}

/// The renamings for the aliases in the arguments, if there are any.
pub(super) fn find(
    aliases: &mut Aliases,
    scope: Scope,
    arguments: &Value,
    repairs: &mut Vec<Repair>,
) -> Option<Patch> {
    let checker = aliases.checker;
    let mut walk = Walk {
        checker,
        scope,
        validator: checker.validator(),
        prober: &mut aliases.prober,
        stand_ins: &mut aliases.stand_ins,
        repairs,
        fields: HashMap::new(),
        variants: HashMap::new(),
        without_alias: 0,
    };
    walk.value(None, &[checker.root], arguments)
}

/// A word at a place in a type. All the items of a list are one place, so that a long list needs one probe.
#[derive(PartialEq, Eq, Hash)]
struct Question<'v> {
    word: &'v str,
    path: Vec<Step<'v>>,
    /// The schemas on the way, which tell the variants of an enum apart.
    nodes: Vec<Id>,
}

/// Each method that gives a [`Patch`] gives `None` if it finds no alias.
struct Walk<'w, 's, 'v> {
    checker: &'v Checker,
    scope: Scope,
    validator: Validator<'v>,
    prober: &'w mut Prober<'s>,
    stand_ins: &'w mut Vec<StandIn>,
    repairs: &'w mut Vec<Repair>,
    fields: HashMap<Question<'v>, Reading<'v>>,
    variants: HashMap<Question<'v>, Option<Variant<'v>>>,
    /// How many failing values had no alias in them.
    without_alias: usize,
}

impl<'v> Walk<'_, '_, 'v> {
    fn value(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        value: &'v Value,
    ) -> Option<Patch> {
        let passes = self.validator.passes_all(ids, value);
        if passes && (self.scope == Scope::Failing || value.is_string()) {
            return None;
        }
        let before = self.without_alias;
        let patch = match value {
            Value::String(word) => self.member(trail, ids, word),
            Value::Array(items) => self.items(trail, ids, value, items),
            Value::Object(fields) => self.object(trail, ids, value, fields),
            _ => None,
        };
        if !passes && patch.is_none() && self.without_alias == before {
            self.without_alias += 1;
        }
        patch
    }

    /// As in repair, the rest of a list or a map does not matter once the explanation will stop short of it.
    fn has_enough_problems(&self, before: usize) -> bool {
        self.without_alias - before >= Problems::MOST_COUNTED
    }

    fn member(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        word: &'v str,
    ) -> Option<Patch> {
        if self.checker.string_members(ids, |_| true).is_empty() {
            return None;
        }
        let name = self.variant(trail, ids, word, Spelling::Text)?;
        Some(Patch::Replace(name.into()))
    }

    fn items(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        list: &'v Value,
        items: &'v [Value],
    ) -> Option<Patch> {
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, list);
        let before = self.without_alias;
        let mut item_ids = Vec::new();
        let mut patches = Vec::new();
        for (index, item) in items.iter().enumerate() {
            if self.has_enough_problems(before) {
                break;
            }
            resolved.item(index, &mut item_ids);
            let trail = Trail {
                parent: trail,
                container: list,
                resolved: &resolved,
                step: Step::Index(index),
            };
            if let Some(patch) = self.value(Some(&trail), &item_ids, item) {
                patches.push(ItemPatch { index, patch });
            }
        }
        if patches.is_empty() {
            None
        } else {
            Some(Patch::Items(patches))
        }
    }

    fn object(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        object: &'v Value,
        fields: &'v Map<String, Value>,
    ) -> Option<Patch> {
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, object);
        for undecided in &resolved.undecided {
            if let Undecided::Tag { key, .. } = *undecided {
                let word = fields.get(key)?.as_str()?;
                let name = self.variant(
                    trail,
                    ids,
                    word,
                    Spelling::Tag {
                        key,
                        object,
                        resolved: &resolved,
                    },
                )?;
                let edit = FieldEdit::Keep {
                    rename_to: None,
                    patch: Some(Patch::Replace(name.into())),
                };
                return Some(Patch::Fields(vec![FieldPatch {
                    key: key.to_owned(),
                    edit,
                }]));
            }
        }

        let before = self.without_alias;
        let mut patches = Vec::new();
        // A second spelling of one name is left, to be explained.
        let mut taken: Vec<&str> = Vec::new();
        for (key, value) in fields {
            let mut field = resolved.field(key);
            if field.property.is_none() && self.has_enough_problems(before) {
                continue;
            }
            let mut rename_to = None;
            if field.property.is_none()
                && let Some(name) = self.key(trail, ids, &resolved, object, key)
                && !fields.contains_key(name)
                && !taken.contains(&name)
                // A key that a map takes is not given up to a field of another variant.
                && (self.scope == Scope::Failing || resolved.field(name).property.is_some())
            {
                taken.push(name);
                rename_to = Some(name);
                field = resolved.field(name);
            }
            let step = match field.property {
                Some(property) => Step::Declared(&property.name),
                None => Step::Sent(rename_to.unwrap_or(key)),
            };
            let trail = Trail {
                parent: trail,
                container: object,
                resolved: &resolved,
                step,
            };
            let patch = self.value(Some(&trail), &field.ids, value);
            if rename_to.is_some() || patch.is_some() {
                let edit = FieldEdit::Keep {
                    rename_to: rename_to.map(str::to_owned),
                    patch,
                };
                patches.push(FieldPatch {
                    key: key.clone(),
                    edit,
                });
            }
        }
        if patches.is_empty() {
            None
        } else {
            Some(Patch::Fields(patches))
        }
    }

    /// The name that an undeclared key stands for: a field's, or a variant's.
    fn key(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        resolved: &Resolved<'v>,
        object: &'v Value,
        key: &'v str,
    ) -> Option<&'v str> {
        let is_union = resolved.declared_in_branches().next().is_some();
        let is_map = !is_union && resolved.declared().next().is_none();
        if is_map || (!resolved.undecided.is_empty() && resolved.is_declared_in_a_branch(key)) {
            return None;
        }
        let is_alone = object.as_object().is_some_and(|fields| fields.len() == 1);
        let spelling = Spelling::Key { object };
        let may_be_variant = is_union && self.scope == Scope::Failing;
        if may_be_variant
            && is_alone
            && let Some(name) = self.variant(trail, ids, key, spelling)
        {
            return Some(name);
        }

        let question = self.question(trail, &resolved.nodes, key);
        let reading = match self.fields.get(&question) {
            Some(answer) => *answer,
            None => {
                let route = self.route_for_question(trail, key)?;
                let answer =
                    field::reading_of(self.checker, self.prober, &route, resolved, object, key);
                self.fields.insert(question, answer);
                answer
            }
        };
        let name = match reading {
            Reading::AliasOf(name) => name,
            // A flattened enum has its variant's name among the fields of a struct.
            Reading::Other if may_be_variant && !is_alone => {
                return self.variant(trail, ids, key, spelling);
            }
            Reading::Other | Reading::Ignored => return None,
        };
        let path = [Trail::path(trail), vec![Step::Declared(name)]].concat();
        repairs::record(self.repairs, &path, RepairKind::Alias);
        Some(name)
    }

    /// The name of the variant that a word stands for.
    fn variant(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        word: &'v str,
        spelling: Spelling<'_, 'v>,
    ) -> Option<&'v str> {
        let mut path = Trail::path(trail);
        let mut question = self.question(trail, ids, word);
        // One word may be asked about in each spelling, and a flattened enum's tag has a key of its own.
        match spelling {
            Spelling::Text => {}
            Spelling::Key { .. } => question.path.push(Step::Sent("")),
            Spelling::Tag { key, .. } => {
                question.path.push(Step::Declared(key));
                path.push(Step::Declared(key));
            }
        }
        let variant = match self.variants.get(&question) {
            Some(answer) => *answer,
            None => {
                let route = self.route_for_question(trail, word)?;
                let answer =
                    variant::aliased_by(self.checker, self.prober, &route, ids, word, spelling);
                self.variants.insert(question, answer);
                answer
            }
        }?;
        if self.prober.fuel.0 == 0 {
            return None;
        }
        // Once such an alias is put back, the schema no longer shows which of the variant's keys are a map's.
        if let Variant::OneLike(_) = variant
            && !matches!(spelling, Spelling::Text)
            && self.prober.slots.iter().any(Slot::has_fields_beside_map)
        {
            return None;
        }
        repairs::record(self.repairs, &path, RepairKind::Alias);
        match variant {
            Variant::Known(name) => Some(name),
            Variant::OneLike(name) => {
                // A caller chooses the keys in the pointer, and each stand-in keeps a copy.
                let pointer = path::pointer(&path);
                if self
                    .prober
                    .fuel
                    .spend(pointer.len() / BYTES_PER_VALUE)
                    .is_err()
                {
                    self.prober.fuel = Fuel(0);
                    return None;
                }
                self.stand_ins
                    .push(StandIn::new(pointer, spelling, word, name));
                Some(name)
            }
        }
    }

    fn question(&self, trail: Option<&Trail<'_, 'v>>, ids: &[Id], word: &'v str) -> Question<'v> {
        let mut question = Question {
            word,
            path: Vec::new(),
            nodes: ids.to_vec(),
        };
        for trail in Trail::upwards(trail) {
            question.nodes.extend(&trail.resolved.nodes);
            question.path.push(match trail.step {
                Step::Index(_) if !trail.is_into_tuple(self.checker) => Step::Index(0),
                Step::Sent(_) => Step::Sent(""),
                step => step,
            });
        }
        question
    }

    /// `None` if the word is not worth asking about, or no type is there to ask.
    fn route_for_question(&mut self, trail: Option<&Trail<'_, 'v>>, word: &str) -> Option<Route> {
        if word.len() > LONGEST {
            return None;
        }
        self.prober.fuel.spend(FUEL_PER_QUESTION).ok()?;
        let route = Route::along(self.checker, trail, Siblings::Scalars);
        if self.prober.slots_on(&route).is_empty() {
            return None;
        }
        Some(route)
    }
}
