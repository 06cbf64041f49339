//! What probes show of a tool's types when it is built.
//!
//! The survey visits each place in the exact schema, with a route of samples that leads serde to the same place. Two
//! types that are spelt alike share a node, so what it finds is noted by JSON Pointer, and not by node.

mod variants;

use serde_json::Value;

use super::branch;
use super::path::{self, Step};
use super::probe::{
    Entry, Event, Fuel, Layer, ProbeValue, Prober, Reaction, Route, sample, sample_fields,
    sample_or_null,
};
use super::serde_view::SerdeView;
use super::{Hazard, HazardKind, Signature, Slot, Take, aliases};
use crate::schema::{Checker, Id, Object, Property, Types, View};

/// The work that one tool's survey may do.
const FUEL: usize = 2_000_000;
/// The longest tuple or array whose items are surveyed.
const LONGEST_TUPLE: usize = 32;

/// Each string is a JSON Pointer into the exact schema.
#[derive(Default)]
pub(crate) struct Findings {
    pub(crate) hazards: Vec<Hazard>,
    /// The fields for which `null` gives `Some(None)`.
    pub(crate) clearable_fields: Vec<String>,
    /// The structs with no fields, whose schema looks like that of any object.
    pub(crate) empty_structs: Vec<String>,
    has_fields_beside_map: bool,
    /// The names of `clearable_fields`, for serde's view, in which the pointers differ.
    clearable_names: Vec<String>,
}

/// Surveys the signature that was compiled from `exact`, and sets it to guard the calls that need it.
pub(crate) fn survey(signature: &mut Signature, exact: &Value) -> Findings {
    let checker = &signature.checker;
    let mut hazards = Vec::new();
    for slot in &mut signature.slots {
        let node = &checker[slot.node];
        if node.allowed_types.has_any(Types::ARRAY | Types::OBJECT) || !node.unions().is_empty() {
            slot.view = SerdeView::of(&slot.ty, &mut hazards);
        }
    }
    let mut survey = Survey {
        checker,
        exact,
        prober: Prober {
            slots: &signature.slots,
            fuel: Fuel(FUEL),
        },
        route: Route::default(),
        definitions: Vec::new(),
        copying: vec![false; signature.slots.len()],
        may_have_aliases: signature.slots.iter().any(|slot| slot.name().is_none()),
        findings: Findings::default(),
    };
    for hazard in hazards {
        survey.add(hazard);
    }
    survey.visit(checker.root, "");

    let Survey {
        copying,
        may_have_aliases,
        findings,
        ..
    } = survey;
    signature.may_have_aliases = may_have_aliases;
    for (slot, copies) in signature.slots.iter_mut().zip(copying) {
        if let Some(view) = &mut slot.view {
            view.copies_each_level = copies;
            view.has_fields_beside_map = findings.has_fields_beside_map;
            view.clearable_names.clone_from(&findings.clearable_names);
            signature.is_guarded |= view.guards_calls();
        }
    }
    findings
}

struct Survey<'s> {
    checker: &'s Checker,
    exact: &'s Value,
    prober: Prober<'s>,
    route: Route,
    /// The targets of references that have been visited.
    definitions: Vec<Id>,
    /// For each slot, whether it is recursive and copies its input at each level.
    copying: Vec<bool>,
    may_have_aliases: bool,
    findings: Findings,
}

impl<'s> Survey<'s> {
    fn add(&mut self, hazard: Hazard) {
        if !self.findings.hazards.contains(&hazard) {
            self.findings.hazards.push(hazard);
        }
    }

    fn probe(&mut self, leaf: ProbeValue) -> Reaction {
        self.prober.probe(&self.route, leaf)
    }

    fn visit(&mut self, id: Id, pointer: &str) {
        let checker = self.checker;
        let node = &checker[id];
        let schema = View::of(self.exact.pointer(pointer).unwrap_or(&Value::Null));

        if let Some(target) = node.logic.as_ref().and_then(|logic| logic.reference) {
            self.check_recursion();
            if !self.definitions.contains(&target) {
                self.definitions.push(target);
                self.visit(
                    target,
                    schema
                        .text("$ref")
                        .unwrap_or_default()
                        .trim_start_matches('#'),
                );
            }
        }
        for union in node.unions() {
            let keyword = if union.exclusive { "oneOf" } else { "anyOf" };
            if union.exclusive {
                self.check_tagged_values(union);
            } else {
                self.check_rules(union, schema);
            }
            for (index, &branch) in union.branches.iter().enumerate() {
                self.check_variant(branch);
                self.visit(branch, &format!("{pointer}/{keyword}/{index}"));
            }
        }
        if node.list.is_some() {
            // The enclosing variant's samples leave this list empty, so it is tried here with an item.
            let view = self.slot().and_then(|slot| slot.view.as_ref());
            if view.is_some_and(|view| view.has_rival_variants) {
                self.check_variant(id);
            }
            self.visit_items(id, schema, pointer);
        }
        if let Some(object) = &node.object {
            self.check_fields_beside_map(object);
            // A flattened enum may take a key of the map too.
            self.findings.has_fields_beside_map |=
                !node.unions().is_empty() && object.is_open(checker);
            self.visit_fields(object, schema, pointer);
        } else if node.logic.is_none() && node.types.without(Types::NULL) == Types::OBJECT {
            self.check_empty_struct(pointer);
        }
    }

    /// Visits the whole schema of a field or an item, as opposed to one of its branches.
    fn visit_value(&mut self, id: Id, pointer: &str) {
        self.may_have_aliases = self.may_have_aliases
            || !aliases::has_none(self.checker, &mut self.prober, &self.route, id);
        self.visit(id, pointer);
    }

    /// Runs `look` with one more layer on the route.
    fn inside(&mut self, layer: Layer, look: impl FnOnce(&mut Self)) {
        self.route.0.push(layer);
        look(self);
        self.route.0.pop();
    }

    fn visit_items(&mut self, id: Id, schema: View<'_>, pointer: &str) {
        let checker = self.checker;
        let Some(list) = &checker[id].list else {
            return;
        };
        let least = match sample(checker, id) {
            Some(ProbeValue::List(items)) => items,
            _ => Vec::new(),
        };
        let prefix = schema.subschemas("prefixItems").count();
        self.may_have_aliases |= prefix > LONGEST_TUPLE;
        for index in 0..=prefix.min(LONGEST_TUPLE) {
            let Some(item) = list.item(index) else {
                return;
            };
            let pointer = if index < prefix {
                format!("{pointer}/prefixItems/{index}")
            } else {
                format!("{pointer}/items")
            };
            let layer = Layer::Item {
                before: least.iter().take(index).cloned().collect(),
                after: least.iter().skip(index + 1).cloned().collect(),
            };
            self.inside(layer, |survey| survey.visit_value(item, &pointer));
        }
    }

    fn visit_fields(&mut self, object: &'s Object, schema: View<'_>, pointer: &str) {
        let checker = self.checker;
        let required = sample_fields(
            checker,
            object.declared().filter(|property| property.required),
        );
        let layer_for = |key: &str| {
            let mut siblings = required.clone();
            siblings.retain(|(name, _)| name.as_text() != Some(key));
            Layer::Field {
                key: key.to_owned(),
                siblings,
            }
        };
        let below = |keyword: &str, name: &str| {
            pointer.to_owned() + &path::pointer(&[Step::Declared(keyword), Step::Declared(name)])
        };
        for property in object.declared() {
            let pointer = below("properties", &property.name);
            self.inside(layer_for(&property.name), |survey| {
                if !property.required && !survey.is_at_a_parameter() {
                    survey.check_flattened_option(object, property);
                    survey.check_null(property, &required, &pointer);
                }
                survey.visit_value(property.node, &pointer);
            });
        }
        // A map's keys are strings or numbers, and this will do for either.
        let any_key = "1";
        if let Some(values) = object.additional
            && schema.subschema("additionalProperties").json().is_object()
        {
            let pointer = format!("{pointer}/additionalProperties");
            self.inside(layer_for(any_key), |survey| {
                survey.visit_value(values, &pointer)
            });
        }
        for (pattern, (_, values)) in object.key_patterns().zip(&object.patterns) {
            let pointer = below("patternProperties", pattern);
            self.inside(layer_for(any_key), |survey| {
                survey.visit_value(*values, &pointer)
            });
        }
    }

    /// The parameter that the route leads into.
    fn slot(&self) -> Option<&'s Slot> {
        self.prober.slots_on(&self.route).pop()
    }

    fn is_at_a_parameter(&self) -> bool {
        self.route.0.len() == 1
            && self
                .slot()
                .is_some_and(|slot| matches!(slot.take, Take::One(_)))
    }

    /// Adds a hazard of the struct that has the field at the end of the route.
    fn add_for_field(&mut self, kind: HazardKind) {
        self.add_at_depth(self.route.0.len() - 1, kind);
    }

    /// Adds a hazard of the type that this many layers of the route lead to.
    fn add_at_depth(&mut self, depth: usize, kind: HazardKind) {
        let Some(slot) = self.slot() else {
            return;
        };
        let first = usize::from(matches!(slot.take, Take::One(_)));
        if let Some(view) = &slot.view {
            let type_name = view.name_at(&self.route.0[first..depth]).to_owned();
            self.add(Hazard { type_name, kind });
        }
    }

    /// Only a recursive type has references, and each lies a whole cycle into it. If serde reads that place without
    /// having copied it, nothing in the cycle copies.
    fn check_recursion(&mut self) {
        if self
            .probe(ProbeValue::Marker)
            .events
            .contains(&Event::MarkerReadInPlace)
        {
            return;
        }
        for on_route in self.prober.slots_on(&self.route) {
            for (slot, copies) in self.prober.slots.iter().zip(&mut self.copying) {
                *copies |= std::ptr::eq(slot, on_route);
            }
        }
    }

    /// Notes a struct with a flattened map. One whose fields are all skipped looks like a plain map in its schema,
    /// but serde calls it a struct.
    fn check_fields_beside_map(&mut self, object: &Object) {
        let checker = self.checker;
        if !object.is_open(checker) {
            return;
        }
        let has_fields;
        let reaction;
        if self.route.0.is_empty() {
            // The arguments' own object has the fields of all parameters. Only the one that takes the rest matters.
            let mut slots = self.prober.slots.iter();
            let Some(slot) = slots.find(|slot| matches!(slot.take, Take::AllBut(_))) else {
                return;
            };
            let nodes = checker.with_branches(&[slot.node]);
            has_fields = branch::properties(checker, nodes).next().is_some();
            reaction = slot
                .probe(&ProbeValue::Poison, &mut self.prober.fuel)
                .unwrap_or_default();
        } else {
            has_fields = object.declared().next().is_some();
            reaction = self.probe(ProbeValue::Poison);
        }
        let is_struct = reaction.events.iter().any(|event| {
            matches!(event, Event::PoisonRead { expected } if expected.starts_with("struct "))
        });
        self.findings.has_fields_beside_map |= has_fields || is_struct;
    }

    fn check_empty_struct(&mut self, pointer: &str) {
        let empty = self.probe(ProbeValue::Map(Vec::new()));
        let with_key = self.probe(ProbeValue::Map(vec![("key".into(), ProbeValue::Poison)]));
        if empty.decoded.is_some() && empty.is_like(&with_key) {
            self.findings.empty_structs.push(pointer.to_owned());
        }
    }

    /// The fields of a flattened `Option` all look optional. With just one of them sent, serde misses another, and
    /// yet succeeds. It also succeeds whatever that one holds.
    fn check_flattened_option(&mut self, object: &Object, property: &Property) {
        let checker = self.checker;
        let may_be_required = |other: &Property| {
            other.name != property.name
                && !other.required
                && !checker[other.node].allowed_types.has_any(Types::NULL)
        };
        if !object.declared().any(may_be_required) {
            return;
        }
        let Some(value) = sample_or_null(checker, property.node) else {
            return;
        };
        let reaction = self.probe(value);
        let misses_another = reaction.events.iter().any(|event| {
            matches!(event, Event::MissingField(name) if object.property(name).is_some_and(may_be_required))
        });
        if misses_another
            && reaction.decoded.is_some()
            && self.probe(ProbeValue::Poison).decoded.is_some()
        {
            self.add_for_field(HazardKind::FlattenedOption);
        }
    }

    /// Neither the schema nor serde's calls tell an `Option<Option<T>>` from an `Option<T>`. Only the decoded value
    /// does, and its `Debug` text is the one way to look inside.
    fn check_null(&mut self, property: &Property, required: &[Entry], pointer: &str) {
        let Some(slot) = self.slot().filter(|slot| slot.debug_text.is_some()) else {
            return;
        };
        if !self.checker[property.node]
            .allowed_types
            .has_any(Types::NULL)
        {
            return;
        }
        let cleared_in = |reaction: Reaction| {
            let text = slot.debug_text_of(&reaction)?;
            Some(text.matches("Some(None)").count())
        };
        let parent = Route(self.route.0[..self.route.0.len() - 1].to_vec());
        let left_out = parent.around(ProbeValue::Map(required.to_vec()));
        let Some(when_left_out) = cleared_in(self.prober.probe_arguments(&self.route, &left_out))
        else {
            return;
        };
        if cleared_in(self.probe(ProbeValue::Null)) > Some(when_left_out) {
            self.findings.clearable_fields.push(pointer.to_owned());
            self.findings.clearable_names.push(property.name.clone());
        } else if cleared_in(self.probe(ProbeValue::SomeNone)) > Some(when_left_out) {
            self.add_for_field(HazardKind::NullCannotClear {
                field: property.name.clone(),
            });
        }
    }
}
