//! Keys that pass as those of a flattened map, and that serde gives to a field of the struct beside it.
//!
//! ```text
//! struct Job { #[serde(alias = "n")] tries: u8, #[schemars(skip)] admin: bool, #[serde(flatten)] rest: Map }
//! ```
//!
//! The schema knows neither `n` nor `admin`, so both pass as keys of `rest`. serde hands out no list of names for such
//! a struct, but a field objects to being given twice, and a map does not. So the argument is decoded with every
//! undeclared key repeated, which clears them all at once. If a field does object, halving the keys finds the one.
//!
//! An alias is then renamed, and held to its field's rules. Any other such key is refused.

use std::collections::HashMap;

use serde_json::Value;
use serde_path_to_error::Segment;

use super::probe::{Entry, Fuel, OutOfFuel, ProbeValue, Reaction};
use super::resolve::Resolved;
use super::types::Undecodable;
use super::{Slot, hidden_variant, size};
use crate::Limits;
use crate::schema::{Checker, Id, Validator};

impl Slot {
    pub(super) fn has_fields_beside_map(&self) -> bool {
        self.view
            .as_ref()
            .is_some_and(|view| view.has_fields_beside_map)
    }

    /// Whether a field may take a key of a map. It may also if the value is refused, since a field that refuses its
    /// first value never sees the second.
    pub(super) fn may_take_map_key(
        &self,
        checker: &Checker,
        value: &Value,
        limits: &Limits,
    ) -> bool {
        let keys = MapKeys::of(self, checker, value);
        if keys.count() == 0 {
            return false;
        }
        let mut fuel = Fuel(size::work_allowed(limits));
        keys.probe(keys.count(), &mut fuel)
            .is_ok_and(|reaction| reaction.decoded.is_none() || reaction.tally.duplicates > 0)
    }

    /// The first key of a map that a field takes, in a value that decodes.
    pub(super) fn taken_map_key(
        &self,
        checker: &Checker,
        value: &Value,
        limits: &Limits,
    ) -> Result<Option<Box<Undecodable>>, OutOfFuel> {
        let keys = MapKeys::of(self, checker, value);
        if keys.count() == 0 {
            return Ok(None);
        }
        let fuel = &mut Fuel(size::work_allowed(limits));
        if let Some(path) = hidden_variant::find(self, checker, value, fuel)? {
            return Ok(Some(Box::new(Undecodable {
                path,
                events: Vec::new(),
                reason: "a key of a flattened map names a variant that the schema does not show"
                    .to_owned(),
            })));
        }
        let all_repeated = keys.probe(keys.count(), fuel)?;
        if all_repeated.tally.duplicates == 0 {
            return Ok(None);
        }
        // An untagged variant that fails in any case may object too, but only in place of another error.
        let as_sent = keys.probe(0, fuel)?.tally;
        let objects = |reaction: &Reaction| {
            reaction.tally.duplicates > as_sent.duplicates
                && (reaction.decoded.is_none() || reaction.tally.errors > as_sent.errors)
        };
        if !objects(&all_repeated) {
            return Ok(None);
        }
        // No field objects when the first `cleared` keys are repeated, and one does at `taken`.
        let mut cleared = 0;
        let mut taken = keys.count();
        while taken - cleared > 1 {
            let middle = cleared.midpoint(taken);
            if objects(&keys.probe(middle, fuel)?) {
                taken = middle;
            } else {
                cleared = middle;
            }
        }
        Ok(Some(Box::new(Undecodable {
            path: keys.path_to(cleared, value).unwrap_or_default(),
            events: Vec::new(),
            reason: "a key of a flattened map names a field that the schema does not show"
                .to_owned(),
        })))
    }
}

/// The keys in an argument that its schema allows and does not declare.
struct MapKeys<'v> {
    slot: &'v Slot,
    argument: &'v Value,
    /// Each key's number, by the address of its value.
    numbers: HashMap<*const Value, usize>,
}

impl<'v> MapKeys<'v> {
    fn of(slot: &'v Slot, checker: &'v Checker, argument: &'v Value) -> Self {
        let mut keys = Self {
            slot,
            argument,
            numbers: HashMap::new(),
        };
        keys.find(checker, &mut checker.validator(), &[slot.node], argument);
        keys
    }

    fn find(
        &mut self,
        checker: &'v Checker,
        validator: &mut Validator<'v>,
        ids: &[Id],
        value: &'v Value,
    ) {
        if ids.is_empty() || !(value.is_array() || value.is_object()) {
            return;
        }
        let resolved = Resolved::new(checker, validator, ids, value);
        let mut item_ids = Vec::new();
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            resolved.item(index, &mut item_ids);
            self.find(checker, validator, &item_ids, item);
        }
        for (key, inner) in value.as_object().into_iter().flatten() {
            let field = resolved.field(key);
            if field.property.is_none() && !field.is_unknown && !field.ids.is_empty() {
                self.numbers.insert(inner, self.count());
            }
            self.find(checker, validator, &field.ids, inner);
        }
    }

    fn count(&self) -> usize {
        self.numbers.len()
    }

    fn number_of(&self, value: &Value) -> Option<usize> {
        self.numbers.get(&std::ptr::from_ref(value)).copied()
    }

    /// Decodes the argument with this many of the keys repeated.
    fn probe(&self, repeated: usize, fuel: &mut Fuel) -> Result<Reaction, OutOfFuel> {
        let value = self.with_repeats(self.argument, repeated, fuel)?;
        self.slot.probe(&value, fuel)
    }

    fn with_repeats(
        &self,
        value: &Value,
        repeated: usize,
        fuel: &mut Fuel,
    ) -> Result<ProbeValue, OutOfFuel> {
        match value {
            Value::Array(items) => {
                let items = items
                    .iter()
                    .map(|item| self.with_repeats(item, repeated, fuel));
                Ok(ProbeValue::List(items.collect::<Result<_, _>>()?))
            }
            Value::Object(fields) => {
                let mut entries: Vec<Entry> = Vec::new();
                let mut repeats: Vec<Entry> = Vec::new();
                for (key, field) in fields {
                    entries.push((
                        key.as_str().into(),
                        self.with_repeats(field, repeated, fuel)?,
                    ));
                    if self
                        .number_of(field)
                        .is_some_and(|number| number < repeated)
                    {
                        // Each level of nested maps copies all below it, so this is paid for as it grows.
                        let copy = ProbeValue::from(field);
                        fuel.spend(copy.count())?;
                        repeats.push((key.as_str().into(), copy));
                    }
                }
                entries.append(&mut repeats);
                Ok(ProbeValue::Map(entries))
            }
            scalar => Ok(scalar.into()),
        }
    }

    /// The path from `value` to the key that has this number.
    fn path_to(&self, number: usize, value: &Value) -> Option<Vec<Segment>> {
        if self.number_of(value) == Some(number) {
            return Some(Vec::new());
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            if let Some(mut path) = self.path_to(number, item) {
                path.insert(0, Segment::Seq { index });
                return Some(path);
            }
        }
        for (key, field) in value.as_object().into_iter().flatten() {
            if let Some(mut path) = self.path_to(number, field) {
                path.insert(0, Segment::Map { key: key.clone() });
                return Some(path);
            }
        }
        None
    }
}
