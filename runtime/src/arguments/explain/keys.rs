//! What an unknown key was meant to be.

use crate::arguments::quoted;
use crate::arguments::resolve::Resolved;
use crate::json::{Fields, Json};
use crate::schema::{Checker, Id};
use crate::text::near::{closest, only, same_but_for_style, shares_words};

/// Past this many unknown keys, no more are diagnosed: they would not be listed.
const MOST_DIAGNOSED: usize = 100;

/// An object that was sent, with what its schemas say of its keys.
pub(super) struct SentObject<'r, 'v> {
    pub(super) resolved: &'r Resolved<'v>,
    pub(super) fields: &'v Fields,
    /// Every key that is declared or required, in the order of declaration.
    pub(super) names: Vec<&'v str>,
    /// The `propertyNames` schemas, which every key must pass.
    pub(super) key_rules: Vec<Id>,
}

impl<'v> SentObject<'_, 'v> {
    pub(super) fn absent_names(&self) -> impl Iterator<Item = &'v str> {
        self.names
            .iter()
            .copied()
            .filter(|name| !self.fields.contains_key(name))
    }

    pub(super) fn breaks_key_rules(&self, checker: &Checker, key: &str) -> bool {
        !self.key_rules.is_empty() && !checker.passes(&self.key_rules, &key.into())
    }

    /// The sent key whose `dependentRequired` asks for this name.
    pub(super) fn needed_by(&self, name: &str) -> Option<&'v str> {
        for rules in self.resolved.objects() {
            for (key, needed) in &rules.dependent_required {
                if self.fields.contains_key(key) && needed.iter().any(|other| other == name) {
                    return Some(key);
                }
            }
        }
        None
    }
}

pub(super) enum Diagnosis<'v> {
    /// A declared key in another convention, as `timeMin` is of `time_min`.
    Respelt(&'v str),
    /// A second spelling of a key that was sent too.
    Repeats(&'v str),
    /// It holds these declared keys, which belong beside it, as in `{"input": {"city": …}}`.
    Wraps(Vec<&'v str>),
    /// It may be a misspelling of this key.
    Near(&'v str),
    /// Another branch of the union declares it.
    OfAnotherBranch,
    Invented,
}

struct UnknownKey<'v> {
    key: &'v str,
    diagnosis: Diagnosis<'v>,
}

/// The unknown keys of one object.
#[derive(Default)]
pub(super) struct UnknownKeys<'v>(Vec<UnknownKey<'v>>);

impl<'v> UnknownKeys<'v> {
    pub(super) fn of(object: &SentObject<'_, 'v>) -> Self {
        let mut unknown_keys = Self::default();
        for (key, value) in object.fields {
            if unknown_keys.0.len() == MOST_DIAGNOSED {
                break;
            }
            if !object.names.contains(&key) && object.resolved.field(key).is_unknown {
                let diagnosis = unknown_keys.diagnose(object, key, value);
                unknown_keys.0.push(UnknownKey { key, diagnosis });
            }
        }
        unknown_keys
    }

    fn diagnose(&self, object: &SentObject<'_, 'v>, key: &str, value: &Json) -> Diagnosis<'v> {
        if let Some(name) = other_spelling(object, key) {
            return if object.fields.contains_key(name) || self.supply(name) {
                Diagnosis::Repeats(name)
            } else {
                Diagnosis::Respelt(name)
            };
        }
        let wrapped = absent_names_inside(object, value);
        if !wrapped.is_empty() {
            return Diagnosis::Wraps(wrapped);
        }
        if object.resolved.is_declared_in_a_branch(key) {
            return Diagnosis::OfAnotherBranch;
        }
        let near = closest(key, object.absent_names())
            .or_else(|| only(object.absent_names().filter(|name| shares_words(name, key))));
        match near {
            Some(name) => Diagnosis::Near(name),
            None => Diagnosis::Invented,
        }
    }

    /// Whether a key that seems missing was sent under an unknown one, which makes one problem and
    /// not two.
    pub(super) fn supply(&self, name: &str) -> bool {
        self.0.iter().any(|unknown| match &unknown.diagnosis {
            Diagnosis::Respelt(meant) => *meant == name,
            Diagnosis::Wraps(inside) => inside.contains(&name),
            _ => false,
        })
    }

    /// Removes a key, and returns its diagnosis.
    pub(super) fn take(&mut self, key: &str) -> Diagnosis<'v> {
        match self.0.iter().position(|unknown| unknown.key == key) {
            Some(at) => self.0.swap_remove(at).diagnosis,
            None => Diagnosis::Invented,
        }
    }
}

/// The declared name that this key spells in another convention, or is an alias of.
fn other_spelling<'v>(object: &SentObject<'_, 'v>, key: &str) -> Option<&'v str> {
    let alike = object
        .names
        .iter()
        .filter(|name| same_but_for_style(name, key));
    match only(alike) {
        Some(name) => Some(name),
        None => Some(&object.resolved.aliased(key)?.name),
    }
}

/// The names that the object lacks and that this value has as keys. The value may be an object sent
/// as text.
fn absent_names_inside<'v>(object: &SentObject<'_, 'v>, value: &Json) -> Vec<&'v str> {
    let unquoted = match value {
        Json::String(text) if text.starts_with('{') => quoted::parse(text).ok(),
        _ => None,
    };
    let wrapper = unquoted.as_ref().unwrap_or(value);
    object
        .absent_names()
        .filter(|name| wrapper.get(name).is_some())
        .collect()
}
