//! Asking a type's `Deserialize` what its schema does not say, by decoding made-up values and watching.
//!
//! A schema has no aliases, and does not tell which keys serde would ignore. Both show in how serde reacts. To learn
//! whether `to` is an alias in `edits[3]`, for one, the argument's type is given
//!
//! ```text
//! [{"to": "a", "to": "a"}]
//! ```
//!
//! and its error is `duplicate_field("text")`.
//!
//! - `value` has the made-up values, which can hold things that JSON cannot.
//! - `event` records each error as it is made, so that one is seen even if an untagged enum then swallows it.
//! - `route` puts a value at its place in an argument, and `sample` fills in what else is required there.
//!
//! What a probe decodes is thrown away. No function is ever called with it.

mod event;
mod route;
mod sample;
mod value;

use self::event::take_tally;
pub(super) use self::event::{Event, Tally, take_events};
pub(super) use self::route::{Layer, Route, Siblings, Trail};
pub(super) use self::sample::{sample, sample_fields, sample_or_null};
pub use self::value::ProbeValue;
pub(super) use self::value::{BYTES_PER_VALUE, Entry};
use super::types::Decoded;
use super::{Slot, Take};
use crate::panic;

/// How much work may still be done, counted in values that serde reads or copies.
pub(super) struct Fuel(pub(super) usize);

pub(super) struct OutOfFuel;

impl Fuel {
    pub(super) fn spend(&mut self, values: usize) -> Result<(), OutOfFuel> {
        self.0 = self.0.checked_sub(values).ok_or(OutOfFuel)?;
        Ok(())
    }
}

/// What a type made of a probe.
#[derive(Default)]
pub(super) struct Reaction {
    pub(super) decoded: Option<Decoded>,
    pub(super) events: Vec<Event>,
    pub(super) tally: Tally,
}

impl Reaction {
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.decoded.is_some() == other.decoded.is_some() && self.events == other.events
    }
}

impl Slot {
    /// Decodes a value as this parameter's type.
    pub(super) fn probe(&self, value: &ProbeValue, fuel: &mut Fuel) -> Result<Reaction, OutOfFuel> {
        fuel.spend(value.count())?;
        if let Some(view) = &self.view
            && view.copies_each_level
        {
            view.spend_on_decoding(&value.to_json(), fuel)?;
        }
        take_tally();
        // A `Deserialize` that panics at an odd value has refused it.
        let decoded = panic::catch(|| (self.ty.decode_probe)(value).ok());
        Ok(Reaction {
            decoded: decoded.unwrap_or_default(),
            events: take_events(),
            tally: take_tally(),
        })
    }

    /// The `Debug` text of what a probe decoded, if this parameter's type has one.
    pub(super) fn debug_text_of(&self, reaction: &Reaction) -> Option<String> {
        let debug_text = self.debug_text?;
        let decoded = reaction.decoded.as_deref()?;
        panic::catch(|| debug_text(decoded)).ok()
    }
}

/// Probes a tool's arguments as a whole.
pub(super) struct Prober<'s> {
    pub(super) slots: &'s [Slot],
    pub(super) fuel: Fuel,
}

impl<'s> Prober<'s> {
    /// The parameters that a route leads into. The arguments' own object belongs to those that are flattened.
    pub(super) fn slots_on(&self, route: &Route) -> Vec<&'s Slot> {
        let is_on_route = |slot: &&Slot| match route.first_key() {
            Some(key) => slot.takes(key),
            None => !matches!(slot.take, Take::One(_)),
        };
        self.slots.iter().filter(is_on_route).collect()
    }

    /// A parameter's share of the arguments. A flattened one also gets the keys that no parameter declares.
    pub(super) fn share(&self, slot: &Slot, arguments: &ProbeValue) -> Option<ProbeValue> {
        let ProbeValue::Map(entries) = arguments else {
            return None;
        };
        if let Take::One(name) = slot.take {
            let (_, value) = entries
                .iter()
                .find(|(key, _)| key.as_text() == Some(name))?;
            return Some(value.clone());
        }
        let is_for_slot =
            |key: &str| slot.takes(key) || !self.slots.iter().any(|other| other.takes(key));
        let own = entries
            .iter()
            .filter(|(key, _)| key.as_text().is_none_or(is_for_slot));
        Some(ProbeValue::Map(own.cloned().collect()))
    }

    /// Decodes arguments that have `leaf` at the end of the route. Once the fuel is gone, nothing reacts.
    pub(super) fn probe(&mut self, route: &Route, leaf: ProbeValue) -> Reaction {
        self.probe_arguments(route, &route.around(leaf))
    }

    /// The `Debug` text of what `probe` would decode. `None` if it is refused, or no parameter on the route is `Debug`.
    pub(super) fn debug_text(&mut self, route: &Route, leaf: ProbeValue) -> Option<String> {
        let arguments = route.around(leaf);
        let mut all: Option<String> = None;
        for slot in self.slots_on(route) {
            if slot.debug_text.is_none() {
                continue;
            }
            let value = self.share(slot, &arguments)?;
            let Ok(reaction) = slot.probe(&value, &mut self.fuel) else {
                self.fuel = Fuel(0);
                return None;
            };
            all.get_or_insert_default()
                .push_str(&slot.debug_text_of(&reaction)?);
        }
        all
    }

    pub(super) fn probe_arguments(&mut self, route: &Route, arguments: &ProbeValue) -> Reaction {
        let mut all = Reaction::default();
        for slot in self.slots_on(route) {
            let Some(value) = self.share(slot, arguments) else {
                continue;
            };
            match slot.probe(&value, &mut self.fuel) {
                Ok(reaction) => {
                    all.decoded = reaction.decoded;
                    all.events.extend(reaction.events);
                    all.tally.errors += reaction.tally.errors;
                    all.tally.duplicates += reaction.tally.duplicates;
                    all.tally.refusals += reaction.tally.refusals;
                    all.tally.maps_for_lists += reaction.tally.maps_for_lists;
                }
                Err(OutOfFuel) => self.fuel = Fuel(0),
            }
        }
        all
    }
}
