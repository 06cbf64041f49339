//! A tool's function with its signature erased, and all that a call of it may borrow.

use std::any::Any;
use std::pin::Pin;
use std::sync::Arc;

use crate::ToolContext;
use crate::arguments::{Arguments, Signature, Values};
use crate::output::Outcome;

/// A `#[state]` value or a method's receiver, with its type erased.
pub(crate) type AnyState = Arc<dyn Any + Send + Sync>;
pub type Running<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
pub(crate) type Asynchronous =
    dyn for<'a> Fn(&'a Invocation, Values) -> Running<'a, Outcome> + Send + Sync;
pub(crate) type Blocking = dyn Fn(&Invocation, Values) -> Outcome + Send + Sync;

#[derive(Clone)]
pub(crate) enum Function {
    Asynchronous(Arc<Asynchronous>),
    Blocking(Arc<Blocking>),
}

/// The value that a method's tool is called on.
#[derive(Clone, Debug)]
pub(crate) struct Receiver {
    /// An `Arc<Self>`, so that a method can take `&Arc<Self>` as well as `&Self`.
    pub(crate) value: AnyState,
    /// Where the value itself is, which tells one instance of a type from another.
    pub(crate) address: usize,
}

/// What all calls of one tool share.
#[derive(Debug)]
pub(crate) struct Binding {
    pub(crate) signature: Signature,
    pub(crate) states: Vec<AnyState>,
    pub(crate) receiver: Option<AnyState>,
}

impl AsRef<Signature> for Binding {
    fn as_ref(&self) -> &Signature {
        &self.signature
    }
}

/// All that a function's parameters may borrow.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub(crate) binding: Arc<Binding>,
    pub(crate) arguments: Arc<Arguments>,
    pub(crate) context: ToolContext,
    /// The limit on the function's result.
    pub(crate) result_bytes: usize,
}

impl Invocation {
    pub fn receiver<T: 'static>(&self) -> &Arc<T> {
        self.binding
            .receiver
            .as_ref()
            .and_then(|it| it.downcast_ref())
            .expect("a method's tool is made with its receiver")
    }

    /// An argument of the type `&str`.
    pub fn text(&self, index: usize) -> Option<&str> {
        self.binding.signature.slots[index]
            .sent(&self.arguments)?
            .as_str()
    }
}
