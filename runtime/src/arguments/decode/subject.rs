//! An argument that is being decoded, and may be decoded again with edits.

use std::any::Any;
use std::cell::Cell;

use super::Decoder;
use super::edits::{Edits, Key};
use super::error::{Cause, Complaints, Error};
use super::reader::{Allowance, Reader};
use crate::Limits;
use crate::arguments::resolve::Resolved;
use crate::json::{Fields, Json};
use crate::schema::{Checker, Id, Validator};

pub(crate) type Decoded = Box<dyn Any + Send>;
/// A type's `Deserialize`, with the type erased.
pub(crate) type Decode = fn(Reader<'_>) -> Result<Decoded, Error>;

/// How many sets of keys the searches in one argument may try. Finding one key takes a few dozen.
const MOST_TRIES: usize = 128;

/// How one decoding ended, and all that serde complained of on the way.
pub(crate) struct Outcome {
    pub(crate) result: Result<Decoded, Error>,
    pub(crate) complaints: Complaints,
}

impl Outcome {
    pub(crate) fn of(
        decode: Decode,
        value: &Json,
        edits: Option<&Edits>,
        allowance: &Allowance,
    ) -> Self {
        // A panic may have left some behind.
        Complaints::take();
        let result = decode(Reader::new(value, edits, allowance));
        let complaints = Complaints::take().unwrap_or_default();
        Self { result, complaints }
    }
}

pub(super) struct TooMuchWork;

/// An argument that has passed its schema.
pub(super) struct Subject<'a> {
    pub(super) decoder: &'a Decoder,
    pub(super) checker: &'a Checker,
    pub(super) value: &'a Json,
    pub(super) limits: &'a Limits,
    /// How many sets of keys have been tried.
    pub(super) tries: Cell<usize>,
}

/// Whether the node may be a struct with a flattened map. If all its fields are skipped, only its
/// name tells it from a plain map.
pub(crate) fn has_fields_beside_map(checker: &Checker, id: Id) -> bool {
    let node = &checker[id];
    let is_named = node.type_name.is_some() || node.variant_name.is_some();
    node.object.as_ref().is_some_and(|object| {
        object.is_open(checker) && (is_named || object.declared().next().is_some())
    })
}

/// An object in the argument, with its schemas.
pub(super) struct Object<'r, 'a> {
    pub(super) value: &'a Json,
    pub(super) fields: &'a Fields,
    pub(super) resolved: &'r Resolved<'a>,
}

impl<'a> Object<'_, 'a> {
    pub(super) fn keys(&self) -> impl Iterator<Item = Key<'a>> + use<'a> {
        let object = self.value;
        self.fields.keys().map(move |name| Key { object, name })
    }

    /// The keys that it does not declare, if it may be a struct with a flattened map.
    pub(super) fn keys_of_flattened_map(&self, checker: &Checker) -> Vec<Key<'a>> {
        let mut nodes = self.resolved.nodes.iter();
        if !nodes.any(|id| has_fields_beside_map(checker, *id)) {
            return Vec::new();
        }
        let is_undeclared = |key: &Key| self.resolved.field(key.name).property.is_none();
        self.keys().filter(is_undeclared).collect()
    }

    /// Whether its schema says nothing of its keys.
    pub(super) fn is_bare(&self, checker: &Checker) -> bool {
        let mut nodes = self.resolved.nodes.iter();
        nodes.any(|id| checker[*id].is_bare_object())
    }
}

impl<'a> Subject<'a> {
    pub(super) fn read(&self, edits: &Edits) -> Result<Outcome, TooMuchWork> {
        let allowance = self.decoder.allowance(self.limits);
        let outcome = Outcome::of(self.decoder.decode, self.value, Some(edits), &allowance);
        match &outcome.result {
            Err(error) if matches!(*error.cause, Cause::TooMuchWork) => Err(TooMuchWork),
            _ => Ok(outcome),
        }
    }

    /// The first key for which `test` finds something, with what it finds.
    ///
    /// A test decodes the whole argument, so it is given all the keys at once. Only if it finds
    /// something are they halved.
    pub(super) fn search<T>(
        &self,
        keys: &[Key<'a>],
        test: &impl Fn(&[Key<'a>]) -> Result<Option<T>, TooMuchWork>,
    ) -> Result<Option<(Key<'a>, T)>, TooMuchWork> {
        let Some(found) = test(keys)? else {
            return Ok(None);
        };
        if let [key] = keys {
            return Ok(Some((*key, found)));
        }
        let (first, second) = keys.split_at(keys.len() / 2);
        for half in [first, second] {
            if self.tries.replace(self.tries.get() + 1) == MOST_TRIES {
                return Err(TooMuchWork);
            }
            if let Some(found) = self.search(half, test)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    pub(super) fn for_each_object(&self, visit: &mut dyn FnMut(Object<'_, 'a>)) {
        let mut validator = self.checker.validator();
        self.walk(&mut validator, &[self.decoder.node], self.value, visit);
    }

    fn walk(
        &self,
        validator: &mut Validator<'a>,
        ids: &[Id],
        value: &'a Json,
        visit: &mut dyn FnMut(Object<'_, 'a>),
    ) {
        if ids.is_empty() || !(value.is_array() || value.is_object()) {
            return;
        }
        let resolved = &Resolved::new(self.checker, validator, ids, value);
        if let Json::Object(fields) = value {
            visit(Object {
                value,
                fields,
                resolved,
            });
            for (key, field) in fields {
                self.walk(validator, &resolved.field(key).ids, field, visit);
            }
        }
        let mut item_ids = Vec::new();
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            resolved.item(index, &mut item_ids);
            self.walk(validator, &item_ids, item, visit);
        }
    }
}
