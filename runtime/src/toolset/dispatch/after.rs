//! Handing a call that has ended to the `after` hooks.
//!
//! A hook may be stuck, as on a full disk, and it holds the call's arguments and reply. So:
//!
//! - For [`AWAITED`], it is never cut off, and the answer waits for it. While such hooks hold a
//!   caller's share of their memory, that caller's next calls wait too.
//! - After that it is *late*. It runs on alone for [`LATE`], if there is memory for late hooks.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout};
use tracing::Instrument;

use super::{Ending, OpenCall};
use crate::arguments::Arguments;
use crate::failure::Raised;
use crate::json::{Fields, Json};
use crate::redact::{Redactor, SECRET};
use crate::reply::shown_name;
use crate::toolset::serving::Busy;
use crate::toolset::{Serving, telemetry};
use crate::work::{argument_bytes, reply_bytes};
use crate::{Finished, Reply, Toolset, panic};

const AWAITED: Duration = Duration::from_secs(5);
const LATE: Duration = Duration::from_secs(5 * 60);

/// What a call carries for the `after` hooks, from its start.
#[derive(Clone)]
pub(super) struct Observer {
    started: Instant,
    /// Taken at the start, so that a shutdown also waits for the hooks of the calls that it
    /// cancels.
    busy: Busy,
    /// Whether the call has got past [`OpenCall::wait_for_earlier_hooks`].
    was_let_in: bool,
}

impl Observer {
    /// `None` if there are no hooks.
    #[inline]
    pub(super) fn start(toolset: &Toolset, serving: &Serving) -> Option<Box<Self>> {
        if toolset.0.hooks.after.is_empty() {
            return None;
        }
        Some(Box::new(Self {
            started: Instant::now(),
            busy: serving.busy(),
            was_let_in: false,
        }))
    }
}

pub(super) fn no_arguments() -> Arc<Arguments> {
    Arc::new(Value::Object(Map::new()).into())
}

/// Waits until the hooks have ended, or are late. It has a timer of its own, since a hook may block
/// its thread.
pub(super) async fn wait_for(hooks: JoinHandle<()>) {
    // Their panics are caught, so they fail only if the runtime is shutting down.
    let _ = timeout(AWAITED, hooks).await;
}

async fn run_hooks(toolset: &Toolset, finished: &Finished) {
    for hook in &toolset.0.hooks.after {
        let running = pin!(async { hook(finished.clone()).await });
        if let Err(panic) = panic::catch_async(running).await {
            telemetry::fault(finished.tool(), &panic.into(), &Redactor::empty());
        }
    }
}

async fn run_hooks_within_limits(toolset: &Toolset, finished: &Finished) {
    let mut hooks = pin!(run_hooks(toolset, finished));
    // Hooks that never wait cannot pile up, and need not be measured.
    if poll_fn(|cx| Poll::Ready(hooks.as_mut().poll(cx).is_ready())).await {
        return;
    }
    let (usage, tool, caller) = (&toolset.0.usage, finished.tool(), finished.caller());
    let bytes = argument_bytes(finished.arguments.json(), &Map::new())
        + finished.reply().map_or(0, reply_bytes);
    let awaited = usage.hooks.take_anyway(caller, bytes);
    if timeout(AWAITED, &mut hooks).await.is_ok() {
        return;
    }
    drop(awaited);
    let Some(_late) = usage.late_hooks.try_take(caller, bytes) else {
        return telemetry::hooks_cut_off(tool, "after 5 seconds, since too many are late");
    };
    let warning = "an `after` hook has taken over 5 seconds, and no answer waits for it any more";
    telemetry::warning(tool, warning);
    if timeout(LATE, hooks).await.is_err() {
        telemetry::hooks_cut_off(tool, "after five minutes");
    }
}

impl OpenCall {
    /// Keeps a caller from starting hooks faster than they end.
    pub(super) async fn wait_for_earlier_hooks(&mut self) -> Result<(), Ending> {
        let (budget, caller) = (
            &self.toolset.0.usage.hooks,
            self.invocation.context.caller(),
        );
        if !budget.has_room(caller) {
            self.in_time(budget.take(caller, 1)).await?;
        }
        if let Some(observer) = &mut self.observer {
            observer.was_let_in = true;
        }
        Ok(())
    }

    /// Starts the hooks, if there are any. They run on whether or not anyone waits for them.
    /// A call that was cancelled has no reply.
    pub(super) fn report(&mut self, reply: Option<&Reply>) -> Option<JoinHandle<()>> {
        let observer = self.observer.take()?;
        let _entered = self.trace.span.enter();
        let tool = match &self.unknown_name {
            Some(name) => shown_name(name).into(),
            None => self.tool.info.name().into(),
        };
        let caller = self.invocation.context.caller();
        // Nothing holds back the calls that are turned away, so their arguments could pile up.
        let arguments = if observer.was_let_in || self.toolset.0.usage.hooks.has_room(caller) {
            self.without_secrets()
        } else {
            no_arguments()
        };
        let finished = Finished {
            tool,
            caller: caller.clone(),
            arguments,
            reply: reply.cloned().map(Arc::new),
            elapsed: observer.started.elapsed(),
        };
        let Ok(runtime) = Handle::try_current() else {
            let cause =
                "the `after` hooks did not run, since the call ended outside a Tokio runtime";
            let fault = Raised::fault("no_runtime", cause.to_owned());
            telemetry::fault(finished.tool(), &fault, &Redactor::empty());
            return None;
        };
        let toolset = self.toolset.clone();
        let hooks = async move {
            run_hooks_within_limits(&toolset, &finished).await;
            drop(observer.busy);
        };
        Some(runtime.spawn(hooks.in_current_span()))
    }

    fn without_secrets(&self) -> Arc<Arguments> {
        let secrets = &self.tool.signature().secrets;
        let Json::Object(sent) = self.invocation.arguments.json() else {
            return no_arguments();
        };
        if secrets.is_empty() {
            return Arc::clone(&self.invocation.arguments);
        }
        let redactor = self.redactor();
        let mut shown = Vec::new();
        for (key, value) in sent {
            let value = if secrets.iter().any(|it| it == key) || !self.tool.has_argument(key) {
                SECRET.into()
            } else {
                redactor.json_without_secrets(value)
            };
            shown.push((key.into(), value));
        }
        Arc::new(Json::Object(Fields::new(shown)).into())
    }
}
