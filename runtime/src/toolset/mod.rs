//! A set of tools. [`dispatch`] has the one path that a call takes through it.

mod access;
mod builder;
mod built_tool;
mod dead_ends;
mod dispatch;
mod hooks;
mod links;
mod live;
mod overload;
mod renames;
mod repeats;
mod request;
mod serving;
mod site;
mod stats;
mod storage;
mod tasks;
mod telemetry;
mod tickets;
mod usage;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use self::access::Access;
pub use self::builder::ToolsetBuilder;
pub(crate) use self::built_tool::{BuiltTool, Tickets};
pub(crate) use self::dispatch::Incoming;
#[cfg(feature = "stdio")]
pub(crate) use self::dispatch::Pool;
#[cfg(feature = "rmcp3")]
pub(crate) use self::dispatch::Threads;
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::dispatch::check_headers_of_another;
#[cfg(feature = "rmcp3")]
pub use self::dispatch::{Sent, Unparsed};
use self::hooks::Hooks;
pub use self::hooks::{Call, Finished};
use self::links::Links;
pub(crate) use self::links::declared_name;
pub use self::live::LiveToolset;
pub(crate) use self::overload::Overload;
pub use self::request::Request;
pub(crate) use self::serving::Serving;
pub(crate) use self::site::Site;
pub use self::stats::{Stats, ToolStats};
use self::storage::Storage;
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::telemetry::not_served;
#[cfg(feature = "rmcp3")]
pub(crate) use self::telemetry::{fault_outside_a_tool, panic_outside_a_tool};
use self::usage::{OverallUsage, ToolUsage};
use crate::arguments::Strictness;
use crate::context::Attachments;
use crate::failure::builtin::GivenBy;
use crate::rate_limit::Quota;
use crate::work::{MemoryStore, Store};
use crate::{Caller, Limits, ToolContext, ToolInfo};

/// Tools, with their state and their guards: the checks of access, rate and size. It is cheap to
/// clone.
///
/// Make one with [`Toolset::builder`]. Then serve it with a `Server`, or [`call`](Self::call) it
/// directly.
///
/// The manual has more under [A first server](crate::manual::first_server).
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
///
#[doc = include_str!("../docs/work.md")]
#[derive(Clone)]
pub struct Toolset(Arc<Inner>);

#[derive(Clone)]
struct Inner {
    /// In the order in which they were added.
    tools: Vec<Arc<BuiltTool>>,
    by_name: HashMap<String, Registered>,
    links: Links,
    /// Present if a tool takes tickets.
    tickets: Option<Tickets>,
    limits: Limits,
    strictness: Strictness,
    access: Access,
    hooks: Hooks,
    /// The rate limit on all tools together.
    quota: Quota,
    storage: Storage,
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

    /// Counts the calls since the toolset was built, by tool, failure code and argument.
    pub fn stats(&self) -> Stats {
        let tools = self.0.by_name.iter();
        Stats {
            tools: tools
                .map(|(name, registered)| (name.clone(), registered.usage.stats()))
                .collect(),
            unknown_tool_calls: self.0.usage.unknown_tools.stats().calls,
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

    /// The context of a call to one of these tools.
    pub(crate) fn context(&self, caller: Caller, attachments: Attachments) -> ToolContext {
        let caller = self.with_implied_scopes(Cow::Owned(caller));
        ToolContext::with_attachments(caller.into_owned(), attachments)
    }

    fn memory_store(&self) -> MemoryStore {
        MemoryStore::new(Arc::clone(&self.0.usage.work), self.0.limits.tasks)
    }

    /// The one that replicas share, if there is one.
    fn work_store(&self) -> Arc<dyn Store> {
        let Inner {
            storage,
            usage,
            limits,
            ..
        } = &*self.0;
        storage.work_store(&usage.work, limits.tasks)
    }

    #[cfg(feature = "rmcp3")]
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether the dispatch itself can end a call to this tool with such a built-in failure.
    pub(crate) fn can_give(&self, tool: &BuiltTool, given_by: GivenBy) -> bool {
        let has_timeout = tool.timeout.is_some();
        let is_plain_write = tool.may_write() && !tool.is_async();
        let has_work = tool.task.is_some() || tool.may_write();
        match given_by {
            GivenBy::EveryTool => true,
            GivenBy::ReadsWithArguments => !tool.may_write() && !tool.ways_to_narrow().is_empty(),
            GivenBy::ReadsWithNoArguments => !tool.may_write() && tool.ways_to_narrow().is_empty(),
            GivenBy::ToolsThatMayWrite => tool.may_write(),
            GivenBy::RepeatableToolsWithTimeout => {
                has_timeout && !is_plain_write && tool.is_repeatable()
            }
            GivenBy::OtherToolsWithTimeout => {
                has_timeout && !is_plain_write && !tool.is_repeatable()
            }
            GivenBy::WritesWithTimeout => has_timeout && tool.may_write(),
            GivenBy::ToolsThatMayStartLate => {
                has_timeout && (is_plain_write || !self.0.hooks.before.is_empty())
            }
            GivenBy::RateLimitsInRedis => self.0.storage.can_fail_rate_limits(),
            GivenBy::Tasks => tool.task.is_some(),
            GivenBy::Work => has_work,
            GivenBy::WorkInRedis => {
                (has_work || tool.tickets.is_some()) && !self.0.storage.is_in_memory()
            }
            GivenBy::Tickets => tool.tickets.is_some(),
            // These come from the function, and are listed by its error type.
            GivenBy::HandleError
            | GivenBy::Unanswered
            | GivenBy::Upstream
            | GivenBy::FileFailure
            | GivenBy::CommandFailure
            | GivenBy::Relays
            | GivenBy::RelaysOfErrors => false,
        }
    }
}

impl fmt::Debug for Toolset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.tools().map(|tool| tool.info.name()))
            .finish()
    }
}
