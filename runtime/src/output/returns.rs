//! Sorting a return type by its traits, so that aliases work.
//!
//! Each step has an inherent method for the special types, and a trait's method for all others. Rust picks the
//! inherent one where it applies.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde_json::Value;

use super::{Body, Content, Outcome, Output};
use crate::failure::spec::FailureList;
use crate::failure::{Raised, ToolFailure};
use crate::schema::derived::Derive;

#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    pub const NEW: Self = Self(PhantomData);
}

/// `R` is a `T` or an `E`.
#[derive(Debug)]
pub struct Split<R, T, E>(fn(R) -> Result<T, E>);

/// `T` is a `V`, perhaps in an `Output`.
#[derive(Debug)]
pub struct Opened<R, T, V, E>(Split<R, T, E>, fn(T) -> Output<V>);

#[derive(Debug)]
pub struct Sorted<R, T, V, E> {
    opened: Opened<R, T, V, E>,
    body: fn(V) -> serde_json::Result<Body>,
    schema: Option<Derive>,
}

impl<T, E> Probe<Result<T, E>> {
    pub fn split(self) -> Split<Result<T, E>, T, E> {
        Split(|result| result)
    }
}

pub trait NotResult<T>: Sized {
    fn split(self) -> Split<T, T, Infallible> {
        Split(Ok)
    }
}

impl<T> NotResult<T> for Probe<T> {}

impl<R, V, E> Split<R, Output<V>, E> {
    pub fn open(self) -> Opened<R, Output<V>, V, E> {
        Opened(self, |output| output)
    }
}

pub trait NotOutput<R, T, E> {
    fn open(self) -> Opened<R, T, T, E>;
}

impl<R, T, E> NotOutput<R, T, E> for Split<R, T, E> {
    fn open(self) -> Opened<R, T, T, E> {
        Opened(self, Output::new)
    }
}

/// What a tool made with [`Tool::dynamic`](crate::Tool::dynamic) may return: text, `()`, [`Content`], a list of
/// it or a [`Value`], or one of those in an [`Output`], and any of these in a `Result`.
///
/// It cannot be implemented outside toolfix.
#[diagnostic::on_unimplemented(
    message = "a dynamic tool cannot return `{Self}`",
    note = "return `String`, `()`, `Content`, `Vec<Content>` or `serde_json::Value`, or a `Result` of one whose error is a `ToolFailure`"
)]
pub trait DynamicResult: sealed::Finish {}

impl<T: sealed::Finish> DynamicResult for T {}

pub(crate) mod sealed {
    use super::{Body, FailureList, Output, Raised};

    pub trait Finish {
        fn finish(self) -> Result<Output<Body>, Raised>;
        fn list_failures(_: &mut FailureList) {}
    }
}

macro_rules! unstructured {
    ($($ty:ty => |$value:pat_param| $body:expr;)*) => {$(
        impl sealed::Finish for $ty {
            fn finish(self) -> Outcome {
                Output::new(self).finish()
            }
        }

        impl sealed::Finish for Output<$ty> {
            fn finish(self) -> Outcome {
                self.try_map(|$value| Ok($body))
            }
        }
    )*};
}

macro_rules! content {
    ($($ty:ty => |$value:pat_param| $blocks:expr;)*) => {$(
        unstructured!($ty => |$value| Body::Content($blocks););

        impl<R, T, E> Opened<R, T, $ty, E> {
            pub fn body(self) -> Sorted<R, T, $ty, E> {
                Sorted { opened: self, body: |$value| Ok(Body::Content($blocks)), schema: None }
            }
        }
    )*};
}

content! {
    String => |text| vec![Content::text(text)];
    &'static str => |text| vec![Content::text(text)];
    () => |()| vec![Content::text("Done.")];
    Content => |block| vec![block];
    Vec<Content> => |blocks| blocks;
}

unstructured!(Value => |value| Body::Json(value););

impl<T: sealed::Finish, E: ToolFailure> sealed::Finish for Result<T, E> {
    fn finish(self) -> Outcome {
        self.map_err(|error| Raised::of(&error))?.finish()
    }

    fn list_failures(list: &mut FailureList) {
        list.include::<E>();
        T::list_failures(list);
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's result",
    label = "this needs `Serialize` and `JsonSchema`",
    note = "add `#[derive(serde::Serialize, schemars::JsonSchema)]` to your type",
    note = "or return `String`, `()`, `Content` or `Vec<Content>`"
)]
pub trait Structured: Sized {
    fn schema(generator: &mut SchemaGenerator) -> Schema;
    fn body(self) -> serde_json::Result<Body>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> Structured for T {
    fn schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }

    fn body(self) -> serde_json::Result<Body> {
        serde_json::to_value(self).map(Body::Json)
    }
}

pub trait NotContent<R, T, V, E> {
    fn body(self) -> Sorted<R, T, V, E>
    where
        V: Structured;
}

impl<R, T, V, E> NotContent<R, T, V, E> for Opened<R, T, V, E> {
    fn body(self) -> Sorted<R, T, V, E>
    where
        V: Structured,
    {
        Sorted { opened: self, body: V::body, schema: Some(V::schema) }
    }
}

/// All that the runtime needs to know of a return type.
#[expect(missing_debug_implementations, reason = "only generated code holds one")]
pub struct Returns<R> {
    pub(crate) finish: Arc<dyn Fn(R) -> Outcome + Send + Sync>,
    pub(crate) schema: Option<Derive>,
    pub(crate) failures: FailureList,
}

pub fn returns<R: 'static, T: 'static, V: 'static, E: ToolFailure + 'static>(sorted: Sorted<R, T, V, E>) -> Returns<R> {
    let Sorted { opened: Opened(Split(split), open), body, schema } = sorted;
    let finish = move |returned| {
        let output = open(split(returned).map_err(|error| Raised::of(&error))?);
        output
            .try_map(body)
            .map_err(|error| Raised::fault("bad_output", format!("the result cannot be serialised: {error}")))
    };
    Returns { finish: Arc::new(finish), schema, failures: FailureList::of::<E>() }
}

impl<T> Probe<Option<T>> {
    pub const IS_OPTION: bool = true;

    pub fn inner(self) -> fn(&Option<T>) -> Option<&T> {
        Option::as_ref
    }
}

pub trait NotOption<T>: Sized {
    const IS_OPTION: bool = false;

    fn inner(self) -> fn(&T) -> Option<&T> {
        |value| Some(value)
    }
}

impl<T> NotOption<T> for Probe<T> {}
