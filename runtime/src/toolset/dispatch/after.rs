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
use crate::{Finished, Reply, Toolset, panic};

/// What a call carries for the `after` hooks, from its start.
#[derive(Clone)]
pub(super) struct Observer {
    started: Instant,
    /// Taken at the start, so that a shutdown also waits for the hooks of the calls that it
    /// cancels.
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
            started: Instant::now(),
            busy: serving.busy(),
        }))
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
        let tool = match &self.unknown_name {
            Some(name) => shown_name(name).into(),
            None => self.tool.info.name().into(),
        };
        let finished = Finished {
            tool,
            caller: self.invocation.context.caller().clone(),
            arguments: self.without_secrets(),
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
            for hook in &toolset.0.hooks.after {
                let running = pin!(async { hook(finished.clone()).await });
                if let Err(panic) = panic::catch_async(running).await {
                    telemetry::fault(finished.tool(), &panic.into(), &Redactor::empty());
                }
            }
            drop(observer.busy);
        };
        Some(runtime.spawn(hooks.in_current_span()))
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
