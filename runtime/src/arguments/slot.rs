//! One parameter of a tool's function: which arguments it takes, and how they are decoded.

use std::borrow::Cow;

use serde_json::Value;

use super::probe::Fuel;
use super::serde_view::SerdeView;
use super::types::Decoded;
use super::{ArgumentType, Arguments, Check, DebugText, Decode, Rejection, size};
use crate::Limits;
use crate::schema::Id;

/// One parameter of the function.
#[derive(Debug)]
pub(crate) struct Slot {
    pub(crate) take: Take,
    pub(crate) node: Id,
    pub(crate) ty: ArgumentType,
    /// The type's own decoder, unless `null` clears this argument.
    pub(crate) decode: Decode,
    /// What stands in when the argument is left out: its default, or `null` for an `Option`.
    pub(crate) absent: Option<Value>,
    /// It is an `Option<Option<T>>`. No value can then stand for `None`, so without a default it has no `absent`.
    pub(crate) null_clears: bool,
    pub(crate) check: Option<Check>,
    pub(crate) debug_text: Option<DebugText>,
    /// A scalar has none.
    pub(crate) view: Option<SerdeView>,
}

/// Which of the arguments a parameter takes.
#[derive(Debug)]
pub(crate) enum Take {
    One(&'static str),
    /// A flattened struct.
    These(Vec<String>),
    /// A flattened map.
    AllBut(Vec<String>),
}

impl Slot {
    pub(super) fn name(&self) -> Option<&'static str> {
        if let Take::One(name) = self.take {
            Some(name)
        } else {
            None
        }
    }

    pub(crate) fn sent<'a>(&'a self, arguments: &'a Arguments) -> Option<&'a Value> {
        arguments.get(self.name()?).or(self.absent.as_ref())
    }

    pub(super) fn takes(&self, key: &str) -> bool {
        match &self.take {
            Take::One(name) => *name == key,
            Take::These(keys) => keys.iter().any(|own| own == key),
            Take::AllBut(keys) => !keys.iter().any(|other| other == key),
        }
    }

    /// The `None` of an argument that `null` clears, when it is left out.
    #[cold]
    pub(super) fn kept(&self) -> Option<Decoded> {
        if !self.null_clears {
            return None;
        }
        (self.ty.decode)(&Value::Null).ok()
    }

    /// Refuses a value that passed its schema, if serde would take too long over it or would lose part of it.
    pub(super) fn guard(&self, value: &Value, limits: &Limits) -> Result<(), Box<Rejection>> {
        let mut fuel = self.bound_work(value, limits)?;
        if let Some(view) = &self.view
            && view.has_rival_variants
            && let Some(hazard) = view
                .misreading(self, value, &mut fuel)
                .map_err(Rejection::of_too_much_work)?
        {
            return Err(Rejection::of_hazard(&hazard));
        }
        Ok(())
    }

    /// Refuses a value that serde would take too long over, and otherwise gives the fuel that is left.
    pub(super) fn bound_work(
        &self,
        value: &Value,
        limits: &Limits,
    ) -> Result<Fuel, Box<Rejection>> {
        let mut fuel = Fuel(size::work_allowed(limits));
        if let Some(view) = &self.view
            && view.copies_each_level
        {
            view.spend_on_decoding(value, &mut fuel)
                .map_err(Rejection::of_too_much_work)?;
        }
        Ok(fuel)
    }

    #[inline]
    pub(super) fn value<'a>(&'a self, arguments: &'a Value) -> Option<Cow<'a, Value>> {
        if let Take::One(name) = self.take {
            return arguments
                .get(name)
                .or(self.absent.as_ref())
                .map(Cow::Borrowed);
        }
        let own = arguments
            .as_object()?
            .iter()
            .filter(|(key, _)| self.takes(key));
        Some(Cow::Owned(
            own.map(|(key, value)| (key.clone(), value.clone()))
                .collect(),
        ))
    }
}
