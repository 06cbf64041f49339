//! The survey's questions about the variants of an enum.

use serde_json::{Value, json};

use super::Survey;
use crate::arguments::probe::{ProbeValue, sample, sample_fields};
use crate::arguments::serde_view::keep_only_structure;
use crate::arguments::{Hazard, HazardKind, Slot};
use crate::schema::{Checker, Id, Types, Union, View};

/// Numbers at the edges of Rust's types. Most ranges leave out one of them.
const EDGE_NUMBERS: [i64; 9] = [
    0,
    -1,
    127,
    255,
    32_767,
    65_535,
    i32::MAX as i64,
    u32::MAX as i64,
    i64::MAX,
];
/// The length of a text or a list that is too long for most rules.
const LONG: usize = 300;

impl Survey<'_> {
    /// Tries a variant as a call would: with only its required fields, and with all of them.
    pub(super) fn check_variant(&mut self, branch: Id) {
        let checker = self.checker;
        let node = &checker[branch];
        if !node.allowed_types.has_any(Types::ARRAY | Types::OBJECT) {
            return;
        }
        let mut values: Vec<ProbeValue> = sample(checker, branch).into_iter().collect();
        if let Some(object) = &node.object {
            values.push(ProbeValue::Map(sample_fields(checker, object.declared())));
        }
        if let Some(item) = node
            .list
            .as_ref()
            .and_then(|list| sample(checker, list.item(0)?))
        {
            values.push(ProbeValue::List(vec![item]));
        }
        for value in values {
            let arguments = self.route.around(value);
            for slot in self.prober.slots_on(&self.route) {
                if let Some(hazard) = self.try_call(slot, &arguments) {
                    self.add(hazard);
                    return;
                }
            }
        }
    }

    fn try_call(&mut self, slot: &Slot, arguments: &ProbeValue) -> Option<Hazard> {
        let view = slot.view.as_ref()?;
        let value = self.prober.share(slot, arguments)?;
        let reaction = slot.probe(&value, &mut self.prober.fuel).ok()?;
        if reaction.decoded.is_none() {
            return view.denied_flattened_enum(&reaction.events);
        }
        if !view.has_rival_variants {
            return None;
        }
        let value = value.to_json();
        let hazard = view
            .misreading(slot, &value, &mut self.prober.fuel)
            .ok()??;
        // A sample may be refused for breaking a rule, and then no call could do the same.
        let is_after_refusal = match hazard.kind {
            HazardKind::RefusalDropsKey { .. } => true,
            HazardKind::ListReadAsStruct => reaction.tally.refusals > 0,
            _ => false,
        };
        if is_after_refusal && !self.checker.passes(&[slot.node], &value) {
            return None;
        }
        Some(hazard)
    }

    /// A variant that holds a `Value` has the schema of one that holds nothing. But it reads any other key.
    pub(super) fn check_tagged_values(&mut self, union: &Union) {
        let checker = self.checker;
        for &branch in &union.branches {
            let object = checker[branch].object.as_ref();
            if object.is_none_or(|object| object.is_open(checker)) {
                continue;
            }
            let Some(ProbeValue::Map(required)) = sample(checker, branch) else {
                continue;
            };
            let mut decodes_with = |value: ProbeValue| {
                let mut entries = required.clone();
                entries.push(("\0".into(), value));
                self.probe(ProbeValue::Map(entries)).decoded.is_some()
            };
            if decodes_with(ProbeValue::Null) && !decodes_with(ProbeValue::Poison) {
                self.add_at_depth(self.route.0.len(), HazardKind::TaggedValue);
            }
        }
    }

    /// Looks for an untagged variant whose values an earlier one takes, though they break its rules.
    ///
    /// With `Digit(#[schemars(range(max = 9))] u8)` and then `Byte(u8)`, 127 passes only as `Byte`, and serde gives
    /// `Digit(127)`. A type that checks the rule in its own `Deserialize` is sound, so a probe has the last word.
    pub(super) fn check_rules(&mut self, union: &Union, schema: View<'_>) {
        let checker = self.checker;
        let schemas: Vec<View<'_>> = schema.subschemas("anyOf").collect();
        let variants: Vec<Variant<'_>> = (union.branches.iter().zip(schemas))
            .map(|(&id, schema)| Variant { id, schema })
            .collect();
        for (index, later) in variants.iter().enumerate() {
            let types = checker[later.id].allowed_types.without(Types::NULL);
            let mut rivals = variants[..index]
                .iter()
                .filter(|earlier| checker[earlier.id].allowed_types.has_any(types));
            if rivals.any(|earlier| self.takes_against_its_rules(earlier, later)) {
                let kind = HazardKind::VariantsDifferInRule {
                    position: index + 1,
                };
                self.add_at_depth(self.route.0.len(), kind);
            }
        }
    }

    fn takes_against_its_rules(&mut self, earlier: &Variant<'_>, later: &Variant<'_>) -> bool {
        let checker = self.checker;
        let shape = earlier.shape();
        let has_same_shape = shape == later.shape();
        let mut document = json!({ "allOf": [shape] });
        if let Some(definitions) = self.exact.get("$defs") {
            document["$defs"] = definitions.clone();
            keep_only_structure(&mut document);
        }
        let Ok(by_shape) = Checker::new(&document) else {
            return false;
        };
        let Some(example) = full_sample(checker, later.id) else {
            return false;
        };
        variations(&example.to_json()).iter().any(|value| {
            // No made-up text may fit the later one's pattern. If the shapes are the same, none needs to.
            let is_for_later = has_same_shape || checker.passes(&[later.id], value);
            if !is_for_later
                || checker.passes(&[earlier.id], value)
                || !by_shape.passes(&[by_shape.root], value)
            {
                return false;
            }
            let reaction = self.probe(value.into());
            reaction.decoded.is_some() && reaction.tally.refusals == 0
        })
    }
}

/// A variant of an untagged enum.
struct Variant<'a> {
    id: Id,
    schema: View<'a>,
}

impl Variant<'_> {
    /// Its schema with only what serde enforces.
    fn shape(&self) -> Value {
        let mut schema = self.schema.json().clone();
        keep_only_structure(&mut schema);
        schema
    }
}

/// A sample that has its optional fields too, and an item if it is a list.
fn full_sample(checker: &Checker, id: Id) -> Option<ProbeValue> {
    let node = &checker[id];
    if let Some(object) = &node.object {
        return Some(ProbeValue::Map(sample_fields(checker, object.declared())));
    }
    if let Some(list) = &node.list
        && *list.length.start() == 0
        && let Some(item) = list.item(0).and_then(|item| sample(checker, item))
    {
        return Some(ProbeValue::List(vec![item]));
    }
    sample(checker, id)
}

/// Copies of a value, each with one part changed in a way that may break a rule.
fn variations(value: &Value) -> Vec<Value> {
    let mut all = Vec::new();
    match value {
        Value::Number(_) => all.extend(EDGE_NUMBERS.map(Value::from)),
        Value::String(_) => all.extend(["", "a", "A 1!", &"a".repeat(LONG)].map(Value::from)),
        Value::Array(items) => {
            all.push(json!([]));
            if let Some(first) = items.first() {
                all.push(vec![first.clone(); LONG].into());
            }
            for (index, item) in items.iter().enumerate() {
                for changed in variations(item) {
                    let mut copy = value.clone();
                    copy[index] = changed;
                    all.push(copy);
                }
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields {
                for changed in variations(field) {
                    let mut copy = value.clone();
                    copy[key] = changed;
                    all.push(copy);
                }
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
    all
}
