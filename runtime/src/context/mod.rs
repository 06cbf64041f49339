//! What a tool knows about the call that it is in.

mod connection;
#[cfg(feature = "process")]
mod current;
pub(crate) mod elicitation;
mod extensions;

use std::any::Any;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tokio::sync::watch;

pub(crate) use self::connection::Connection;
#[cfg(feature = "http")]
pub(crate) use self::connection::ConnectionState;
use self::elicitation::Elicitation;
#[cfg(feature = "rmcp3")]
pub(crate) use self::elicitation::can_elicit;
pub use self::elicitation::{Answer, Unanswered};
pub(crate) use self::extensions::Extensions;
use crate::Caller;
use crate::arguments::{Arguments, Signature};
use crate::flag::Flag;
use crate::redact::{Redaction, Redactor};
use crate::reply::TASKS_EXTENSION;

/// The key of `_meta` under which a client of 2026-07-28 says what it can do.
pub(crate) const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";
const PROGRESS_CHARS: usize = 500;

/// A value that a hook hands to a tool.
pub(crate) type InsertedValue = Arc<dyn Any + Send + Sync>;

/// What a tool knows of the call that it is answering. Take it as `#[context] cx: &ToolContext`. It
/// is cheap to clone.
///
/// Through it, a tool learns who the [`caller`](Self::caller) is, reports
/// [`progress`](Self::progress), notices that it was [`cancelled`](Self::cancelled), and can
/// [`ask`](Self::ask) the user.
///
/// The manual has more under [Callers](crate::manual::guards#callers) and
/// [Asking the user](crate::manual::writes#asking-the-user).
///
/// ```
/// use serde_json::json;
/// use toolfix::prelude::*;
///
/// /// Say who you are signed in as.
/// #[mcp_tool(read_only)]
/// fn whoami(#[context] cx: &ToolContext) -> String {
///     cx.caller().id().unwrap_or("a guest").to_owned()
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), toolfix::BuildError> {
/// let toolset = Toolset::builder().tools(tools![whoami]).build()?;
/// let reply = toolset.call_as(&Caller::new("ada"), "whoami", json!({})).await;
/// assert_eq!(reply.for_model().as_deref(), Some("ada"));
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct ToolContext {
    call: Arc<Inner>,
    /// The latest first. Each clone has its own list, since [`extension`](Self::extension) lends a
    /// value out for as long as the clone lives.
    inserted: Vec<InsertedValue>,
}

struct Inner {
    caller: Caller,
    attachments: Attachments,
    cancelled: Flag,
    /// The function has learnt of the cancellation, so it may have stopped short.
    saw_cancellation: AtomicBool,
    /// The function is to be dropped now.
    stopped: Flag,
    /// What must be kept out of progress and questions.
    secrets: OnceLock<Secrets>,
}

struct Secrets {
    of_tool: Arc<dyn AsRef<Signature> + Send + Sync>,
    arguments: Arc<Arguments>,
}

/// What a transport adds to a call.
#[derive(Default)]
pub(crate) struct Attachments {
    pub(crate) meta: Map<String, Value>,
    pub(crate) extensions: Extensions,
    /// Set once anyone wants the progress.
    pub(crate) progress: OnceLock<watch::Sender<Option<Progress>>>,
    pub(crate) elicitation: Elicitation,
    pub(crate) request: RequestFacts,
    pub(crate) connection: Connection,
    /// The server's `state_key`, if it was given one.
    #[cfg_attr(not(feature = "redis"), allow(dead_code))]
    pub(crate) shared_key: Option<[u8; 32]>,
}

/// What the log says of the JSON-RPC request. A call with no transport has none of it.
#[derive(Default)]
pub(crate) struct RequestFacts {
    pub(crate) id: Option<String>,
    pub(crate) protocol_version: Option<String>,
}

/// Redis stores it, so its fields are frozen.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Progress {
    pub(crate) done: u64,
    pub(crate) total: Option<u64>,
    pub(crate) message: String,
}

/// `3 of 10: copying rows`
impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.total {
            Some(total) => write!(f, "{} of {total}", self.done)?,
            None => write!(f, "{} done", self.done)?,
        }
        if !self.message.is_empty() {
            write!(f, ": {}", self.message)?;
        }
        Ok(())
    }
}

impl ToolContext {
    /// A context with no client behind it, for a test that calls a tool's function directly.
    pub fn new(caller: Caller) -> Self {
        Self::with_attachments(caller, Attachments::default())
    }

    pub(crate) fn with_attachments(caller: Caller, attachments: Attachments) -> Self {
        let call = Arc::new(Inner {
            caller,
            attachments,
            cancelled: Flag::default(),
            saw_cancellation: AtomicBool::new(false),
            stopped: Flag::default(),
            secrets: OnceLock::new(),
        });
        Self {
            call,
            inserted: Vec::new(),
        }
    }

    /// Adds values for [`extension`](Self::extension). Clones that were made before do not get
    /// them.
    pub(crate) fn insert(&mut self, values: Vec<InsertedValue>) {
        for value in values {
            self.inserted.insert(0, value);
        }
    }

    pub(crate) fn drop_inserted(&mut self) {
        self.inserted.clear();
    }

    /// Who is calling.
    pub fn caller(&self) -> &Caller {
        &self.call.caller
    }

    /// The request's `_meta`, as the client sent it.
    pub fn meta(&self) -> &Map<String, Value> {
        &self.call.attachments.meta
    }

    /// A header of the HTTP request, if the call came by HTTP.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.call.attachments.extensions.header(name)
    }

    /// The value of this type that was attached to the call by a
    /// [`before`](crate::ToolsetBuilder::before) hook, by the server that mounts the toolset, or by
    /// HTTP middleware. They are searched in that order.
    pub fn extension<T: Send + Sync + 'static>(&self) -> Option<&T> {
        let inserted = self.inserted.iter().find_map(|value| value.downcast_ref());
        inserted.or_else(|| self.call.attachments.extensions.get())
    }

    /// Tells the client how far the work is, if it asked to be told. An empty message is left out,
    /// and any other is [redacted](crate::manual::failures#redaction) as a failure is.
    ///
    /// This never waits. A report that is not ahead of the last is dropped, and of several that
    /// come faster than the client reads, only the latest is sent.
    pub fn progress(&self, done: u64, total: impl Into<Option<u64>>, message: impl fmt::Display) {
        let Some(reports) = self.call.attachments.progress.get() else {
            return;
        };
        let (message, redactor) = (message.to_string(), self.redactor());
        let message = redactor.inline(&message, Redaction::SecretsAndLeaks, PROGRESS_CHARS);
        reports.send_if_modified(|latest| {
            let is_ahead = latest.as_ref().is_none_or(|latest| done > latest.done);
            if is_ahead {
                *latest = Some(Progress {
                    done,
                    total: total.into(),
                    message,
                });
            }
            is_ahead
        });
    }

    /// Resolves when the call is cancelled or times out.
    ///
    /// A function that may write goes on after a cancellation, and can use this to stop at a safe
    /// place. Once it has learnt of one, its result is not given to an equal call, which runs anew.
    ///
    /// A Tokio task that the tool has spawned goes on in either case, and can await this too.
    pub async fn cancelled(&self) {
        self.call.cancelled.wait().await;
        self.call.saw_cancellation.store(true, SeqCst);
    }

    /// Whether [`cancelled`](Self::cancelled) would resolve now. A function that is not `async`
    /// cannot be stopped, so a long one should check this from time to time.
    pub fn is_cancelled(&self) -> bool {
        let is_cancelled = self.call.cancelled.is_set();
        self.call.saw_cancellation.fetch_or(is_cancelled, SeqCst);
        is_cancelled
    }

    /// The library's own view of it, which does not count as the function's.
    pub(crate) fn cancellation(&self) -> &Flag {
        &self.call.cancelled
    }

    pub(crate) fn saw_cancellation(&self) -> bool {
        self.call.saw_cancellation.load(SeqCst)
    }

    /// Setting it has the function dropped.
    pub(crate) fn stopped(&self) -> &Flag {
        &self.call.stopped
    }

    /// The context holds the arguments from now on, so this is only for a call that needs it.
    pub(crate) fn redact_with(
        &self,
        of_tool: Arc<dyn AsRef<Signature> + Send + Sync>,
        arguments: Arc<Arguments>,
    ) {
        self.call
            .secrets
            .get_or_init(|| Secrets { of_tool, arguments });
    }

    fn redactor(&self) -> Redactor<'_> {
        match self.call.secrets.get() {
            Some(Secrets { of_tool, arguments }) => (**of_tool).as_ref().redactor(arguments),
            None => Redactor::empty(),
        }
    }

    fn without_secrets(&self, text: String) -> String {
        self.redactor().without_secrets(&text).into_owned()
    }

    pub(crate) fn is_progress_watched(&self) -> bool {
        self.call.attachments.progress.get().is_some()
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.call.attachments.connection
    }

    /// The id of an older client's session. The header means nothing under 2026-07-28.
    pub(crate) fn session(&self) -> Option<&str> {
        if self.elicitation().is_in_rounds() {
            return None;
        }
        self.header("mcp-session-id")
    }

    #[cfg(feature = "redis")]
    pub(crate) fn shared_key(&self) -> Option<&[u8; 32]> {
        self.call.attachments.shared_key.as_ref()
    }

    /// Every value of an `Mcp-Param-*` header, or `None` if the client is not bound to send them:
    /// only HTTP clients of 2026-07-28 are.
    pub(crate) fn mirrored_headers(&self, name: &str) -> Option<Vec<&[u8]>> {
        if !self.elicitation().is_in_rounds() {
            return None;
        }
        self.call.attachments.extensions.all_headers(name)
    }

    pub(crate) fn watch_progress(&self) -> watch::Receiver<Option<Progress>> {
        let reports = &self.call.attachments.progress;
        reports.get_or_init(watch::Sender::default).subscribe()
    }

    /// Whether the client may be answered with a task. The tasks of 2025-11-25 are another design,
    /// and do not count.
    pub(crate) fn accepts_tasks(&self) -> bool {
        let capabilities = self.meta().get(CAPABILITIES);
        self.elicitation().is_in_rounds()
            && capabilities.is_some_and(|it| it["extensions"][TASKS_EXTENSION].is_object())
    }

    pub(crate) fn request(&self) -> &RequestFacts {
        &self.call.attachments.request
    }

    pub(crate) fn elicitation(&self) -> &Elicitation {
        &self.call.attachments.elicitation
    }
}

impl fmt::Debug for ToolContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolContext")
            .field("caller", self.caller())
            .finish_non_exhaustive()
    }
}
