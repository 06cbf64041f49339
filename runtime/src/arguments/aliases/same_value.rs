//! Which variant a word is an alias of, where serde's errors do not tell.
//!
//! An alias and its name decode to the same value, and a value's `Debug` text is the one way to look at it. So for each
//! variant in the schema, a sample is decoded under its name and under the word. A variant with `#[schemars(skip)]`
//! gives a text that no declared name does, and so stays unknown.

use serde_json::Value;

use super::variant::{Spelling, UNKNOWN};
use crate::arguments::probe::{Entry, ProbeValue, Prober, Route, sample_or_null};
use crate::schema::{Checker, Id, Object};

/// A question about one word, for the enum at the end of a route.
pub(super) struct Comparison<'a, 's, 'v> {
    pub(super) checker: &'v Checker,
    pub(super) prober: &'a mut Prober<'s>,
    pub(super) route: &'a Route,
    pub(super) spelling: Spelling<'a, 'v>,
    pub(super) word: &'a str,
}

/// A variant that the schema has.
struct Candidate<'v> {
    name: &'v str,
    /// Its fields, unless it is sent as text.
    object: Option<&'v Object>,
}

impl<'v> Comparison<'_, '_, 'v> {
    /// The one variant that decodes as the word does. `listed` has the names that serde gave out, if any.
    pub(super) fn variant(&mut self, ids: &[Id], listed: &[&str]) -> Option<&'v str> {
        let candidates = self.candidates(ids);
        for candidate in &candidates {
            let Some(text) = self.text(candidate, self.word) else {
                continue;
            };
            if self.text(candidate, candidate.name).as_ref() != Some(&text) {
                continue;
            }
            // An `other` variant, or a later untagged one, takes all words alike.
            let of_unknown = self.text(candidate, UNKNOWN);
            if of_unknown.as_ref() == Some(&text) {
                continue;
            }
            // So does a `Debug` that hides its value. Some other variant must be seen to differ.
            let differs = |other: Option<String>| other.is_some_and(|other| other != text);
            let shows_variants = differs(of_unknown)
                || candidates
                    .iter()
                    .any(|other| differs(self.text(other, other.name)))
                || listed
                    .iter()
                    .any(|name| differs(self.text(candidate, name)));
            return shows_variants.then_some(candidate.name);
        }
        None
    }

    fn candidates(&self, ids: &[Id]) -> Vec<Candidate<'v>> {
        let checker = self.checker;
        let mut candidates = Vec::new();
        if let Spelling::Text = self.spelling {
            for name in checker.string_members(ids, |_| true) {
                candidates.push(Candidate { name, object: None });
            }
            return candidates;
        }
        for id in checker.with_branches(ids) {
            let object = checker[id].object.as_deref();
            for property in object.into_iter().flat_map(Object::declared) {
                let names = match self.spelling {
                    Spelling::Tag { key, .. } if property.name == key => {
                        checker.string_members(&[property.node], |_| true)
                    }
                    Spelling::Key { .. } if property.required => vec![property.name.as_str()],
                    _ => continue,
                };
                candidates.extend(names.into_iter().map(|name| Candidate { name, object }));
            }
        }
        candidates
    }

    /// The `Debug` text of a sample of the candidate, with `name` in place of its own.
    fn text(&mut self, candidate: &Candidate<'v>, name: &str) -> Option<String> {
        let Some(object) = candidate.object else {
            return self.prober.debug_text(self.route, name.into());
        };
        let mut entries: Vec<Entry> = Vec::new();
        for property in object.declared().filter(|property| property.required) {
            let key = property.name.as_str();
            entries.push(match self.spelling {
                Spelling::Tag { key: tag, .. } if key == tag => (key.into(), name.into()),
                Spelling::Key { object } if key == candidate.name => (
                    name.into(),
                    self.value(property.node, object.get(self.word))?,
                ),
                Spelling::Tag { object, .. } | Spelling::Key { object } => {
                    (key.into(), self.value(property.node, object.get(key))?)
                }
                Spelling::Text => return None,
            });
        }
        self.prober.debug_text(self.route, ProbeValue::Map(entries))
    }

    /// What was sent, if it is a valid scalar, since a type may refuse a sample.
    fn value(&self, id: Id, sent: Option<&Value>) -> Option<ProbeValue> {
        match sent {
            Some(sent)
                if !sent.is_array() && !sent.is_object() && self.checker.passes(&[id], sent) =>
            {
                Some(sent.into())
            }
            _ => sample_or_null(self.checker, id),
        }
    }
}
