//! The one path that every call takes, whether it came by `Toolset::call`, stdio, HTTP or a mount.
//!
//! | Stage | Decides |
//! |---|---|
//! | find | Whether there is such a tool for this caller |
//! | limit | Whether the caller is within its rate limits |
//! | admit | Whether the request and its arguments are sound |
//! | join | Whether it only wants the result of earlier work |
//! | before | Whether the `before` hooks let it go on |
//! | run | What the function gives |
//! | finish | What the caller is told, and what is counted, logged and given to the `after` hooks |
//!
//! A stage that ends the call gives an [`Ending`], and every ending goes through `finish`. A panic
//! in any stage is a server fault. [`outlive`] has what a write or a task needs besides.

// With serde_json's `preserve_order`, which any crate in a build may turn on, a `Success` is large.
#![allow(
    clippy::result_large_err,
    reason = "boxing it would cost each good call an allocation"
)]

mod admit;
mod after;
mod finish;
mod headers;
mod outlive;
mod run;
mod threads;
mod unknown;

use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::time::Instant;
use tracing::Instrument;

pub use self::admit::{Sent, Unparsed};
use self::after::Observer;
use self::finish::CancelOnDrop;
#[cfg(any(feature = "stdio", feature = "http"))]
pub(crate) use self::headers::check_headers_of_another;
#[cfg(feature = "stdio")]
pub(crate) use self::threads::Pool;
pub(crate) use self::threads::Threads;
use super::hooks::Purpose;
use super::telemetry::Trace;
use super::{BuiltTool, Registered, Serving, ToolUsage, Toolset, telemetry};
use crate::arguments::{Arguments, Rejection, Values};
use crate::failure::Raised;
use crate::output::FirstBlock;
use crate::panic::{self, Panic};
use crate::rate_limit::RateLimit;
use crate::redact::Redactor;
use crate::reply::Outgoing;
use crate::tool::invoke::Invocation;
use crate::work::Began;
use crate::{InputRequired, ProtocolError, Reply, Success, ToolContext};

/// A `tools/call`, as a transport hands it over.
pub(crate) struct Incoming<'a> {
    pub(crate) name: &'a str,
    pub(crate) arguments: Sent,
    pub(crate) context: ToolContext,
    pub(crate) serving: Arc<Serving>,
}

/// A call that has not been finished. It owns all that it needs, so it may outlive the request.
#[derive(Clone)]
struct OpenCall {
    toolset: Toolset,
    tool: Arc<BuiltTool>,
    usage: Arc<ToolUsage>,
    invocation: Invocation,
    /// Takes the place of the invocation's arguments, which are empty, once the call has passed `limit`.
    unparsed: Option<Unparsed>,
    serving: Arc<Serving>,
    trace: Trace,
    /// What is left of the tool's timeout.
    time_left: Option<Duration>,
    /// Only a call that may be handed off reads the clock for this.
    arrived: Option<Instant>,
    /// The same by the system's clock, for a write in a session.
    arrived_at: Option<SystemTime>,
    /// Present once a write or a task is about to run.
    began: Option<Began>,
    /// Present if there are `after` hooks.
    observer: Option<Box<Observer>>,
    /// The name that was called, if the caller has no such tool.
    unknown_name: Option<String>,
}

/// How a call ended.
enum Ending {
    Success(Success, FirstBlock),
    /// The function stopped to ask the user.
    Question(Box<InputRequired>),
    /// The class of the failure decides its channel.
    Failure(Box<Rejection>),
    /// The function was dropped, or never began, and nobody waits for an answer.
    Dropped,
    /// The result of work, which was counted, logged and reported when that ended.
    Collected(Box<Outgoing>),
    /// The failure `work_lost`, as the work's own tool has written it.
    Lost(Box<Reply>),
    /// Its turn did not come in time, and the function never began.
    Overloaded,
    UnknownTool(Box<ProtocolError>),
    /// The request breaks the protocol. The code is for the log and the statistics.
    Malformed {
        code: &'static str,
        error: Box<ProtocolError>,
    },
}

impl Ending {
    fn failure(raised: impl Into<Raised>) -> Self {
        Self::Failure(Rejection::of(raised))
    }

    fn malformed(code: &'static str, error: ProtocolError) -> Self {
        let error = Box::new(error);
        Self::Malformed { code, error }
    }
}

/// What some stages gave, or how they ended the call.
fn settle<T>(caught: Result<Result<T, Ending>, Panic>) -> Result<T, Ending> {
    caught.unwrap_or_else(|panic| Err(Ending::failure(panic)))
}

impl Toolset {
    /// Answers a call. It never panics, and dropping the future cancels the call.
    pub(crate) fn dispatch(
        &self,
        incoming: Incoming<'_>,
    ) -> impl Future<Output = Outgoing> + Send + use<> {
        // The stage `find`. A tool that the caller may not use is as absent as one that does not
        // exist.
        let call = match self.0.by_name.get(incoming.name) {
            Some(found) if self.may_call(&found.tool.info, incoming.context.caller()) => {
                let trace = Trace::start(found.tool.info.name(), &incoming.context);
                OpenCall::new(self, found.clone(), incoming, trace)
            }
            _ => OpenCall::unknown(self, incoming),
        };
        answer(CancelOnDrop::new(call))
    }

    /// Counts one request against the toolset's rate limit.
    pub(crate) async fn spend(&self, caller: &crate::Caller) -> Result<(), Raised> {
        let limit = RateLimit {
            name: RateLimit::WHOLE_TOOLSET,
            quota: &self.0.quota,
            in_memory: &self.0.usage.rate,
        };
        self.0.storage.spend(limit, caller).await
    }

    /// One of the library's failures, for a tool that another handler serves.
    #[cfg(any(feature = "stdio", feature = "http"))]
    pub(crate) fn refusal_for_another(&self, name: &str, refusal: &Raised) -> Reply {
        let tool = BuiltTool::standing_for(crate::reply::shown_name(name));
        let site = super::Site::in_general(self, &tool);
        site.reply_to(&Redactor::empty(), refusal, None).reply
    }

    /// Counts, logs and reports a call that was turned away for its scopes before it reached the
    /// dispatch.
    #[cfg(feature = "http")]
    pub(crate) async fn note_refused_call(
        &self,
        name: &str,
        mut caller: crate::Caller,
        serving: &Arc<Serving>,
    ) {
        // Or the near miss would be the very tool.
        caller.may_step_up = false;
        let incoming = Incoming {
            name,
            arguments: serde_json::Value::Null.into(),
            context: self.context(caller, crate::context::Attachments::default()),
            serving: Arc::clone(serving),
        };
        answer(CancelOnDrop::new(OpenCall::unknown(self, incoming))).await;
    }
}

/// Takes the call through every stage after `find`.
async fn answer(mut call: CancelOnDrop) -> Outgoing {
    let answering = async {
        let span = call.trace.span.clone();
        let prepared = settle(panic::catch_async(pin!(call.prepare().instrument(span))).await);
        let ending = match (prepared, call.tool.task) {
            (Err(ending), _) => ending,
            (Ok(values), Some(settings)) => {
                return Box::pin(outlive::task(call, values, settings)).await;
            }
            (Ok(values), None) if call.tool.may_write() => {
                return outlive::write(call, values).await;
            }
            (Ok(values), None) => call.run_caught(values).await,
        };
        call.disarm().finish(ending).await
    };
    match panic::catch_async(pin!(answering)).await {
        Ok(outgoing) => outgoing,
        // The stages catch the panics of a call. What is left is a log subscriber's.
        Err(panic) => Reply::ProtocolError(telemetry::panic_outside_a_tool(&panic)).into(),
    }
}

impl OpenCall {
    fn new(toolset: &Toolset, found: Registered, incoming: Incoming<'_>, trace: Trace) -> Self {
        let Registered { tool, usage } = found;
        let (arguments, unparsed) = match incoming.arguments {
            Sent::Parsed(arguments) => (arguments, None),
            Sent::Unparsed(unparsed) => (Arguments::none(), Some(unparsed)),
        };
        let may_lose_its_stream = tool.may_write() && incoming.context.connection().can_break();
        Self {
            toolset: toolset.clone(),
            invocation: Invocation {
                binding: Arc::clone(&tool.binding),
                arguments: Arc::new(arguments),
                context: incoming.context,
                result_bytes: toolset.limits().result_bytes,
            },
            unparsed,
            observer: Observer::start(toolset, &incoming.serving),
            serving: incoming.serving,
            trace,
            time_left: tool.timeout,
            arrived: (tool.task.is_some() || tool.tickets.is_some()).then(Instant::now),
            arrived_at: may_lose_its_stream.then(SystemTime::now),
            began: None,
            tool,
            usage,
            unknown_name: None,
        }
    }

    /// From `limit` to `before`. The error is the ending of a call whose function does not begin.
    async fn prepare(&mut self) -> Result<Values, Ending> {
        if let Some(name) = self.unknown_name.clone() {
            // Boxed, so that a good call does not carry this future.
            return Err(Box::pin(self.refuse_unknown(&name)).await);
        }
        let overall = self.limit_overall().await;
        if self.observer.is_some() && overall.is_ok() {
            Box::pin(self.wait_for_earlier_hooks()).await?;
        }
        let values = if self.may_join() {
            Box::pin(self.admit_or_join(overall)).await?
        } else {
            overall?;
            self.limit_own().await?;
            self.admit().await?
        };
        if self.tool.may_write() {
            self.check_room_for_a_write()?;
        }
        if self.may_join_late() {
            Box::pin(self.before_or_join()).await?;
        } else {
            self.before(Purpose::Run).await?;
        }
        Ok(values)
    }

    /// A call that joins, or brings an answer, spends none of the tool's own limit. Only its
    /// repaired arguments tell whether it does, so here that limit comes after them.
    async fn admit_or_join(&mut self, overall: Result<(), Ending>) -> Result<Values, Ending> {
        // No limit refuses the answer to a function that waits. The model would be told to call
        // again, which starts that function a second time.
        let mut over_the_limit = overall.err();
        let has_state = self.invocation.context.elicitation().has_state();
        if let Some(refusal) = over_the_limit.take_if(|_| !has_state) {
            return Err(refusal);
        }
        let task = self.tool.task;
        if task.is_some_and(|task| task.is_task_only) && !self.invocation.context.accepts_tasks() {
            return Err(Ending::malformed(
                "needs_tasks",
                ProtocolError::needs_tasks(),
            ));
        }
        let admitted = self.admit().await;
        if let Some(refusal) = over_the_limit
            && !self.invocation.context.elicitation().answers_work()
        {
            return Err(refusal);
        }
        if admitted.is_err() && task.is_none() {
            self.limit_own().await?;
        }
        let values = admitted?;
        self.join().await?;
        if !self.spend_state().await? {
            self.limit_own().await?;
        }
        Ok(values)
    }

    async fn limit_overall(&self) -> Result<(), Ending> {
        let overall = self.toolset.spend(self.invocation.context.caller()).await;
        overall.map_err(Ending::failure)
    }

    async fn limit_own(&self) -> Result<(), Ending> {
        let Some(quota) = &self.tool.quota else {
            return Ok(());
        };
        let limit = RateLimit {
            name: self.tool.info.name(),
            quota,
            in_memory: &self.usage.rate,
        };
        let caller = self.invocation.context.caller();
        let own = self.toolset.0.storage.spend(limit, caller).await;
        own.map_err(Ending::failure)
    }

    /// Puts a deadline on a wait for part of a budget.
    async fn in_time<T>(&self, wait: impl Future<Output = T>) -> Result<T, Ending> {
        let patience = self.toolset.limits().serving.queue_timeout;
        let waited = tokio::time::timeout(patience, wait).await;
        waited.map_err(|_| Ending::Overloaded)
    }

    /// Knows this call's secrets.
    fn redactor(&self) -> Redactor<'_> {
        self.tool.signature().redactor(&self.invocation.arguments)
    }
}
