//! Places in a schema, as a finding names them: `rows[].age`.

use crate::audit::finding::Fault;
use crate::audit::rule::Rule;
use crate::schema::view::keywords::{is_composition, is_definitions};
use crate::text::words::{first_few, ticked};

const PLACES_LISTED: usize = 6;

/// A fault whose words end in the first few of these places, if there are any.
pub(super) fn at(rule: Rule, words: &str, places: &[String]) -> Option<Fault> {
    let listed = first_few(places.iter().map(ticked), PLACES_LISTED);
    (!places.is_empty()).then(|| (rule, format!("{words} {listed}")))
}

/// The place of the value that a subschema describes, within the one at `path`. `None` for a
/// keyword such as `if`, which is a condition on a value that is described elsewhere.
pub(super) fn place_of(keyword: &str, name: Option<&str>, path: &str) -> Option<String> {
    match (keyword, name) {
        ("properties", Some(name)) if path.is_empty() => Some(name.to_owned()),
        ("properties", Some(name)) => Some(format!("{path}.{name}")),
        ("items" | "prefixItems" | "additionalProperties" | "patternProperties", _) => {
            Some(format!("{path}[]"))
        }
        (keyword, Some(name)) if is_definitions(keyword) => Some(name.to_owned()),
        (keyword, _) if is_composition(keyword) => Some(path.to_owned()),
        _ => None,
    }
}
