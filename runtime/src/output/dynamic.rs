//! The types that need no schema to be sent: all that a dynamic tool may return.

use serde_json::Value;

use self::sealed::Finish;
use super::{Body, Content, Outcome, Output};
use crate::failure::{FailureList, Raised, ToolFailure};

#[diagnostic::on_unimplemented(
    message = "a dynamic tool cannot return `{Self}`",
    note = "return `String`, `()`, `Content`, `Vec<Content>`, `serde_json::Value` or `Reply`, or a `Result` of one whose error is a `ToolFailure`"
)]
/// What a tool made with [`Tool::dynamic`](crate::Tool::dynamic) may return.
///
/// - Text, `()`, [`Content`], `Vec<Content>` or a [`Value`], by itself or in an [`Output`].
/// - Another server's [`Reply`](crate::Reply).
/// - Any of these in a `Result`.
///
/// It cannot be implemented outside toolfix.
pub trait DynamicResult: sealed::Finish {}

impl<T: sealed::Finish> DynamicResult for T {}

pub(crate) mod sealed {
    use super::{Body, FailureList, Output, Raised};

    pub trait Finish {
        fn finish(self) -> Result<Output<Body>, Raised>;
        fn list_failures(_: &mut FailureList) {}
    }
}

/// A type that is sent as content blocks, and not as JSON.
pub(crate) trait IntoContent {
    fn into_content(self) -> Vec<Content>;
}

impl IntoContent for String {
    fn into_content(self) -> Vec<Content> {
        vec![Content::text(self)]
    }
}

impl IntoContent for &'static str {
    fn into_content(self) -> Vec<Content> {
        vec![Content::text(self)]
    }
}

impl IntoContent for () {
    fn into_content(self) -> Vec<Content> {
        vec![Content::text("Done.")]
    }
}

impl IntoContent for Content {
    fn into_content(self) -> Vec<Content> {
        vec![self]
    }
}

impl IntoContent for Vec<Content> {
    fn into_content(self) -> Vec<Content> {
        self
    }
}

fn as_content(value: impl IntoContent) -> Body {
    Body::Content(value.into_content())
}

/// Lets a dynamic tool return each of these types, bare or in an [`Output`].
macro_rules! finish_with {
    ($to_body:expr => $($ty:ty),*) => {$(
        impl Finish for $ty {
            fn finish(self) -> Outcome {
                Output::new(self).finish()
            }
        }

        impl Finish for Output<$ty> {
            fn finish(self) -> Outcome {
                self.try_map(|value| Ok($to_body(value)))
            }
        }
    )*};
}

finish_with!(as_content => String, &'static str, (), Content, Vec<Content>);
finish_with!(Body::Json => Value);

impl<T: Finish, E: ToolFailure> Finish for Result<T, E> {
    fn finish(self) -> Outcome {
        self.map_err(|error| Raised::of(&error))?.finish()
    }

    fn list_failures(list: &mut FailureList) {
        list.include::<E>();
        T::list_failures(list);
    }
}
