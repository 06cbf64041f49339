//! A misspelt optional key, for a schema that allows extra keys.
//!
//! Such a call keeps the schema, so it is no probe, and it does run the tool. The key has a value
//! of the wrong type: a server that takes the key for the right one refuses that, and one that
//! drops the key does not.

use serde_json::Value;

use super::{Class, Probe};
use crate::schema::View;

#[derive(Clone, Debug)]
pub(crate) struct NearMiss {
    pub(in crate::audit) meant: String,
    pub(in crate::audit) sent: String,
    pub(in crate::audit) arguments: Value,
}

impl NearMiss {
    pub(super) fn among(probes: &[Probe], root: View<'_>) -> Option<Self> {
        // With anything else, an extra key is refused, or is an entry of a map.
        let is_open = |keyword| {
            root.subschema(keyword).keywords().next().is_none()
                && !root.subschema(keyword).is_false()
        };
        if ![
            "additionalProperties",
            "unevaluatedProperties",
            "patternProperties",
        ]
        .into_iter()
        .all(is_open)
        {
            return None;
        }
        probes.iter().find_map(|probe| {
            let meant = &probe.path;
            let sent = match meant.strip_suffix('s') {
                Some(singular) if !singular.is_empty() => singular.to_owned(),
                _ => format!("{meant}s"),
            };
            let is_optional = root.property(meant).is_some() && !root.requires(meant);
            if probe.class != Class::WrongType || !is_optional || root.property(&sent).is_some() {
                return None;
            }
            let mut fields = probe.arguments.as_object()?.clone();
            let value = fields.remove(meant)?;
            fields.insert(sent.clone(), value);
            Some(Self {
                meant: meant.clone(),
                sent,
                arguments: fields.into(),
            })
        })
    }
}
