//! Handing a call that has ended to the `after` hooks.

use std::pin::pin;
use std::sync::Arc;

use serde_json::{Map, Value};
use tokio::runtime::Handle;
use tokio::task::JoinHandle;
use tokio::time::Instant;
use tracing::Instrument;

use super::OpenCall;
use crate::arguments::Arguments;
use crate::failure::Raised;
use crate::redact::{Redactor, SECRET};
use crate::reply::shown_name;
use crate::toolset::serving::Busy;
use crate::toolset::{Serving, telemetry};
use crate::{Caller, Finished, Reply, Toolset, panic};

/// What a call carries for the `after` hooks, from its start.
#[derive(Clone)]
pub(super) struct Observer {
    toolset: Toolset,
    started: Instant,
    /// Taken at the start, so that a shutdown also waits for the hooks of the calls that it cancels.
    busy: Busy,
}

impl Observer {
    /// `None` if there are no hooks.
    #[inline]
    pub(super) fn start(toolset: &Toolset, serving: &Serving) -> Option<Box<Self>> {
        if toolset.0.hooks.after.is_empty() {
            return None;
        }
        Some(Box::new(Self {
            toolset: toolset.clone(),
            started: Instant::now(),
            busy: serving.busy(),
        }))
    }

    fn report(
        self,
        tool: &str,
        caller: &Caller,
        arguments: Arc<Arguments>,
        reply: Option<&Reply>,
    ) -> Option<JoinHandle<()>> {
        let log = |tool: &str, fault: Raised| {
            telemetry::fault(tool, &fault, &Redactor::empty());
        };
        let Ok(runtime) = Handle::try_current() else {
            let cause =
                "the `after` hooks did not run, since the call ended outside a Tokio runtime";
            log(tool, Raised::fault("no_runtime", cause.to_owned()));
            return None;
        };
        let finished = Finished {
            tool: tool.into(),
            caller: caller.clone(),
            arguments,
            reply: reply.cloned().map(Arc::new),
            elapsed: self.started.elapsed(),
        };
        let hooks = async move {
            for hook in &self.toolset.0.hooks.after {
                let running = pin!(async { hook(finished.clone()).await });
                if let Err(panic) = panic::catch_async(running).await {
                    log(finished.tool(), panic.into());
                }
            }
            drop(self.busy);
        };
        Some(runtime.spawn(hooks.in_current_span()))
    }
}

pub(super) fn no_arguments() -> Arc<Arguments> {
    Arc::new(Value::Object(Map::new()).into())
}

impl OpenCall {
    /// Starts the hooks, if there are any. They run on whether or not anyone waits for them.
    /// A call that was cancelled has no reply.
    pub(super) fn report(&mut self, reply: Option<&Reply>) -> Option<JoinHandle<()>> {
        let observer = self.observer.take()?;
        let _entered = self.trace.span.enter();
        let caller = self.invocation.context.caller();
        let unknown_name = self.unknown_name.as_deref().map(shown_name);
        let name = unknown_name.as_deref().unwrap_or(self.tool.info.name());
        observer.report(name, caller, self.without_secrets(), reply)
    }

    fn without_secrets(&self) -> Arc<Arguments> {
        let secrets = &self.tool.signature().secrets;
        let Value::Object(sent) = self.invocation.arguments.json() else {
            return no_arguments();
        };
        if secrets.is_empty() {
            return Arc::clone(&self.invocation.arguments);
        }
        let redactor = self.redactor();
        let mut shown = Map::new();
        for (key, value) in sent {
            let value = if secrets.contains(key) || !self.tool.has_argument(key) {
                SECRET.into()
            } else {
                redactor.json_without_secrets(value)
            };
            shown.insert(key.clone(), value);
        }
        Arc::new(Value::Object(shown).into())
    }
}
