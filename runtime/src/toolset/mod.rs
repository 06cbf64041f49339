//! A set of tools. [`dispatch`] has the one path that a call takes through it.

mod builder;
mod built_tool;
mod dispatch;
mod links;
mod site;
mod stats;
mod telemetry;
mod usage;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

pub use self::builder::ToolsetBuilder;
pub(crate) use self::built_tool::BuiltTool;
#[cfg(feature = "stdio")]
pub(crate) use self::dispatch::Pool;
pub(crate) use self::dispatch::Request;
#[cfg(feature = "rmcp3")]
pub(crate) use self::dispatch::Response;
pub(crate) use self::dispatch::Threads;
#[cfg(feature = "rmcp3")]
pub(crate) use self::dispatch::Unparsed;
use self::links::Links;
pub(crate) use self::links::declared_name;
pub(crate) use self::site::Site;
pub use self::stats::{Stats, ToolStats};
#[cfg(feature = "rmcp3")]
pub(crate) use self::telemetry::panic_outside_a_tool;
use self::usage::{OverallUsage, ToolUsage};
use crate::arguments::Strictness;
use crate::failure::builtin::GivenBy;
use crate::rate_limit::{Quota, RateStore};
use crate::redact::Redactor;
use crate::{Caller, Limits, Reply, ToolContext, ToolInfo, panic};

/// A test given to `visible_when`.
type Visibility = dyn Fn(&ToolInfo, &Caller) -> bool + Send + Sync;

/// Tools, with their state and guards. It is cheap to clone.
///
/// ```
/// use serde_json::json;
/// use toolfix::prelude::*;
///
/// /// Add two numbers.
/// #[mcp_tool(read_only)]
/// fn add(a: i32, b: i32) -> i64 {
///     i64::from(a) + i64::from(b)
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![add]).build()?;
/// let reply = toolset.call("add", json!({ "a": 2, "b": "3" })).await;
/// assert_eq!(reply.for_model().as_deref(), Some(r#"{"result":5}"#));
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Toolset(Arc<Inner>);

struct Inner {
    /// In the order in which they were added.
    tools: Vec<Arc<BuiltTool>>,
    by_name: HashMap<String, Registered>,
    links: Links,
    limits: Limits,
    strictness: Strictness,
    visibility: Vec<Box<Visibility>>,
    /// The rate limit on all tools together.
    quota: Quota,
    rate_store: RateStore,
    usage: Arc<OverallUsage>,
}

/// What a name leads to.
#[derive(Clone)]
struct Registered {
    tool: Arc<BuiltTool>,
    usage: Arc<ToolUsage>,
}

impl Toolset {
    /// Starts a toolset with no tools and the default guards.
    pub fn builder() -> ToolsetBuilder {
        ToolsetBuilder::default()
    }

    /// The tools that this caller may use, in the order in which they were added.
    pub fn list<'a>(&'a self, caller: &Caller) -> impl Iterator<Item = &'a ToolInfo> {
        self.tools()
            .map(|tool| &tool.info)
            .filter(|info| self.is_visible(info, caller))
    }

    /// Calls a tool as [the local caller](Caller::local), with no transport. `null` means no arguments.
    pub async fn call(&self, name: &str, arguments: Value) -> Reply {
        self.call_as(&Caller::local(), name, arguments).await
    }

    /// Calls a tool as this caller, with no transport. Dropping the future cancels the call.
    pub async fn call_as(&self, caller: &Caller, name: &str, arguments: Value) -> Reply {
        let arguments = match arguments {
            Value::Null => Value::Object(serde_json::Map::new()),
            other => other,
        };
        let context = ToolContext::new(caller.clone());
        self.dispatch(Request {
            name,
            arguments,
            unparsed: None,
            context,
            threads: Threads::OfTheRuntime,
        })
        .await
    }

    /// Counts since the toolset was built, by tool, code and argument.
    pub fn stats(&self) -> Stats {
        let tools = self.0.by_name.iter();
        Stats {
            tools: tools
                .map(|(name, registered)| (name.clone(), registered.usage.stats()))
                .collect(),
            unknown_tool_calls: self.0.usage.unknown_tool_calls(),
        }
    }
}

impl Toolset {
    /// Every tool, whoever may see it, in the order in which they were added.
    pub(crate) fn tools(&self) -> impl Iterator<Item = &BuiltTool> {
        self.0.tools.iter().map(Arc::as_ref)
    }

    pub(crate) fn tool(&self, name: &str) -> Option<&BuiltTool> {
        Some(&self.0.by_name.get(name)?.tool)
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.limits
    }

    pub(crate) fn strictness(&self) -> Strictness {
        self.0.strictness
    }

    /// The rate limit on all tools together.
    pub(crate) fn rate(&self) -> crate::Rate {
        self.0.quota.rate
    }

    /// How many tests `visible_when` was given.
    pub(crate) fn visibility_tests(&self) -> usize {
        self.0.visibility.len()
    }

    /// Whether the dispatch itself can end a call to this tool with such a built-in failure.
    pub(crate) fn can_give(&self, tool: &BuiltTool, given_by: GivenBy) -> bool {
        let has_timeout = tool.timeout.is_some();
        match given_by {
            GivenBy::EveryTool => true,
            GivenBy::ReadOnlyTools => tool.info.is_read_only(),
            GivenBy::ToolsThatMayWrite => !tool.info.is_read_only(),
            GivenBy::RepeatableToolsWithTimeout => has_timeout && tool.is_repeatable(),
            GivenBy::OtherToolsWithTimeout => has_timeout && !tool.is_repeatable(),
            GivenBy::RateLimitsInRedis => self.0.rate_store.can_fail(),
            // These come from the function, and are listed by its error type.
            GivenBy::HandleError
            | GivenBy::Unanswered
            | GivenBy::Upstream
            | GivenBy::RmcpResults => false,
        }
    }

    pub(crate) fn is_visible(&self, info: &ToolInfo, caller: &Caller) -> bool {
        if !info.scopes().iter().all(|scope| caller.has_scope(scope)) {
            return false;
        }
        for test in &self.0.visibility {
            match panic::catch(|| test(info, caller)) {
                Ok(true) => {}
                Ok(false) => return false,
                // A test that panics has not let the caller in.
                Err(panic) => {
                    telemetry::fault(info.name(), &panic.into(), &Redactor::empty());
                    return false;
                }
            }
        }
        true
    }

    /// Whether two callers may get different lists.
    #[cfg(feature = "rmcp3")]
    pub(crate) fn varies_by_caller(&self) -> bool {
        !self.0.visibility.is_empty() || self.tools().any(|tool| !tool.info.scopes.is_empty())
    }
}

impl fmt::Debug for Toolset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.tools().map(|tool| tool.info.name()))
            .finish()
    }
}
