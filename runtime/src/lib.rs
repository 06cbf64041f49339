#![doc = include_str!("docs/crate.md")]
#![cfg_attr(docsrs, feature(doc_cfg))]
#![warn(missing_docs)]

#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
mod arguments;
pub mod audit;
mod budget;
mod build_error;
mod caller;
pub mod catalog;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod context;
#[cfg(feature = "cli")]
mod eval;
mod failure;
mod flag;
#[cfg(feature = "__fuzz")]
#[doc(hidden)]
pub mod fuzz;
mod handles;
mod json;
mod limits;
mod log;
mod meter;
mod mutex;
mod output;
mod panic;
#[cfg(feature = "process")]
pub mod process;
mod rate_limit;
mod redact;
#[cfg(feature = "redis")]
mod redis;
mod reply;
#[cfg(feature = "rmcp3")]
pub mod rmcp3;
mod schema;
#[cfg(any(feature = "stdio", feature = "http"))]
mod serve;
pub mod testing;
mod text;
mod tool;
mod toolset;
mod work;

toolfix_macros::grammar!();

#[doc = include_str!("docs/tool_failure.md")]
pub use toolfix_macros::ToolFailure;
#[doc = include_str!("docs/mcp_tool.md")]
pub use toolfix_macros::mcp_tool;
#[doc = include_str!("docs/mcp_tools.md")]
pub use toolfix_macros::mcp_tools;
#[doc(no_inline)]
pub use {schemars, serde, serde_json};

pub use self::arguments::RepairKind;
pub use self::build_error::BuildError;
pub use self::caller::Caller;
pub use self::context::{Answer, ToolContext, Unanswered};
pub use self::failure::{
    Failure, FileFailure, Kind, Problem, ProblemRule, Report, Then, ToolFailure, Upstream,
};
pub use self::handles::{HandleError, Handles};
pub use self::limits::Limits;
pub use self::output::{Audience, Content, Cursor, DynamicResult, Output, Page, Success};
pub use self::rate_limit::Rate;
#[cfg(feature = "redis")]
pub use self::redis::Redis;
pub use self::reply::{
    InputRequired, InvalidResponse, ProtocolError, Reply, Task, TaskStatus, Trust,
    needs_confirmation,
};
#[cfg(any(feature = "stdio", feature = "http"))]
pub use self::serve::Server;
#[cfg(feature = "http")]
pub use self::serve::{AuthError, Credentials, HttpService, OAuth};
pub use self::tool::{Icon, Tool, ToolInfo};
pub use self::toolset::{
    Call, Finished, LiveToolset, Request, Stats, ToolStats, Toolset, ToolsetBuilder,
};

/// Makes a `Vec<Tool>` of functions that have [`#[mcp_tool]`](macro@mcp_tool). An entry may have a
/// `#[cfg]`.
///
/// ```
/// use toolfix::prelude::*;
///
/// /// Say hello.
/// #[mcp_tool]
/// fn hello() -> &'static str {
///     "Hello."
/// }
///
/// # fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![hello, #[cfg(any())] goodbye]).build()?;
/// assert_eq!(toolset.list(&Caller::local()).count(), 1);
/// # Ok(()) }
/// ```
#[macro_export]
macro_rules! tools {
    ($($entries:tt)*) => {
        $crate::__private::tools!($crate $($entries)*)
    };
}

/// The manual. Begin with [A first server](manual::first_server) and
/// [Writing good failures](manual::failures).
///
/// These modules hold only text, and exist only in the documentation.
// The workspace's tests compile the samples, since some need crates that this one does not have.
#[cfg(all(doc, not(doctest)))]
pub mod manual {
    toolfix_macros::manual!();
}

/// What most servers need: `use toolfix::prelude::*;`. `Server` is there with the feature `stdio`
/// or `http`.
pub mod prelude {
    #[cfg(any(feature = "stdio", feature = "http"))]
    pub use crate::Server;
    pub use crate::{
        Caller, Content, Failure, HandleError, Handles, Output, Rate, Tool, ToolContext,
        ToolFailure, Toolset, mcp_tool, mcp_tools, tools,
    };
}
