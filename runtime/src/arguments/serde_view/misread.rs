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
//! `short_lists` covers a list that is read as a struct.

use serde_json::{Map, Value};

use super::fall_through::FallThrough;
use super::nulls::MeaningfulNulls;
use super::short_lists::{self, Tried};
use super::{SerdeView, has_rivals, is_open_struct, list_reader};
use crate::arguments::path::Step;
use crate::arguments::probe::{Fuel, OutOfFuel, ProbeValue, Reaction, Route, Siblings, Trail};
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
            list_fuel: Some(Fuel(fuel.0)),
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
    /// `None` once it has run out. Sound types have short lists too, so the rest then go untried, and the call runs.
    list_fuel: Option<Fuel>,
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
        let by_shape = self.hazard_by_shape(trail, &resolved, value, within)?;
        match within {
            Some(name) if is_outside => self.hazard_in_enum(trail, ids, value, name, by_shape),
            _ => Ok(by_shape),
        }
    }

    /// Looks at this value's own keys, and then walks into its parts.
    fn hazard_by_shape(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        resolved: &Resolved<'v>,
        value: &'v Value,
        within: Option<&'v str>,
    ) -> Finding {
        if let (Some(type_name), Value::Object(fields)) = (within, value) {
            let kind = self.thriftily(|walk| walk.dropped_key(trail, resolved, value, fields))?;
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
            resolved,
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
        Ok(None)
    }

    /// What is misread in the value of an enum with rival variants, which no other such enum holds. `by_shape` is what
    /// the walk found in it, and is right unless a variant refused the value.
    fn hazard_in_enum(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        value: &'v Value,
        name: &'v str,
        by_shape: Option<Hazard>,
    ) -> Finding {
        if by_shape.is_some() && !self.has_refusals_in(trail, value)? {
            return Ok(by_shape);
        }
        if let Some(key) = self.key_dropped_after_refusal(trail, ids, value)? {
            let key = key.to_owned();
            // If the walk found the same key, its advice is the better one.
            let same_key = HazardKind::VariantDropsKey { key: key.clone() };
            if by_shape
                .as_ref()
                .is_some_and(|hazard| hazard.kind == same_key)
            {
                return Ok(by_shape);
            }
            return Ok(Some(Hazard {
                type_name: name.to_owned(),
                kind: HazardKind::RefusalDropsKey { key },
            }));
        }
        if let Some(mut fuel) = self.list_fuel.take()
            && let Ok(hazard) = self.list_read_as_struct(trail, ids, value, name, &mut fuel)
        {
            self.list_fuel = Some(fuel);
            return Ok(hazard);
        }
        Ok(None)
    }

    /// Asks with small probes if fuel is low, and then confirms any hazard with whole ones.
    fn thriftily<T>(
        &mut self,
        ask: impl Fn(&mut Self) -> Result<Option<T>, OutOfFuel>,
    ) -> Result<Option<T>, OutOfFuel> {
        if self.fuel.0 < self.low_fuel {
            self.siblings = Siblings::Scalars;
            if ask(self)?.is_none() {
                return Ok(None);
            }
        }
        self.siblings = Siblings::AsSent;
        ask(self)
    }

    fn list_read_as_struct(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        value: &'v Value,
        name: &'v str,
        fuel: &mut Fuel,
    ) -> Finding {
        let checker = &self.view.checker;
        let search = |walk: &mut Self, tried| {
            short_lists::suspects(checker, &mut walk.validator, tried, ids, value, name)
        };
        // Learning of refusals costs a probe, so that waits until some variant has a suspect.
        if self.has_refusals.is_none() {
            if search(self, Tried::All).is_empty() {
                return Ok(None);
            }
            self.has_refusals = Some(meets_a_refusal(self.slot, self.argument, fuel)?);
        }
        let suspects = if self.has_refusals == Some(true) {
            search(self, Tried::All)
        } else {
            search(self, Tried::UpToTheFirstFit)
        };
        if suspects.is_empty() {
            return Ok(None);
        }
        let is_fuel_low = fuel.0 < self.low_fuel;
        let mut ask = |siblings| {
            let route = Route::along(checker, trail, siblings);
            list_reader::misread_in(&suspects, value, self.slot, &route, siblings, fuel)
        };
        if is_fuel_low && ask(Siblings::Scalars)?.is_none() {
            return Ok(None);
        }
        Ok(ask(Siblings::AsSent)?.map(|type_name| Hazard {
            type_name: type_name.to_owned(),
            kind: HazardKind::ListReadAsStruct,
        }))
    }

    fn key_dropped_after_refusal(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        ids: &[Id],
        value: &'v Value,
    ) -> Result<Option<&'v str>, OutOfFuel> {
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
            let key = self.thriftily(|walk| {
                let route = Route::along(checker, trail, walk.siblings);
                suspect.dropped_key(walk.slot, &route, walk.siblings, walk.fuel)
            })?;
            if key.is_some() {
                return Ok(key);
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
        let has_refusals = meets_a_refusal(self.slot, self.argument, self.fuel)?;
        self.has_refusals = Some(has_refusals);
        Ok(has_refusals)
    }

    /// Whether serde meets a refusal in this value, or beside the way to it.
    fn has_refusals_in(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        value: &'v Value,
    ) -> Result<bool, OutOfFuel> {
        if !self.has_refusals()? {
            return Ok(false);
        }
        self.siblings = Siblings::AsSent;
        let reaction = self.probe(trail, value.into())?;
        Ok(reaction.decoded.is_some() && reaction.tally.refusals > 0)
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

    fn probe(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        leaf: ProbeValue,
    ) -> Result<Reaction, OutOfFuel> {
        let route = Route::along(&self.view.checker, trail, self.siblings);
        self.slot.probe(&route.around(leaf), self.fuel)
    }
}

/// Whether the argument decodes, though some type's own `Deserialize` refuses a part of it on the way.
fn meets_a_refusal(slot: &Slot, argument: &Value, fuel: &mut Fuel) -> Result<bool, OutOfFuel> {
    let reaction = slot.probe(&argument.into(), fuel)?;
    Ok(reaction.decoded.is_some() && reaction.tally.refusals > 0)
}
