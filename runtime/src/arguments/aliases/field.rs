//! Which field a key is an alias of.

use serde_json::Value;

use crate::arguments::probe::{Entry, Event, ProbeValue, Prober, Route, Siblings, sample_or_null};
use crate::arguments::resolve::Resolved;
use crate::schema::Checker;

/// What serde makes of a key that the schema does not declare.
#[derive(Clone, Copy)]
pub(super) enum Reading<'v> {
    Ignored,
    AliasOf(&'v str),
    /// It is read or refused, but not as a declared field.
    Other,
}

/// Once a field has a value, serde answers a second key for it with the field's own name. A field with
/// `#[schemars(skip)]` answers too, but with a name that the schema does not have, so it stays unknown.
pub(super) fn reading_of<'v>(
    checker: &Checker,
    prober: &mut Prober,
    route: &Route,
    resolved: &Resolved<'v>,
    object: &Value,
    key: &str,
) -> Reading<'v> {
    let siblings = Siblings::Scalars.of_field(checker, resolved, object, key);
    let mut probe = |leading: Vec<Entry>| {
        prober.probe(route, ProbeValue::Map([leading, siblings.clone()].concat()))
    };

    // Most unknown keys are simply ignored, which two probes show.
    if probe(vec![(key.into(), ProbeValue::Poison)]).is_like(&probe(Vec::new())) {
        return Reading::Ignored;
    }

    // The first value must be one that the field takes. What was sent usually is, and a sample is tried if not.
    let mut firsts: Vec<Entry> = Vec::new();
    let sent = &object[key];
    if !sent.is_array() && !sent.is_object() {
        firsts.push((key.into(), sent.into()));
    }
    let properties = || resolved.declared().chain(resolved.declared_in_branches());
    for property in properties() {
        if let Some(sample) = sample_or_null(checker, property.node) {
            firsts.push((property.name.as_str().into(), sample));
        }
    }
    for first in firsts {
        // A sibling of the same name is left out, since it would be a duplicate whatever the key is.
        let mut entries = vec![first, (key.into(), ProbeValue::Poison)];
        let first_key = entries[0].0.as_text();
        let others: Vec<Entry> = siblings
            .iter()
            .filter(|(name, _)| name.as_text() != first_key)
            .cloned()
            .collect();
        entries.extend(others);
        for event in prober.probe(route, ProbeValue::Map(entries)).events {
            if let Event::DuplicateField(name) = event
                && name != key
                && let Some(property) = properties().find(|property| property.name == name)
            {
                return Reading::AliasOf(&property.name);
            }
        }
    }
    Reading::Other
}
