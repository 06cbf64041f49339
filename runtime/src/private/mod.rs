//! All that generated code names. None of it is part of the public API.
//!
//! Generated code states each bound as `<Type as Trait>::ITEM`. rustc then blames the user's type
//! in the trait's own words, where a bound on a function would also quote that function's source.

mod arguments;
mod bounds;
mod fields;
mod functions;
mod markers;
mod returns;
#[cfg(feature = "rmcp3")]
mod rmcp_results;
mod unless;

pub use std::assert;
pub use std::string::String;
pub use std::sync::Arc;
pub use std::vec::Vec;

pub use toolfix_macros::tools;

pub use self::arguments::{CheckResult, DefaultText, DefaultValue, ToolArgument};
pub use self::bounds::{Constant, NumericBound, characters};
pub use self::fields::{
    Detail, Formatted, ParamName, Placeholder, Transparent, Wait, with_condition, with_detail,
    with_wait,
};
pub use self::functions::{
    ContextParameter, StateParameter, asynchronous, blocking, probe_asynchronous, probe_blocking,
    run_on_any_thread,
};
pub use self::markers::{
    DeclaredTool, ListedTool, Method, Methods, NotATool, ToolMethod, make_all, name_clash,
};
pub use self::returns::{Explained, ToolError, ToolResult, TypeOf};
pub use self::unless::{OpaqueError, TypedFailure, first_typed_failure};
pub use crate::arguments::Arguments;
pub use crate::failure::FailureList;
pub use crate::failure::spec::{FailureSpec, FieldSpec, FixTemplate, Piece, Source, Template};
pub use crate::redact::Redaction;
pub use crate::schema::Number;
pub use crate::tool::Hints;
pub use crate::tool::declaration::{
    Bounds, Constraint, Declaration, DefaultKind, Parameter, Setting,
};

/// `Inferred<_>` is `_` in several tokens, so that an error about it can span several of the
/// user's.
pub type Inferred<T> = T;

/// The traits whose methods apply where a type has no inherent one. `returns.rs` explains the
/// trick.
pub mod fallbacks {
    pub use super::bounds::NotANumber as _;
    pub use super::returns::{
        NotContent as _, NotIoError as _, NotOption as _, NotOutput as _, NotResult as _,
        NotRmcpResult as _,
    };
}

/// A tool's check and decode alone, for the benchmarks.
pub fn admitter<'a>(
    toolset: &'a crate::Toolset,
    name: &str,
) -> Option<impl Fn(Arguments) -> bool + use<'a>> {
    let tool = toolset.tool(name)?;
    Some(move |mut arguments| {
        toolset
            .admit_arguments(tool, &mut arguments, &mut Vec::new())
            .is_ok()
    })
}

/// As a transport does it, for the benchmarks.
pub fn parse_arguments(text: &str) -> serde_json::Result<Arguments> {
    Ok(crate::json::Json::parse(text.as_bytes())?.json.into())
}
