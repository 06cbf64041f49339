//! Finding where serde would take another variant than the one that was checked, and lose part of the value.
//!
//! With `#[serde(untagged)] enum Target { Matching { status: Option<String> }, One { id: u32 } }`, the value
//! `{"id": 5}` passes as `One`. serde tries `Matching` first, ignores `id`, and gives `Matching { status: None }`.
//!
//! The walk follows serde's view of the type, and looks for a key that the variant there does not declare. That is
//! only a suspicion, since the variant's own `Deserialize` may yet refuse the value. So a probe has the last word: it
//! puts poison under that key, and if the argument still decodes, the key was never read.
//!
//! When a variant does refuse a value, serde goes on to one that this walk did not expect. `fall_through` covers that.

use serde_json::{Map, Value};

use super::fall_through::FallThrough;
use super::nulls::MeaningfulNulls;
use super::{SerdeView, has_rivals, is_open_struct, untagged_unions};
use crate::arguments::path::Step;
use crate::arguments::probe::{
    Event, Fuel, OutOfFuel, ProbeValue, Reaction, Route, Siblings, Trail,
};
use crate::arguments::resolve::Resolved;
use crate::arguments::{Hazard, HazardKind, Slot};
use crate::schema::{Id, Validator};

type Finding = Result<Option<Hazard>, OutOfFuel>;

impl SerdeView {
    /// `value` has passed the schema of `slot`, whose view this is.
    pub(in crate::arguments) fn misreading(
        &self,
        slot: &Slot,
        value: &Value,
        fuel: &mut Fuel,
    ) -> Finding {
        let mut walk = Walk {
            view: self,
            slot,
            validator: self.checker.validator(),
            siblings: Siblings::AsSent,
            low_fuel: fuel.0 / 2,
            argument: value,
            has_refusals: None,
            nulls: None,
            fuel,
        };
        walk.value(None, &[self.checker.root], value, None)
    }
}

struct Walk<'v> {
    view: &'v SerdeView,
    slot: &'v Slot,
    validator: Validator<'v>,
    /// What the next probe keeps beside its route.
    siblings: Siblings,
    /// Below this, probes are kept small. Otherwise a long list would cost its length times the size
    /// of all that is beside it, and a valid call would be refused.
    low_fuel: usize,
    argument: &'v Value,
    /// Whether a type's own `Deserialize` refuses any part of the argument. It is found out when first needed.
    has_refusals: Option<bool>,
    /// These too are found when first needed.
    nulls: Option<MeaningfulNulls>,
    fuel: &'v mut Fuel,
}

impl<'v> Walk<'v> {
    /// `within` names the nearest enum round this value that has rival variants.
    fn value(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        value: &'v Value,
        mut within: Option<&'v str>,
    ) -> Finding {
        if ids.is_empty() || !(value.is_array() || value.is_object()) {
            return Ok(None);
        }
        let view = self.view;
        let checker = &view.checker;
        let resolved = Resolved::new(checker, &mut self.validator, ids, value);
        let is_outside = within.is_none();
        if let Some(&id) = resolved
            .nodes
            .iter()
            .find(|id| has_rivals(checker, &checker[**id]))
        {
            within = Some(
                view.name_among(&[id])
                    .or(view.name_among(&resolved.nodes))
                    .unwrap_or(&view.name),
            );
        }
        if let Some(type_name) = within {
            let kind = self.thriftily(|walk| walk.hazard_at(trail, &resolved, value))?;
            if let Some(kind) = kind {
                return Ok(Some(Hazard {
                    type_name: type_name.to_owned(),
                    kind,
                }));
            }
        }

        let step_to = |step| Trail {
            parent: trail,
            container: value,
            resolved: &resolved,
            step,
        };
        let mut item_ids = Vec::new();
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            resolved.item(index, &mut item_ids);
            if let Some(hazard) =
                self.value(Some(&step_to(Step::Index(index))), &item_ids, item, within)?
            {
                return Ok(Some(hazard));
            }
        }
        for (key, field) in value.as_object().into_iter().flatten() {
            let ids = resolved.field(key).ids;
            if let Some(hazard) =
                self.value(Some(&step_to(Step::Sent(key))), &ids, field, within)?
            {
                return Ok(Some(hazard));
            }
        }
        if is_outside && let Some(type_name) = within {
            let kind = self.key_dropped_after_refusal(trail, ids, value)?;
            return Ok(kind.map(|kind| Hazard {
                type_name: type_name.to_owned(),
                kind,
            }));
        }
        Ok(None)
    }

    /// Asks with small probes if fuel is low, and then confirms any hazard with whole ones.
    fn thriftily(
        &mut self,
        ask: impl Fn(&mut Self) -> Result<Option<HazardKind>, OutOfFuel>,
    ) -> Result<Option<HazardKind>, OutOfFuel> {
        if self.fuel.0 < self.low_fuel {
            self.siblings = Siblings::Scalars;
            if ask(self)?.is_none() {
                return Ok(None);
            }
        }
        self.siblings = Siblings::AsSent;
        ask(self)
    }

    /// `value` is that of an enum with rival variants, which no other such enum holds.
    fn key_dropped_after_refusal(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        value: &'v Value,
    ) -> Result<Option<HazardKind>, OutOfFuel> {
        if self.has_refusals == Some(false) {
            return Ok(None);
        }
        let checker = &self.view.checker;
        for mut suspect in FallThrough::suspects(checker, &mut self.validator, ids, value) {
            if !suspect.retain(|field| self.matters(field)) {
                continue;
            }
            if !self.has_refusals()? {
                break;
            }
            let kind = self.thriftily(|walk| {
                let route = Route::along(checker, trail, walk.siblings);
                let key = suspect.dropped_key(walk.slot, &route, walk.siblings, walk.fuel)?;
                Ok(key.map(|key| HazardKind::RefusalDropsKey {
                    key: key.to_owned(),
                }))
            })?;
            if kind.is_some() {
                return Ok(kind);
            }
        }
        Ok(None)
    }

    /// Whether anything is lost if this field of the argument is dropped.
    fn matters(&mut self, field: &Value) -> bool {
        if !field.is_null() {
            return true;
        }
        self.nulls
            .get_or_insert_with(|| {
                MeaningfulNulls::of(self.view, &mut self.validator, self.argument)
            })
            .contains(field)
    }

    fn has_refusals(&mut self) -> Result<bool, OutOfFuel> {
        if let Some(known) = self.has_refusals {
            return Ok(known);
        }
        let reaction = self.slot.probe(&self.argument.into(), self.fuel)?;
        let has_refusals = reaction.decoded.is_some() && reaction.tally.refusals > 0;
        self.has_refusals = Some(has_refusals);
        Ok(has_refusals)
    }

    fn hazard_at(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        resolved: &Resolved<'v>,
        value: &'v Value,
    ) -> Result<Option<HazardKind>, OutOfFuel> {
        match value {
            Value::Array(items) => self.list_read_as_struct(trail, resolved, value, items),
            Value::Object(fields) => self.dropped_key(trail, resolved, value, fields),
            _ => Ok(None),
        }
    }

    fn dropped_key(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        resolved: &Resolved<'v>,
        object: &'v Value,
        fields: &'v Map<String, Value>,
    ) -> Result<Option<HazardKind>, OutOfFuel> {
        let checker = &self.view.checker;
        if !resolved
            .nodes
            .iter()
            .any(|id| is_open_struct(&checker[*id]))
        {
            return Ok(None);
        }
        for (key, field) in fields {
            if !resolved.field(key).ids.is_empty() || !self.matters(field) {
                continue;
            }
            let to_key = Trail {
                parent: trail,
                container: object,
                resolved,
                step: Step::Sent(key),
            };
            if self
                .probe(Some(&to_key), ProbeValue::Poison)?
                .decoded
                .is_some()
            {
                return Ok(Some(HazardKind::VariantDropsKey { key: key.clone() }));
            }
        }
        Ok(None)
    }

    /// Poison cannot show this, since the struct would read it just as the list's own variant does. So the list is
    /// made one item longer. A struct that took all the others then finds the list too long, or reads the poison
    /// before the list's variant does.
    fn list_read_as_struct(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        resolved: &Resolved<'v>,
        list: &'v Value,
        items: &[Value],
    ) -> Result<Option<HazardKind>, OutOfFuel> {
        if !self.has_earlier_struct(resolved, items.len()) {
            return Ok(None);
        }
        let has_wrong_length = |reaction: &Reaction, wanted: usize| {
            reaction.events.iter().any(
                |event| matches!(event, Event::WrongLength { length, .. } if *length == wanted),
            )
        };
        let is_too_short = has_wrong_length(&self.probe(trail, list.into())?, items.len());
        if is_too_short {
            return Ok(None);
        }
        let mut longer: Vec<ProbeValue> = items.iter().map(Into::into).collect();
        longer.push(ProbeValue::Poison);
        let reaction = self.probe(trail, ProbeValue::List(longer))?;
        // Each variant that takes this list objects once at most: to the poison or, if it is a tuple, to the length.
        let objections = reaction.events.iter().filter(|event| match event {
            Event::WrongLength { length, .. } => *length == items.len() + 1,
            other => matches!(other, Event::PoisonRead { .. }),
        });
        if objections.count() <= self.variants_for(resolved, list) {
            return Ok(None);
        }
        Ok(Some(HazardKind::ListReadAsStruct))
    }

    /// Whether a variant that comes before the chosen one holds a struct with this many fields or more.
    fn has_earlier_struct(&self, resolved: &Resolved, fields: usize) -> bool {
        let checker = &self.view.checker;
        let unions = resolved
            .nodes
            .iter()
            .flat_map(|id| untagged_unions(&checker[*id]));
        let mut earlier = unions.flat_map(|union| {
            union
                .branches
                .iter()
                .take_while(|branch| !resolved.nodes.contains(branch))
        });
        // Only a named struct is read from a list. The fields of a variant itself are not.
        earlier.any(|branch| {
            checker[*branch].conjuncts().any(|target| {
                checker[target]
                    .object
                    .as_ref()
                    .is_some_and(|object| object.declared().count() >= fields.max(1))
            })
        })
    }

    /// How many variants take this list by their schema.
    fn variants_for(&mut self, resolved: &Resolved, list: &'v Value) -> usize {
        let checker = &self.view.checker;
        let mut variants = checker.with_branches(&resolved.nodes);
        variants.sort_unstable();
        variants.dedup();
        // A node with no logic is a variant itself, and not a reference or a union that leads to one.
        variants.retain(|id| checker[*id].logic.is_none() && self.validator.passes(*id, list));
        variants.len()
    }

    fn probe(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        leaf: ProbeValue,
    ) -> Result<Reaction, OutOfFuel> {
        let route = Route::along(&self.view.checker, trail, self.siblings);
        self.slot.probe(&route.around(leaf), self.fuel)
    }
}
