//! Assertions for a server's own tests. When one fails, it prints what the model would have read.
//!
//! The manual has more under [Testing](crate::manual::testing).
//!
//! ```
//! use serde_json::json;
//! use toolfix::prelude::*;
//! use toolfix::testing::{assert_failure, assert_success};
//!
//! /// Double a number.
//! #[mcp_tool(read_only)]
//! fn double(#[arg(range = 1..=100)] number: u8) -> u8 {
//!     number * 2
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
//! let toolset = Toolset::builder().tools(tools![double]).build()?;
//! let doubled: u8 = assert_success(&toolset.call("double", json!({ "number": 21 })).await);
//! assert_eq!(doubled, 42);
//! assert_failure(&toolset.call("double", json!({ "number": 400 })).await, "invalid_arguments");
//! # Ok(()) }
//! ```

mod catalog;
mod drill;
mod round_trip;

use std::any::type_name;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::catalog::assert_catalog;
pub use self::drill::Drill;
pub use self::round_trip::assert_round_trips;
use crate::output::NOTE_KEY;
use crate::{Reply, Report, Success};

/// Asserts that the reply is a failure with this code, and returns it.
///
/// # Panics
///
/// If it is any other reply.
#[track_caller]
pub fn assert_failure<'a>(reply: &'a Reply, code: &str) -> &'a Report {
    match reply {
        Reply::Failure(report) if report.code() == Some(code) => report,
        _ => panic!("expected the failure `{code}`, but got {}", in_words(reply)),
    }
}

/// Asserts that the reply is a success of this type, and returns its value.
///
/// A value that was wrapped as `{"result": …}` is unwrapped, and the key `_note` is left out.
/// A result with no structured content is read as a `String` or as `()`.
///
/// # Panics
///
/// If it is any other reply, or its value is not a `T`.
#[track_caller]
pub fn assert_success<T: DeserializeOwned>(reply: &Reply) -> T {
    let Reply::Success(success) = reply else {
        panic!("expected a success, but got {}", in_words(reply))
    };
    let value = match &without_notes(success) {
        Some(whole) => match wrapped_value(whole) {
            // A struct may have one field of that name.
            Some(wrapped) => {
                T::deserialize(wrapped).or_else(|error| T::deserialize(whole).or(Err(error)))
            }
            None => T::deserialize(whole),
        },
        None if size_of::<T>() == 0 => T::deserialize(Value::Null),
        None => T::deserialize(Value::String(success.text())),
    };
    match value {
        Ok(value) => value,
        Err(error) => panic!(
            "expected a `{}` ({error}), but got {}",
            type_name::<T>(),
            in_words(reply)
        ),
    }
}

/// The structured content, less the copy of the notes that the library has put in it. A field of
/// the tool's own that is called `_note` is in the JSON text as well, and stays.
fn without_notes(success: &Success) -> Option<Value> {
    let mut structured = success.structured()?.clone();
    let text = success.content().first().and_then(|block| block.as_text());
    let as_written: Option<Value> = text.and_then(|text| serde_json::from_str(text).ok());
    if as_written.is_none_or(|written| written.get(NOTE_KEY).is_none())
        && let Some(fields) = structured.as_object_mut()
    {
        fields.remove(NOTE_KEY);
    }
    Some(structured)
}

/// The value inside `{"result": …}`.
fn wrapped_value(structured: &Value) -> Option<&Value> {
    match structured.as_object()? {
        fields if fields.len() == 1 => fields.get("result"),
        _ => None,
    }
}

fn in_words(reply: &Reply) -> String {
    let sort = match reply {
        Reply::ProtocolError(error) => return format!("a protocol error: {error}"),
        Reply::InputRequired(_) => return "a question for the user".to_owned(),
        Reply::Task(_) => return "a task".to_owned(),
        Reply::Success(_) => "a success".to_owned(),
        Reply::Failure(report) => report.code().map_or("a failure".to_owned(), |code| {
            format!("the failure {code:?}")
        }),
    };
    format!(
        "{sort}. The model reads:\n\n{}\n",
        reply.for_model().unwrap_or_default()
    )
}
