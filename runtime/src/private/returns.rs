//! Taking a return type apart by its traits, and not by its spelling, so that aliases work.
//!
//! Generated code writes `type_of.split().screen(…).open().classify()`. Each step has an inherent
//! method for the types that are special to it, and a trait's method for all others. Rust takes the
//! inherent one where it applies, so each step chooses by type, with no help from the macro.
//!
//! | The function returns | `split` finds `Success`, `Error` | `open` finds `Value` | `classify` finds `Sent` |
//! |---|---|---|---|
//! | `Result<Output<String>, MyError>` | `Output<String>`, `MyError` | `String` | `Blocks` |
//! | `Result<Flight, MyError>` | `Flight`, `MyError` | `Flight` | `Flight` |
//! | `u32` | `u32`, `Infallible` | `u32` | `u32` |
//!
//! Each step also keeps the function that does its conversion. [`Classified::returns`] chains them.
//! `screen` changes nothing in a tool that compiles.

use std::convert::Infallible;
use std::fmt::Debug;
use std::io;
use std::marker::PhantomData;
use std::sync::Arc;

use schemars::{JsonSchema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::arguments::{Decode, decode_clearable};
use crate::failure::FailureList;
use crate::failure::{Raised, ToolFailure};
use crate::output::{Body, IntoContent, Outcome, to_body};
use crate::schema::derived::Derive;
use crate::{Content, Output};

/// Stands for the type `T`, so that methods can be chosen by it.
#[derive(Debug)]
pub struct TypeOf<T>(PhantomData<T>);

impl<T> TypeOf<T> {
    pub const NEW: Self = Self(PhantomData);
}

#[derive(Debug)]
pub struct Split<Returned, Success, Error> {
    to_result: fn(Returned) -> Result<Success, Error>,
}

#[derive(Debug)]
pub struct Opened<Returned, Success, Value, Error> {
    split: Split<Returned, Success, Error>,
    to_output: fn(Success) -> Output<Value>,
}

#[derive(Debug)]
pub struct Classified<Returned, Success, Value, Sent, Error> {
    opened: Opened<Returned, Success, Value, Error>,
    to_sent: fn(Value) -> Sent,
}

/// Content blocks, as a type that is not `Serialize`, so that it can have its own [`ToolResult`].
#[derive(Debug)]
pub struct Blocks(pub(super) Vec<Content>);

impl<Success, Error> TypeOf<Result<Success, Error>> {
    pub fn split(self) -> Split<Result<Success, Error>, Success, Error> {
        Split {
            to_result: |result| result,
        }
    }
}

pub trait NotResult<T>: Sized {
    fn split(self) -> Split<T, T, Infallible> {
        Split { to_result: Ok }
    }
}

impl<T> NotResult<T> for TypeOf<T> {}

/// `screen` demands this of an `io::Error`, so that its compile error can be its own. For any other
/// error it demands it of `()`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not tell the model what to do next",
    label = "a tool's error must be a `ToolFailure`",
    note = "for a path that the caller sends, return `toolfix::FileFailure`, with `.map_err(FileFailure::at(\"path\"))`",
    note = "for a program that the tool runs, use `toolfix::process::run`, and return its `CommandFailure`",
    note = "keep any other in an enum with `#[derive(Debug, ToolFailure)]`, in a variant marked `#[failure(internal)]`"
)]
pub trait Explained: Sized {
    const PROOF: TypeOf<Self> = TypeOf::NEW;
}

#[diagnostic::do_not_recommend]
impl Explained for () {}

impl<Returned, Success> Split<Returned, Success, io::Error> {
    /// The error becomes one that passes the later steps, so that the mistake is reported once.
    pub fn screen(self, _: TypeOf<io::Error>) -> Split<Returned, Success, Infallible> {
        unreachable!("an `io::Error` has no proof")
    }
}

pub trait NotIoError: Sized {
    fn screen(self, _: TypeOf<()>) -> Self {
        self
    }
}

impl<Returned, Success, Error> NotIoError for Split<Returned, Success, Error> {}

impl<Returned, Value, Error> Split<Returned, Output<Value>, Error> {
    pub fn open(self) -> Opened<Returned, Output<Value>, Value, Error> {
        Opened {
            split: self,
            to_output: |output| output,
        }
    }
}

pub trait NotOutput<Returned, Success, Error> {
    fn open(self) -> Opened<Returned, Success, Success, Error>;
}

impl<Returned, Success, Error> NotOutput<Returned, Success, Error>
    for Split<Returned, Success, Error>
{
    fn open(self) -> Opened<Returned, Success, Success, Error> {
        Opened {
            split: self,
            to_output: Output::new,
        }
    }
}

impl<Returned, Success, Value, Error> Opened<Returned, Success, Value, Error> {
    pub(super) fn sent_as<Sent>(
        self,
        to_sent: fn(Value) -> Sent,
    ) -> Classified<Returned, Success, Value, Sent, Error> {
        Classified {
            opened: self,
            to_sent,
        }
    }
}

/// Gives each of these types the inherent `classify`, which sends it as content.
macro_rules! sent_as_content {
    ($($ty:ty),*) => {$(
        impl<Returned, Success, Error> Opened<Returned, Success, $ty, Error> {
            pub fn classify(self) -> Classified<Returned, Success, $ty, Blocks, Error> {
                self.sent_as(|value| Blocks(value.into_content()))
            }
        }
    )*};
}

sent_as_content!(String, &'static str, (), Content, Vec<Content>);

pub trait NotContent<Returned, Success, Value, Error> {
    fn classify(self) -> Classified<Returned, Success, Value, Value, Error>;
}

impl<Returned, Success, Value, Error> NotContent<Returned, Success, Value, Error>
    for Opened<Returned, Success, Value, Error>
{
    fn classify(self) -> Classified<Returned, Success, Value, Value, Error> {
        self.sent_as(|value| value)
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a tool's result",
    label = "this needs `Serialize` and `JsonSchema`",
    note = "add `#[derive(serde::Serialize, schemars::JsonSchema)]` to your type",
    note = "if it has them, its `JsonSchema` may be from schemars 0.8, which is another trait: toolfix needs schemars 1",
    note = "or return `String`, `()`, `Content` or `Vec<Content>`"
)]
pub trait ToolResult: Sized {
    const SENDING: Sending<Self>;
}

/// How a value of the type `Sent` is sent.
#[derive(Debug)]
pub struct Sending<Sent> {
    /// It is given the limit on a result's bytes.
    pub(super) to_body: fn(Output<Sent>, usize) -> Outcome,
    pub(super) schema: Option<Derive>,
    /// Adds the failures that such a value can turn out to be.
    pub(super) list_failures: fn(&mut FailureList),
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> ToolResult for T {
    const SENDING: Sending<Self> = Sending {
        to_body: |output, most_bytes| output.try_map(|value| as_json(&value, most_bytes)),
        schema: Some(SchemaGenerator::subschema_for::<T>),
        list_failures: no_failures,
    };
}

#[diagnostic::do_not_recommend]
impl ToolResult for Blocks {
    const SENDING: Sending<Self> = Sending {
        to_body: |output, _| output.try_map(|Self(blocks)| Ok(Body::Content(blocks))),
        schema: None,
        list_failures: no_failures,
    };
}

fn as_json(value: &impl Serialize, most_bytes: usize) -> Result<Body, Raised> {
    to_body(value, most_bytes).map_err(|why| Raised::fault("bad_output", why.to_string()))
}

fn no_failures(_: &mut FailureList) {}

#[diagnostic::on_unimplemented(
    message = "`{Self}` does not tell the model what to do next",
    label = "a tool's error must be a `ToolFailure`",
    note = "use an enum with `#[derive(Debug, ToolFailure)]` and a `#[fix = \"…\"]` on each variant",
    note = "keep an error that the model cannot act on in a variant marked `#[failure(internal)]`"
)]
pub trait ToolError: Sized {
    const RAISING: Raising<Self>;
}

#[derive(Debug)]
pub struct Raising<E> {
    raise: fn(&E) -> Raised,
    list: fn() -> FailureList,
}

impl<E: ToolFailure> ToolError for E {
    const RAISING: Raising<Self> = Raising {
        raise: |error| Raised::of(error),
        list: FailureList::of::<E>,
    };
}

/// All that the runtime needs to know of a return type.
#[expect(
    missing_debug_implementations,
    reason = "only generated code holds one"
)]
pub struct Returns<R> {
    pub(crate) finish: Arc<dyn Fn(R, usize) -> Outcome + Send + Sync>,
    pub(crate) schema: Option<Derive>,
    pub(crate) failures: FailureList,
}

impl<Returned, Success, Value, Sent, Error> Classified<Returned, Success, Value, Sent, Error>
where
    Returned: 'static,
    Success: 'static,
    Value: 'static,
    Sent: 'static,
    Error: 'static,
{
    /// Generated code passes the two constants, so that a missing trait is reported at the user's
    /// type.
    pub fn returns(self, sending: Sending<Sent>, raising: Raising<Error>) -> Returns<Returned> {
        let Self { opened, to_sent } = self;
        let Opened { split, to_output } = opened;
        let finish = move |returned, most_bytes| {
            let success = (split.to_result)(returned).map_err(|error| (raising.raise)(&error))?;
            (sending.to_body)(to_output(success).map(to_sent), most_bytes)
        };
        let mut failures = (raising.list)();
        (sending.list_failures)(&mut failures);
        Returns {
            finish: Arc::new(finish),
            schema: sending.schema,
            failures,
        }
    }
}

/// The fallback of the warning for a tool that returns rmcp's `CallToolResult`: some other type of
/// that name gets none.
pub trait NotRmcpResult: Sized {
    fn return_from_a_tool(self) {}
}

impl<T> NotRmcpResult for TypeOf<T> {}

// The same trick tells whether an argument's type is an `Option`.
impl<T> TypeOf<Option<T>> {
    pub const IS_OPTION: bool = true;

    pub fn inner(self) -> fn(&Option<T>) -> Option<&T> {
        Option::as_ref
    }
}

impl<T: DeserializeOwned + Send + 'static> TypeOf<Option<Option<T>>> {
    pub const DECODE_CLEARABLE: Option<Decode> = Some(decode_clearable::<T>);
}

pub trait NotOption<T>: Sized {
    const IS_OPTION: bool = false;
    const DECODE_CLEARABLE: Option<Decode> = None;

    fn inner(self) -> fn(&T) -> Option<&T> {
        |value| Some(value)
    }
}

impl<T> NotOption<T> for TypeOf<T> {}
