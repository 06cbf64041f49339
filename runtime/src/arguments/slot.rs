//! One parameter of a tool's function: which arguments it takes, and how they are decoded.

use std::borrow::Cow;

use super::decode::{Allowance, Decoded, Decoder, Outcome};
use super::path::Step;
use super::{ArgumentType, Arguments, Check, MakeDefault};
use crate::json::{Json, NULL};
use crate::schema::Id;

/// One parameter of the function.
#[derive(Debug)]
pub(crate) struct Slot {
    pub(crate) take: Take,
    pub(crate) node: Id,
    pub(crate) ty: ArgumentType,
    pub(crate) decoder: Decoder,
    /// What stands in when the argument is left out: a constant default, or `null` for an `Option`.
    pub(crate) absent: Option<Json>,
    /// A default that is evaluated for each call. It has no `absent`.
    pub(crate) make_default: Option<MakeDefault>,
    /// It is an `Option<Option<T>>`. No value can then stand for `None`, so without a default it
    /// has no `absent`.
    pub(crate) null_clears: bool,
    pub(crate) check: Option<Check>,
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

    pub(crate) fn sent<'a>(&'a self, arguments: &'a Arguments) -> Option<&'a Json> {
        arguments
            .get(self.name()?)
            .or_else(|| self.stand_in(arguments))
    }

    /// What this call takes for the argument if it is left out.
    pub(super) fn stand_in<'a>(&'a self, arguments: &'a Arguments) -> Option<&'a Json> {
        self.absent
            .as_ref()
            .or_else(|| arguments.default_for(self.name()?))
    }

    pub(super) fn takes(&self, key: &str) -> bool {
        match &self.take {
            Take::One(name) => *name == key,
            Take::These(keys) => keys.iter().any(|own| own == key),
            Take::AllBut(keys) => !keys.iter().any(|other| other == key),
        }
    }

    /// Whether this path from the root leads into the parameter's value.
    pub(super) fn holds(&self, path: &[Step]) -> bool {
        matches!(path, [Step::Declared(key) | Step::Sent(key), ..] if self.takes(key))
    }

    /// The `None` of an argument that `null` clears, when it is left out.
    #[cold]
    pub(super) fn kept(&self) -> Option<Decoded> {
        if !self.null_clears {
            return None;
        }
        let outcome = Outcome::of(self.ty.decode, &NULL, None, &Allowance::new(0, 0));
        outcome.result.ok()
    }

    #[inline]
    pub(super) fn value<'a>(&'a self, arguments: &'a Arguments) -> Option<Cow<'a, Json>> {
        if let Take::One(_) = self.take {
            return self.sent(arguments).map(Cow::Borrowed);
        }
        let own = arguments
            .json()
            .as_object()?
            .with_keys(|key| self.takes(key));
        Some(Cow::Owned(Json::Object(own)))
    }
}
