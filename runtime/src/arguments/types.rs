//! An argument's type, its value and its `check`, each with the type erased. There is one decoder
//! for each type, shared by all tools, which keeps a tool's own code small.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, SchemaGenerator};
use serde::de::DeserializeOwned;

use super::decode::{Decode, Decoded, Error, Reader};
use crate::failure::FailureList;
use crate::failure::{Raised, ToolFailure};
use crate::schema::derived::Derive;

#[derive(Clone, Copy, Debug)]
pub struct ArgumentType {
    pub(crate) derive: Derive,
    pub(crate) decode: Decode,
    pub(crate) name: fn() -> Cow<'static, str>,
}

impl ArgumentType {
    pub const fn of<T: DeserializeOwned + JsonSchema + Send + 'static>() -> Self {
        Self {
            derive: SchemaGenerator::subschema_for::<T>,
            decode: decode::<T>,
            name: T::schema_name,
        }
    }
}

fn decode<T: DeserializeOwned + Send + 'static>(reader: Reader<'_>) -> Result<Decoded, Error> {
    Ok(Box::new(T::deserialize(reader)?))
}

/// Decodes a parameter for which `null` means "clear it". serde would give `None`, as if it had
/// been left out.
pub(crate) fn decode_clearable<T>(reader: Reader<'_>) -> Result<Decoded, Error>
where
    T: DeserializeOwned + Send + 'static,
{
    if reader.value.is_null() {
        return Ok(Box::new(Some(None::<T>)));
    }
    decode::<Option<Option<T>>>(reader)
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
