//! The stages `before` and `run`: call the hooks and the function under the tool's timeout, and
//! make the function's value a result.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

use tokio::time::Instant;

use super::threads::{Job, Threads};
use super::{Ending, OpenCall};
use crate::arguments::{Values, first_problem};
use crate::context::elicitation::{CallIdentity, Interruption};
use crate::failure::spec::FailureSpec;
use crate::failure::{Raised, builtin};
use crate::output::{Body, Finisher, Outcome, Unfit, has_unsafe_integer};
use crate::text::words;
use crate::tool::invoke::{Blocking, Function, Invocation, Running};
use crate::toolset::hooks::Purpose;
use crate::toolset::{BuiltTool, telemetry};
use crate::{Call, Output, panic};

impl OpenCall {
    /// Runs the `before` hooks, and gives the function the values that they insert.
    pub(super) async fn before(&mut self, purpose: Purpose) -> Result<(), Ending> {
        if self.toolset.0.hooks.before.is_empty() {
            return Ok(());
        }
        // Boxed, so that a call with no hooks does not carry this future.
        Box::pin(self.run_hooks(purpose)).await
    }

    async fn run_hooks(&mut self, purpose: Purpose) -> Result<(), Ending> {
        for hook in &self.toolset.0.hooks.before {
            let call = Call::new(&self.tool, &self.invocation, purpose);
            let started = Instant::now();
            let verdict = self
                .supervise(hook(call.clone()), &builtin::TIMED_OUT_IN_A_HOOK)
                .await?;
            if let Err(mut raised) = verdict {
                raised.failure = raised.failure.before_the_function();
                return Err(Ending::failure(raised));
            }
            self.invocation.context.insert(call.take_inserted());
            if let Some(time_left) = &mut self.time_left {
                *time_left = time_left.saturating_sub(started.elapsed());
            }
        }
        Ok(())
    }

    pub(super) async fn run(&self, values: Values) -> Ending {
        let running = match &self.tool.function {
            Function::Asynchronous(start) => start(&self.invocation, values),
            Function::Blocking(run) => on_a_thread(
                &self.serving.threads,
                Arc::clone(run),
                &self.invocation,
                values,
            ),
        };
        match self.supervise(running, self.tool.timed_out()).await {
            Ok(Ok(output)) => self.to_result(output),
            Ok(Err(raised)) => Ending::failure(raised),
            Err(ending) => ending,
        }
    }

    /// Runs the user's code until it returns, times out, or stops to ask the user.
    async fn supervise<T>(
        &self,
        mut running: Running<'_, T>,
        timed_out: &'static FailureSpec,
    ) -> Result<T, Ending> {
        let context = &self.invocation.context;
        let until_stopped = poll_fn(|cx| match running.as_mut().poll(cx) {
            Poll::Ready(outcome) => Poll::Ready(Ok(outcome)),
            Poll::Pending => context.elicitation().poll_interruption(cx).map(Err),
        });
        let stopped = match self.time_left {
            None => until_stopped.await,
            Some(time_left) => match tokio::time::timeout(time_left, until_stopped).await {
                Ok(stopped) => stopped,
                Err(_) => {
                    drop(running);
                    context.cancel();
                    let limit = words::duration(self.tool.timeout.unwrap_or_default());
                    return Err(Ending::failure(timed_out.fill_with(limit)));
                }
            },
        };
        stopped.map_err(|interruption| match interruption {
            Interruption::Fault(cause) => Ending::failure(Raised::fault("bad_question", cause)),
            Interruption::Questions => {
                context.cancel();
                let call = identity(&self.tool, &self.invocation);
                Ending::Question(Box::new(context.elicitation().suspend(call)))
            }
        })
    }

    pub(super) fn finisher(&self) -> Finisher<'_> {
        Finisher {
            schema: self.tool.output.as_ref(),
            raw: self.tool.raw_output,
            most_bytes: self.toolset.limits().result_bytes,
        }
    }

    fn to_result(&self, output: Output<Body>) -> Ending {
        let finisher = self.finisher();
        match finisher.finish(output) {
            Ok((success, first_block)) => {
                if success.structured().is_some_and(has_unsafe_integer)
                    && !self.usage.warned_of_unsafe_integer.swap(true, Relaxed)
                {
                    let warning = "the result holds an integer past 2^53, which JavaScript \
                                       clients round: send it as a string";
                    telemetry::warning(self.tool.info.name(), warning);
                }
                Ending::Success(success, first_block)
            }
            Err(Unfit::TooLarge) => {
                let limit = words::size(finisher.most_bytes);
                Ending::failure(self.tool.output_too_large().fill_with(limit))
            }
            Err(Unfit::BreaksSchema(checker, value)) => {
                let (name, redactor) = ("structuredContent", self.redactor());
                let problem = first_problem(checker, checker.root, name, &value, &redactor);
                let cause = format!("the result breaks its own schema: {problem}");
                Ending::failure(Raised::fault("bad_output", cause))
            }
        }
    }
}

pub(super) fn identity<'a>(tool: &'a BuiltTool, invocation: &'a Invocation) -> CallIdentity<'a> {
    CallIdentity {
        caller: invocation.context.caller(),
        tool: tool.info.name(),
        arguments: &invocation.arguments,
    }
}

/// Runs a plain function where it cannot hold up other calls.
fn on_a_thread<'a>(
    threads: &'a Threads,
    function: Arc<Blocking>,
    invocation: &Invocation,
    values: Values,
) -> Running<'a, Outcome> {
    let invocation = invocation.clone();
    let call = move || {
        // A call may be cancelled while it waits for a thread.
        if invocation.context.is_cancelled() {
            return None;
        }
        Some(panic::catch(|| function(&invocation, values)))
    };
    Box::pin(async {
        match threads.run(Job::Function, call).await.flatten() {
            Some(Ok(outcome)) => outcome,
            Some(Err(panic)) => Err(panic.into()),
            None => Err(shutting_down()),
        }
    })
}

pub(super) fn shutting_down() -> Raised {
    Raised::fault("shutdown", "the runtime is shutting down".to_owned())
}
