//! `#[failure(internal, unless(A, B))]`: finding a typed failure inside an opaque error.

use std::error::Error;
use std::io;
use std::ops::Deref;
use std::sync::Arc;

use crate::failure::FailureList;
use crate::{Failure, ToolFailure};

type AnyError = dyn Error + 'static;
/// Gives the failure that an error is, if it is of one type.
type Recognise = fn(&AnyError) -> Option<Failure>;

/// Ends the walk if a `source` leads back to an earlier error.
const LONGEST_CHAIN: usize = 100;

#[diagnostic::on_unimplemented(
    message = "`unless` looks through an error's sources, and `{Self}` is not an error that holds others",
    label = "this needs to be an `anyhow::Error`, an `eyre::Report` or a boxed `Error`",
    note = "if this type is a `ToolFailure` itself, write `#[failure(transparent)]` instead"
)]
pub trait OpaqueError {
    fn outermost(&self) -> &AnyError;
}

/// anyhow's and eyre's types dereference to `dyn Error`, as a `Box` does, so we need not name them.
#[diagnostic::do_not_recommend]
impl<T: Deref<Target: AsAnyError>> OpaqueError for T {
    fn outermost(&self) -> &AnyError {
        (**self).as_any_error()
    }
}

pub trait AsAnyError {
    fn as_any_error(&self) -> &AnyError;
}

impl<E: Error + 'static> AsAnyError for E {
    fn as_any_error(&self) -> &AnyError {
        self
    }
}

macro_rules! trait_objects {
    ($($object:ty),*) => {$(
        impl AsAnyError for $object {
            fn as_any_error(&self) -> &AnyError {
                self
            }
        }
    )*};
}

trait_objects!(
    dyn Error,
    dyn Error + Send,
    dyn Error + Sync,
    dyn Error + Send + Sync
);

#[diagnostic::on_unimplemented(
    message = "`unless` needs types that are both a `ToolFailure` and an `Error`, and `{Self}` is not",
    label = "this cannot be found in an error's sources and sent",
    note = "add `#[derive(Debug, thiserror::Error, ToolFailure)]` to it"
)]
pub trait TypedFailure {
    fn recognise(error: &AnyError) -> Option<Failure>;
    fn list(list: &mut FailureList);
}

#[diagnostic::do_not_recommend]
impl<E: ToolFailure + Error + 'static> TypedFailure for E {
    fn recognise(error: &AnyError) -> Option<Failure> {
        // A `Box` or an `Arc` stands in the chain in place of the error that it holds.
        if let Some(boxed) = error.downcast_ref::<Box<E>>() {
            return Some(boxed.to_failure());
        }
        if let Some(shared) = error.downcast_ref::<Arc<E>>() {
            return Some(shared.to_failure());
        }
        error.downcast_ref::<E>().map(E::to_failure)
    }

    fn list(list: &mut FailureList) {
        list.include::<E>();
    }
}

/// The first error in the chain that is of one of these types, as its failure.
pub fn first_typed_failure(outermost: &AnyError, types: &[Recognise]) -> Option<Failure> {
    let mut error = outermost;
    for _ in 0..LONGEST_CHAIN {
        if let Some(failure) = types.iter().find_map(|recognise| recognise(error)) {
            return Some(failure);
        }
        // The `source` of an `io::Error` skips the error that it wraps.
        error = match error.downcast_ref().and_then(io::Error::get_ref) {
            Some(wrapped) => wrapped,
            None => error.source()?,
        };
    }
    None
}
