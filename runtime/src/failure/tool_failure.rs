//! The trait that a tool's error type implements, and the list of failures that it gives.

use std::convert::Infallible;
use std::fmt::Debug;
use std::sync::Arc;

use super::Failure;
use super::spec::FailureSpec;

/// An error that says what the model should do next. A tool's error type must be one.
///
/// Get it from [`#[derive(ToolFailure)]`](derive@crate::ToolFailure). For errors that are
/// classified at run time, use [`Failure`], or implement `to_failure` by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not tell the model what to do next",
    label = "this is not a `ToolFailure`",
    note = "use an enum with `#[derive(Debug, ToolFailure)]` and a `#[fix = \"…\"]` on each variant",
    note = "keep an error that the model cannot act on in a variant marked `#[failure(internal)]`"
)]
/// The manual has more under [Writing good failures](crate::manual::failures).
///
/// ```
/// use std::io::{Error, ErrorKind};
/// use toolfix::{Failure, Kind, ToolFailure};
///
/// #[derive(Debug)]
/// struct SaveError(Error);
///
/// impl ToolFailure for SaveError {
///     fn to_failure(&self) -> Failure {
///         match self.0.kind() {
///             ErrorKind::AlreadyExists => Failure::new(Kind::Business, "taken", "That name is taken", "pick another"),
///             _ => Failure::fault(&self.0),
///         }
///     }
/// }
///
/// let failure = SaveError(ErrorKind::AlreadyExists.into()).to_failure();
/// assert_eq!(failure.to_string(), "That name is taken");
/// ```
pub trait ToolFailure: Debug {
    /// What the caller is told. The value itself goes only to the log, by `Debug`.
    fn to_failure(&self) -> Failure;

    #[doc(hidden)]
    fn list_failures(list: &mut FailureList)
    where
        Self: Sized,
    {
        list.incomplete = true;
    }
}

/// Every failure that some types can give, those behind `transparent` included.
#[derive(Clone, Debug, Default)]
pub struct FailureList {
    pub(crate) specs: Vec<&'static FailureSpec>,
    /// Some are made at run time, and cannot be listed.
    pub(crate) incomplete: bool,
    /// Ends the walk when a type hands over to itself.
    visited: Vec<&'static str>,
}

impl FailureList {
    pub(crate) fn of<E: ToolFailure>() -> Self {
        let mut list = Self::default();
        list.include::<E>();
        list
    }

    /// Adds the variants of one type.
    pub fn extend(&mut self, specs: &'static [FailureSpec]) {
        for spec in specs {
            self.push(spec);
        }
    }

    pub(crate) fn push(&mut self, spec: &'static FailureSpec) {
        if !self.contains(spec) {
            self.specs.push(spec);
        }
    }

    pub(crate) fn add_all(&mut self, other: &Self) {
        for spec in &other.specs {
            self.push(spec);
        }
        self.incomplete |= other.incomplete;
    }

    /// Whether the author declares some failures, and the model reads none of them.
    pub(crate) fn has_only_faults(&self) -> bool {
        let mut specs = self.specs.iter();
        let is_fault = |spec: &&FailureSpec| spec.template.is_none();
        !self.incomplete && !self.specs.is_empty() && specs.all(is_fault)
    }

    pub(crate) fn contains(&self, spec: &FailureSpec) -> bool {
        self.specs.iter().any(|known| std::ptr::eq(*known, spec))
    }

    /// Adds the failures of this type, unless it was included before.
    pub fn include<E: ToolFailure>(&mut self) {
        let name = std::any::type_name::<E>();
        if !self.visited.contains(&name) {
            self.visited.push(name);
            E::list_failures(self);
        }
    }
}

#[diagnostic::do_not_recommend]
impl ToolFailure for Failure {
    fn to_failure(&self) -> Failure {
        self.clone()
    }
}

#[diagnostic::do_not_recommend]
impl ToolFailure for Infallible {
    fn to_failure(&self) -> Failure {
        match *self {}
    }

    fn list_failures(_: &mut FailureList) {}
}

macro_rules! through_pointers {
    ($($pointer:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<E: ToolFailure> ToolFailure for $pointer<E> {
            fn to_failure(&self) -> Failure {
                E::to_failure(self)
            }

            fn list_failures(list: &mut FailureList) {
                list.include::<E>();
            }
        }
    )*};
}

through_pointers!(Box, Arc);

/// A trait object hides its type, so the catalogue cannot list its failures.
macro_rules! through_trait_objects {
    ($($pointer:ty),* $(,)?) => {$(
        #[diagnostic::do_not_recommend]
        impl ToolFailure for $pointer {
            fn to_failure(&self) -> Failure {
                (**self).to_failure()
            }
        }
    )*};
}

through_trait_objects!(
    Box<dyn ToolFailure + '_>,
    Box<dyn ToolFailure + Send + '_>,
    Box<dyn ToolFailure + Send + Sync + '_>,
    Arc<dyn ToolFailure + Send + Sync + '_>,
);
