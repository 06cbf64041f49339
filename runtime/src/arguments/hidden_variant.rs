//! Keys that pass as those of a flattened map, and that serde gives to a flattened enum beside it.
//!
//! With `enum Choice { #[serde(alias = "Only")] One(u8), Two(u8) }`, the object `{"Only": 200, "Two": 1}` passes as
//! `Two` and a key of the map. serde takes the first key that names any variant, and gives `One(200)`, unchecked.
//!
//! Such an enum does not object to a repeated key. So the declared variant's key is removed, which should leave the
//! enum with none. If the map's keys make up for that, one of them names a variant, and halving them finds it.

use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use super::Slot;
use super::path::Step;
use super::probe::{Entry, Fuel, OutOfFuel, ProbeValue, Route, Siblings, Trail};
use super::resolve::Resolved;
use crate::schema::{Checker, Id, Validator};

type Finding = Result<Option<Vec<Segment>>, OutOfFuel>;

/// The path to the first such key in an argument that decodes.
pub(super) fn find(slot: &Slot, checker: &Checker, argument: &Value, fuel: &mut Fuel) -> Finding {
    let mut search = Search {
        slot,
        checker,
        validator: checker.validator(),
        fuel,
    };
    search.visit(None, &[slot.node], argument)
}

struct Search<'v> {
    slot: &'v Slot,
    checker: &'v Checker,
    validator: Validator<'v>,
    fuel: &'v mut Fuel,
}

impl<'v> Search<'v> {
    fn visit(&mut self, trail: Option<&Trail<'_, 'v>>, ids: &[Id], value: &'v Value) -> Finding {
        if ids.is_empty() || !(value.is_array() || value.is_object()) {
            return Ok(None);
        }
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, value);
        let step_to = |step| Trail {
            parent: trail,
            container: value,
            resolved: &resolved,
            step,
        };
        let mut item_ids = Vec::new();
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            resolved.item(index, &mut item_ids);
            if let Some(mut path) =
                self.visit(Some(&step_to(Step::Index(index))), &item_ids, item)?
            {
                path.insert(0, Segment::Seq { index });
                return Ok(Some(path));
            }
        }
        let Some(fields) = value.as_object() else {
            return Ok(None);
        };
        let mut map_keys = Vec::new();
        for (key, inner) in fields {
            let field = resolved.field(key);
            if field.property.is_none() && !field.is_unknown {
                map_keys.push(key.as_str());
            }
            if let Some(mut path) =
                self.visit(Some(&step_to(Step::Sent(key))), &field.ids, inner)?
            {
                path.insert(0, Segment::Map { key: key.clone() });
                return Ok(Some(path));
            }
        }
        if map_keys.is_empty() {
            return Ok(None);
        }
        for variant in variant_keys(self.checker, &resolved) {
            if let Some(key) = self.stand_in(trail, fields, variant, &map_keys)? {
                return Ok(Some(vec![Segment::Map {
                    key: key.to_owned(),
                }]));
            }
        }
        Ok(None)
    }

    /// The first of `map_keys`, which are in the order of `fields`, that serde takes in place of the key `variant`.
    fn stand_in(
        &mut self,
        trail: Option<&Trail<'_, 'v>>,
        fields: &Map<String, Value>,
        variant: &str,
        map_keys: &[&'v str],
    ) -> Result<Option<&'v str>, OutOfFuel> {
        // Small probes keep a long list cheap, but may be refused for a sample in them.
        let mut route = Route::along(self.checker, trail, Siblings::Scalars);
        let as_sent = fields
            .iter()
            .map(|(key, field)| (key.as_str().into(), field.into()));
        let small = route.around(ProbeValue::Map(as_sent.collect()));
        if self.slot.probe(&small, self.fuel)?.decoded.is_none() {
            route = Route::along(self.checker, trail, Siblings::AsSent);
        }
        let mut probe = |kept: usize| {
            let mut left_out = map_keys[kept..].iter().peekable();
            let mut entries: Vec<Entry> = Vec::new();
            for (key, field) in fields {
                if left_out.next_if(|next| **next == key.as_str()).is_none() && key != variant {
                    entries.push((key.as_str().into(), field.into()));
                }
            }
            self.slot
                .probe(&route.around(ProbeValue::Map(entries)), self.fuel)
        };
        // An `Option` or an untagged enum may hide the lack of a variant, but its error is still counted.
        let bare = probe(0)?;
        let mut finds_variant = |kept: usize| -> Result<bool, OutOfFuel> {
            let reaction = probe(kept)?;
            Ok(reaction.decoded.is_some()
                && (bare.decoded.is_none() || reaction.tally.errors < bare.tally.errors))
        };
        let mut cleared = 0;
        let mut taken = map_keys.len();
        if !finds_variant(taken)? {
            return Ok(None);
        }
        while taken - cleared > 1 {
            let middle = cleared.midpoint(taken);
            if finds_variant(middle)? {
                taken = middle;
            } else {
                cleared = middle;
            }
        }
        Ok(Some(map_keys[cleared]))
    }
}

/// The keys of the chosen variants that have just one, as an externally tagged variant does.
fn variant_keys<'v>(checker: &'v Checker, resolved: &Resolved<'_>) -> Vec<&'v str> {
    let unions = resolved.nodes.iter().flat_map(|id| checker[*id].unions());
    let mut keys = Vec::new();
    for branch in unions.flat_map(|union| &union.branches) {
        if resolved.nodes.contains(branch)
            && let Some(object) = &checker[*branch].object
            && object.declared().count() == 1
            && let Some(property) = object.declared().find(|property| property.required)
        {
            keys.push(property.name.as_str());
        }
    }
    keys
}
