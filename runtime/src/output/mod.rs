//! What a tool returns, and how it becomes a result.

mod content;
mod cursor;
mod dynamic;
mod finish;
mod image;
mod page;
mod paging;
mod quote;
mod schema;
mod tags;
mod to_json;

use serde_json::{Map, Value};

#[cfg(feature = "rmcp3")]
pub(crate) use self::content::Block;
pub use self::content::{Audience, Content};
pub use self::cursor::Cursor;
pub(crate) use self::cursor::PATTERN as CURSOR_PATTERN;
pub use self::dynamic::DynamicResult;
pub(crate) use self::dynamic::IntoContent;
pub(crate) use self::dynamic::sealed::Finish;
pub(crate) use self::finish::{Finisher, FirstBlock, Unfit, has_unsafe_integer};
pub use self::page::Page;
pub(crate) use self::paging::{PagedCall, Paging};
pub(crate) use self::schema::OutputSchema;
pub(crate) use self::to_json::to_body;

/// The key of a structured result that repeats its notes.
pub(crate) const NOTE_KEY: &str = "_note";

/// A tool's result, with a note for the model or `_meta` for the client.
///
/// The manual has more under [Results](crate::manual::results).
///
/// ```
/// use serde_json::json;
/// use toolfix::Reply;
/// use toolfix::prelude::*;
///
/// /// List the first primes.
/// #[mcp_tool(read_only)]
/// fn primes() -> Output<Vec<u32>> {
///     Output::new(vec![2, 3, 5]).note("There are more.").meta("example.com/cached", true)
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![primes]).build()?;
/// let Reply::Success(success) = toolset.call("primes", json!({})).await else { panic!("it succeeds") };
/// assert!(success.text().ends_with("There are more."));
/// assert_eq!(success.meta()["example.com/cached"], true);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Output<T> {
    value: T,
    notes: Vec<String>,
    meta: Map<String, Value>,
}

impl<T> Output<T> {
    /// The same result as returning `value` itself.
    pub fn new(value: T) -> Self {
        Self {
            value,
            notes: Vec::new(),
            meta: Map::new(),
        }
    }

    /// Adds a block of text after the result.
    ///
    /// Some clients show the model only a result's structured content. So the notes go there too,
    /// under the key `_note`, unless the schema forbids that key or it could pass for data: in a
    /// map, beside a flattened map, or in a dynamic tool's object that has no schema.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        let note = note.into();
        if !note.is_empty() {
            self.notes.push(note);
        }
        self
    }

    /// Adds an entry to the result's `_meta`, which clients read and models do not. It counts
    /// towards the result's size.
    pub fn meta(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.meta.insert(key.into(), value.into());
        self
    }

    /// The result itself.
    pub fn value(&self) -> &T {
        &self.value
    }

    pub(crate) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Output<U> {
        Output {
            value: convert(self.value),
            notes: self.notes,
            meta: self.meta,
        }
    }

    pub(crate) fn try_map<U, E>(
        self,
        convert: impl FnOnce(T) -> Result<U, E>,
    ) -> Result<Output<U>, E> {
        Ok(Output {
            value: convert(self.value)?,
            notes: self.notes,
            meta: self.meta,
        })
    }
}

/// A result with its Rust type gone.
#[derive(Debug)]
pub enum Body {
    Content(Vec<Content>),
    Json(Value),
    /// The text of JSON that is far over the limit, and was not made a tree.
    TooLarge(String),
    /// A result that another library has put together.
    Whole(Box<Success>),
}

/// How a tool's function ended.
pub(crate) type Outcome = Result<Output<Body>, crate::failure::Raised>;

/// The result of a call that succeeded, as the caller gets it in
/// [`Reply::Success`](crate::Reply::Success).
///
/// Its text is as the tool returned it, even where that was
/// [sent in quotes](crate::manual::results#exact-data).
///
#[doc = include_str!("../docs/output.md")]
#[derive(Clone, Debug, PartialEq)]
pub struct Success {
    /// The blocks as they are on the wire.
    pub(crate) content: Vec<Content>,
    /// The blocks as the tool returned them, if some were quoted.
    unquoted: Option<Vec<Content>>,
    pub(crate) structured: Option<Value>,
    pub(crate) meta: Map<String, Value>,
}

impl Success {
    /// From the parts of a result as it is on the wire.
    pub(crate) fn new(
        content: Vec<Content>,
        structured: Option<Value>,
        meta: Map<String, Value>,
    ) -> Self {
        Self {
            unquoted: quote::unquote(&content, &meta),
            content,
            structured,
            meta,
        }
    }

    /// The blocks, in order.
    pub fn content(&self) -> &[Content] {
        self.unquoted.as_ref().unwrap_or(&self.content)
    }

    /// The text blocks, joined by line breaks.
    pub fn text(&self) -> String {
        self.content()
            .iter()
            .filter_map(Content::as_text)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The `structuredContent`. A type that is not an object is under its key `result`.
    pub fn structured(&self) -> Option<&Value> {
        self.structured.as_ref()
    }

    /// The result's `_meta`.
    pub fn meta(&self) -> &Map<String, Value> {
        &self.meta
    }
}
