//! Decoders, one for each type and shared by all tools, which keeps a tool's own code small.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use super::probe::{Event, ProbeValue, take_events};
use crate::failure::FailureList;
use crate::failure::{Raised, ToolFailure};
use crate::schema::derived::Derive;

pub(crate) type Decoded = Box<dyn Any + Send>;
pub(crate) type Decode = fn(&Value) -> Result<Decoded, Box<Undecodable>>;
/// Its error is the path to the part that was refused.
type DecodeProbe = fn(&ProbeValue) -> Result<Decoded, Vec<Segment>>;
/// Gives a decoded argument's `Debug` text.
pub(crate) type DebugText = fn(&dyn Any) -> String;

#[derive(Debug)]
pub struct Undecodable {
    pub(super) path: Vec<Segment>,
    pub(super) events: Vec<Event>,
    pub(crate) reason: String,
}

pub trait Argument {
    fn schema(generator: &mut SchemaGenerator) -> Schema;
    fn decode(value: &Value) -> Result<Decoded, Box<Undecodable>>;
    fn decode_probe(value: &ProbeValue) -> Result<Decoded, Vec<Segment>>;
    fn name() -> Cow<'static, str>;
}

impl<T: DeserializeOwned + JsonSchema + Send + 'static> Argument for T {
    fn schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }

    fn decode(value: &Value) -> Result<Decoded, Box<Undecodable>> {
        match T::deserialize(value) {
            Ok(decoded) => Ok(Box::new(decoded)),
            Err(error) => Err(undecodable(&error, value, Self::decode_probe)),
        }
    }

    fn decode_probe(value: &ProbeValue) -> Result<Decoded, Vec<Segment>> {
        match serde_path_to_error::deserialize::<_, T>(value) {
            Ok(decoded) => Ok(Box::new(decoded)),
            Err(error) => Err(error.path().iter().cloned().collect()),
        }
    }

    fn name() -> Cow<'static, str> {
        T::schema_name()
    }
}

/// Decodes a parameter for which `null` means "clear it". serde would give `None`, as if it had been left out.
pub(crate) fn decode_clearable<T>(value: &Value) -> Result<Decoded, Box<Undecodable>>
where
    T: DeserializeOwned + JsonSchema + Send + 'static,
{
    if value.is_null() {
        return Ok(Box::new(Some(None::<T>)));
    }
    <Option<Option<T>>>::decode(value)
}

/// Tracking the path is slow, so it is done on a second try.
#[cold]
fn undecodable(
    error: &serde_json::Error,
    value: &Value,
    decode_probe: DecodeProbe,
) -> Box<Undecodable> {
    let path = decode_probe(&value.into()).err().unwrap_or_default();
    Box::new(Undecodable {
        path,
        events: take_events(),
        reason: error.to_string(),
    })
}

#[derive(Clone, Copy, Debug)]
pub struct ArgumentType {
    pub(crate) derive: Derive,
    pub(crate) decode: Decode,
    pub(super) decode_probe: DecodeProbe,
    pub(super) name: fn() -> Cow<'static, str>,
}

impl ArgumentType {
    pub const fn of<T: Argument>() -> Self {
        Self {
            derive: T::schema,
            decode: T::decode,
            decode_probe: T::decode_probe,
            name: T::name,
        }
    }
}

/// The decoded arguments, in the order of the parameters.
#[derive(Debug, Default)]
pub struct Values(pub(super) Vec<Option<Decoded>>);

impl Values {
    pub fn take<T: 'static>(&mut self, index: usize) -> T {
        *self.0[index]
            .take()
            .and_then(|value| value.downcast().ok())
            .expect("the macro takes each argument once, as its own type")
    }
}

type RunCheck = dyn Fn(&dyn Any) -> Option<Raised> + Send + Sync;

/// An `#[arg(check = …)]`.
pub struct Check {
    pub(super) run: Box<RunCheck>,
    pub(crate) list_failures: fn(&mut FailureList),
}

impl Check {
    /// `inner` looks inside an `Option`.
    pub fn new<T: 'static, U: 'static, E: ToolFailure + 'static>(
        inner: fn(&T) -> Option<&U>,
        check: fn(&U) -> Result<(), E>,
    ) -> Self {
        let run = move |value: &dyn Any| {
            check(inner(value.downcast_ref()?)?)
                .err()
                .map(|error| Raised::of(&error))
        };
        Self {
            run: Box::new(run),
            list_failures: FailureList::include::<E>,
        }
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check").finish_non_exhaustive()
    }
}
