//! What the hooks `before` and `after` are given.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;

use super::BuiltTool;
use crate::arguments::Arguments;
use crate::context::InsertedValue;
use crate::failure::Raised;
use crate::mutex::lock;
use crate::tool::invoke::{Invocation, Running};
use crate::{Caller, Reply, ToolContext, ToolInfo};

pub(super) type Before = dyn Fn(Call) -> Running<'static, Result<(), Raised>> + Send + Sync;
pub(super) type After = dyn Fn(Finished) -> Running<'static, ()> + Send + Sync;

/// Each list is in the order given.
#[derive(Clone, Default)]
pub(super) struct Hooks {
    pub(super) before: Vec<Arc<Before>>,
    pub(super) after: Vec<Arc<After>>,
}

/// A call whose arguments have passed their checks, as a [`before`](crate::ToolsetBuilder::before)
/// hook sees it. It is cheap to clone.
///
/// The manual has more under [Hooks](crate::manual::guards#hooks).
///
/// ```
/// use serde_json::json;
/// use toolfix::Call;
/// use toolfix::prelude::*;
/// use toolfix::testing::assert_failure;
///
/// #[derive(Debug, ToolFailure)]
/// #[message = "Nothing can be changed during maintenance"]
/// #[fix = "tell the user that maintenance ends at noon"]
/// #[failure(then = stop)]
/// struct Maintenance;
///
/// async fn refuse_writes(call: Call) -> Result<(), Maintenance> {
///     if call.info().is_read_only() { Ok(()) } else { Err(Maintenance) }
/// }
///
/// /// Empty the cache.
/// #[mcp_tool]
/// fn flush() {}
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![flush]).before(refuse_writes).build()?;
/// assert_failure(&toolset.call("flush", json!({})).await, "maintenance");
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Call {
    tool: Arc<BuiltTool>,
    invocation: Invocation,
    purpose: Purpose,
    inserted: Arc<Mutex<Vec<InsertedValue>>>,
}

/// What a call will do, if the hooks let it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Run,
    Join,
}

impl Call {
    pub(super) fn new(tool: &Arc<BuiltTool>, invocation: &Invocation, purpose: Purpose) -> Self {
        Self {
            purpose,
            tool: Arc::clone(tool),
            invocation: invocation.clone(),
            inserted: Arc::default(),
        }
    }

    /// The tool that is called.
    pub fn info(&self) -> &ToolInfo {
        &self.tool.info
    }

    /// Who is calling.
    pub fn caller(&self) -> &Caller {
        self.invocation.context.caller()
    }

    /// The arguments, once repaired. They include secrets, but not the defaults of arguments that
    /// were left out.
    pub fn arguments(&self) -> &Value {
        self.invocation.arguments.value()
    }

    /// The context, with the values of earlier hooks. A hook may [`ask`](ToolContext::ask) the user
    /// through it.
    pub fn context(&self) -> &ToolContext {
        &self.invocation.context
    }

    /// Whether the call only waits for the work of an earlier one: it repeats that call, brings its
    /// ticket, or answers its question. The work still has the values that were inserted for it,
    /// such as a lock.
    ///
    /// So if a hook inserts a lock's guard, it must not wait for that lock when this is true. It
    /// can still refuse the call.
    pub fn is_joining(&self) -> bool {
        self.purpose == Purpose::Join
    }

    /// Hands a value to the later hooks and to the tool, which read it with
    /// [`ToolContext::extension`].
    ///
    /// It is dropped when the call ends. If the tool has given its context to other work, it is
    /// dropped once that work lets go.
    pub fn insert<T: Send + Sync + 'static>(&self, value: T) {
        lock(&self.inserted).push(Arc::new(value));
    }

    pub(super) fn take_inserted(&self) -> Vec<InsertedValue> {
        std::mem::take(&mut lock(&self.inserted))
    }
}

/// The arguments are left out, since they may hold secrets.
impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("tool", &self.info().name())
            .field("caller", self.caller())
            .finish_non_exhaustive()
    }
}

/// A call that has ended, as an [`after`](crate::ToolsetBuilder::after) hook sees it. It is cheap
/// to clone.
///
/// The manual has more under [Hooks](crate::manual::guards#hooks).
///
/// ```
/// use serde_json::json;
/// use toolfix::Finished;
/// use toolfix::prelude::*;
///
/// /// Unlock the vault.
/// #[mcp_tool]
/// fn unlock(#[arg(secret)] passphrase: String) {}
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let (journal, mut entries) = tokio::sync::mpsc::unbounded_channel();
/// let record = move |done: Finished| {
///     let journal = journal.clone();
///     async move {
///         let _ = journal.send(format!("{} {}", done.tool(), done.arguments()));
///     }
/// };
/// let toolset = Toolset::builder().tools(tools![unlock]).after(record).build()?;
///
/// toolset.call("unlock", json!({ "passphrase": "open sesame" })).await;
/// assert_eq!(entries.recv().await.unwrap(), r#"unlock {"passphrase":"[secret]"}"#);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Finished {
    pub(super) tool: Arc<str>,
    pub(super) caller: Caller,
    pub(super) arguments: Arc<Arguments>,
    pub(super) reply: Option<Arc<Reply>>,
    pub(super) elapsed: Duration,
}

impl Finished {
    /// The name that was called. That of an unknown tool is cut short, and kept to one line.
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// Who called.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The arguments, with `[secret]` for each secret. They are `{}` if the tool is unknown, if
    /// they were too large to read, or if the call ended while [earlier
    /// hooks](crate::manual::guards#shares) kept it from starting.
    ///
    /// If the tool has a secret argument, the values of keys that it does not declare are replaced
    /// too, since one may be that secret under a wrong name.
    pub fn arguments(&self) -> &Value {
        self.arguments.value()
    }

    /// How it ended, or `None` if it was cancelled and its function did not run to its end.
    pub fn reply(&self) -> Option<&Reply> {
        self.reply.as_deref()
    }

    /// How long the call took.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }
}
