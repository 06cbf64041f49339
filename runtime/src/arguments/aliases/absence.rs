//! Ruling aliases out when a tool is built, so that a failing call of an ordinary type is spared the probes.
//!
//! A plain struct or enum hands serde the list of all its names, aliases included. If the schema has every one of
//! them, there is no alias. Under `flatten` or a tag there is no such list, and nothing can be ruled out.

use crate::arguments::branch;
use crate::arguments::probe::{Event, ProbeValue, Prober, Route};
use crate::schema::{Checker, Id};

/// Whether the type at the end of the route has no alias for its own fields or variants. `id` is its schema.
pub(in crate::arguments) fn has_none(
    checker: &Checker,
    prober: &mut Prober,
    route: &Route,
    id: Id,
) -> bool {
    let mut declared = checker.string_members(&[id], |_| true);
    let properties = branch::properties(checker, checker.with_branches(&[id]));
    declared.extend(properties.map(|property| property.name.as_str()));
    if declared.is_empty() {
        return true;
    }
    for event in prober.probe(route, ProbeValue::Marker).events {
        if let Event::Names(names) = event {
            return names.iter().all(|name| declared.contains(name));
        }
    }
    false
}
