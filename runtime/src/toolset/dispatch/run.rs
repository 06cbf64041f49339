//! The stages `before` and `run`: call the hooks and the function under the tool's timeout, and
//! make the function's value a result.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::task::Poll;
use std::time::Duration;

use tokio::task::unconstrained;
use tokio::time::{Instant, sleep, timeout};
use tracing::Instrument;

use super::threads::Job;
use super::{Ending, OpenCall};
use crate::arguments::{Values, first_problem};
use crate::context::elicitation::{CallIdentity, Interruption};
use crate::failure::spec::FailureSpec;
use crate::failure::{Raised, builtin};
use crate::json::Json;
use crate::output::{Body, Finisher, Outcome, PagedCall, Unfit, has_unsafe_integer};
use crate::text::words;
use crate::tool::invoke::{Binding, Blocking, Function, Invocation, Running};
use crate::toolset::hooks::Purpose;
use crate::toolset::{BuiltTool, telemetry};
use crate::{Call, Output, panic};

/// Why the user's code is polled no more.
enum Stop {
    TimedOut,
    Interrupted(Interruption),
    /// The server's time to stop is over.
    CutOff,
    /// Nobody wants its result.
    Unwanted,
}

/// Whether a plain function begins. Its thread and its call may decide that at the same moment.
#[derive(Clone, Default)]
struct Start(Arc<AtomicBool>);

impl Start {
    /// Only the first to ask gets `true`.
    fn decide(&self) -> bool {
        !self.0.swap(true, SeqCst)
    }
}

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
        self.redact_reports_if_needed();
        // A call that has waited for earlier work in vain meets the hooks again, and their questions.
        self.invocation.context.elicitation().forget_keys();
        for hook in &self.toolset.0.hooks.before {
            let call = Call::new(&self.tool, &self.invocation, purpose);
            let started = Instant::now();
            let verdict = self.supervise(&mut hook(call.clone())).await;
            let refusal = match verdict {
                Ok(Ok(())) => None,
                Ok(Err(raised)) => Some(raised),
                Err(Stop::CutOff) => Some(builtin::CUT_OFF.fill(&[]).into()),
                Err(stop) => return Err(self.stopped(stop, &builtin::TIMED_OUT_UNSTARTED)),
            };
            if let Some(mut raised) = refusal {
                if !self.invocation.context.elicitation().answers_work() {
                    raised.failure = raised.failure.before_the_function();
                }
                return Err(Ending::failure(raised));
            }
            self.invocation.context.insert(call.take_inserted());
            if let Some(time_left) = &mut self.time_left {
                *time_left = time_left.saturating_sub(started.elapsed());
            }
        }
        Ok(())
    }

    /// As [`run`](Self::run), within the call's span. A panic is a server fault.
    pub(super) async fn run_caught(&self, values: Values) -> Ending {
        let running = pin!(self.run(values).instrument(self.trace.span.clone()));
        panic::catch_async(running)
            .await
            .unwrap_or_else(Ending::failure)
    }

    async fn run(&self, values: Values) -> Ending {
        // A task may be cancelled before its turn comes.
        if self.invocation.context.cancellation().is_set() {
            return Ending::Dropped;
        }
        self.redact_reports_if_needed();
        match &self.tool.function {
            Function::Asynchronous(start) => {
                let supervised = {
                    let mut function = start(&self.invocation, values);
                    let supervised = self.supervise(&mut function);
                    #[cfg(feature = "process")]
                    let supervised = self.invocation.context.current_in(supervised);
                    supervised.await
                };
                match supervised {
                    Ok(outcome) => self.returned(outcome),
                    Err(stop) => self.stopped(stop, self.tool.timed_out()),
                }
            }
            Function::Blocking(function) => Box::pin(self.run_plain(function, values)).await,
        }
    }

    async fn run_plain(&self, function: &Arc<Blocking>, values: Values) -> Ending {
        let start = Start::default();
        let mut thread = self.on_a_thread(Arc::clone(function), values, start.clone());
        let withdrawn = async {
            self.invocation.context.cancellation().wait().await;
            if !start.decide() {
                pending().await
            }
        };
        // A timeout is a deadline already, and the caller of a task is answered meanwhile.
        let may_wait_for_ever = self.time_left.is_none() && self.tool.task.is_none();
        let kept_waiting = async {
            sleep(self.toolset.limits().serving.queue_timeout).await;
            if !start.decide() {
                pending().await
            }
        };
        let supervised = tokio::select! {
            biased;
            () = withdrawn => return Ending::Dropped,
            supervised = self.supervise(&mut thread) => supervised,
            () = kept_waiting, if may_wait_for_ever && self.serving.has_transport() => {
                return Ending::Overloaded;
            }
        };
        let has_begun = !start.decide();
        match supervised {
            Err(Stop::TimedOut) if self.tool.may_write() && has_begun => {
                let ending = self.timed_out(&builtin::TIMED_OUT_BUT_RUNNING);
                self.invocation.context.cancellation().set();
                self.let_run_on(thread).await;
                ending
            }
            Err(Stop::TimedOut) if self.tool.may_write() => {
                self.stopped(Stop::TimedOut, &builtin::TIMED_OUT_UNSTARTED)
            }
            supervised => self.ending_of_thread(supervised),
        }
    }

    /// For a plain function that has begun.
    pub(super) async fn await_thread(&self, mut thread: Running<'_, Option<Outcome>>) -> Ending {
        self.ending_of_thread(self.supervise(&mut thread).await)
    }

    fn ending_of_thread(&self, supervised: Result<Option<Outcome>, Stop>) -> Ending {
        match supervised {
            Ok(Some(outcome)) => self.returned(outcome),
            Ok(None) => Ending::Dropped,
            Err(stop) => self.stopped(stop, self.tool.timed_out()),
        }
    }

    /// Runs a plain function where it cannot hold up other calls. `None` means that it never began.
    fn on_a_thread(
        &self,
        function: Arc<Blocking>,
        values: Values,
        start: Start,
    ) -> Running<'static, Option<Outcome>> {
        let (invocation, serving) = (self.invocation.clone(), Arc::clone(&self.serving));
        let caller = invocation.context.caller().clone();
        let call = move || {
            // A call may be cancelled while it waits for a thread.
            if invocation.context.cancellation().is_set() || !start.decide() {
                return None;
            }
            let call = || function(&invocation, values);
            #[cfg(feature = "process")]
            let call = || invocation.context.current_on_this_thread(call);
            let caught = panic::catch(call);
            Some(caught.unwrap_or_else(|panic| Err(panic.into())))
        };
        Box::pin(async move {
            let turn = serving.threads.turn(Job::Function, &caller).await;
            let ran = serving.threads.run(turn, call).await;
            ran.unwrap_or_else(|| Some(Err(shutting_down())))
        })
    }

    /// Polls the user's code until it returns, or something stops it.
    async fn supervise<T>(&self, running: &mut Running<'_, T>) -> Result<T, Stop> {
        let timer = self.time_left.map(|time_left| (Instant::now(), time_left));
        let mut stop = None;
        poll_fn(|cx| {
            if let Poll::Ready(value) = running.as_mut().poll(cx) {
                return Poll::Ready(Ok(value));
            }
            // Boxed, so that code which never waits does not carry this future. It is unconstrained
            // so that code which uses up Tokio's budget at every poll is stopped all the same.
            let stop = stop.get_or_insert_with(|| Box::pin(unconstrained(self.stop(timer))));
            stop.as_mut().poll(cx).map(Err)
        })
        .await
    }

    async fn stop(&self, timer: Option<(Instant, Duration)>) -> Stop {
        let context = &self.invocation.context;
        let timed_out = async {
            match timer {
                Some((started, time_left)) => {
                    self.time_out(time_left.saturating_sub(started.elapsed()))
                        .await;
                }
                None => pending().await,
            }
        };
        tokio::select! {
            biased;
            why = poll_fn(|cx| context.elicitation().poll_interruption(cx)) => Stop::Interrupted(why),
            () = timed_out => Stop::TimedOut,
            () = context.stopped().wait() => Stop::Unwanted,
            () = self.serving.aborted.wait() => Stop::CutOff,
        }
    }

    /// The time between two rounds is the user's, and does not count.
    async fn time_out(&self, mut time_left: Duration) {
        let elicitation = self.invocation.context.elicitation();
        if !elicitation.waits_between_rounds() {
            return sleep(time_left).await;
        }
        loop {
            let resumed = Instant::now();
            if timeout(time_left, elicitation.mailbox().asked())
                .await
                .is_err()
            {
                return;
            }
            time_left = time_left.saturating_sub(resumed.elapsed());
            elicitation.mailbox().all_answered().await;
        }
    }

    fn returned(&self, outcome: Outcome) -> Ending {
        match outcome {
            Ok(output) => self.to_result(self.paged(output)),
            Err(raised) => Ending::failure(raised),
        }
    }

    fn paged(&self, output: Output<Body>) -> Output<Body> {
        let Some(paging) = &self.tool.paging else {
            return output;
        };
        let call = PagedCall {
            tool: self.tool.info.name(),
            is_repeatable: self.tool.is_repeatable(),
            arguments: self.invocation.arguments.json(),
            secret_arguments: &self.tool.signature().secrets,
            redactor: &self.redactor(),
            result_bytes: self.toolset.limits().result_bytes,
        };
        paging.finish(output, &call)
    }

    fn stopped(&self, stop: Stop, timed_out: &'static FailureSpec) -> Ending {
        let context = &self.invocation.context;
        let ending = match stop {
            Stop::Unwanted => return Ending::Dropped,
            Stop::TimedOut => self.timed_out(timed_out),
            Stop::CutOff => {
                if !self.tool.is_cancel_safe {
                    telemetry::cut_off(self.tool.info.name(), "when the server stopped");
                }
                Ending::failure(builtin::CUT_OFF.fill(&[]))
            }
            Stop::Interrupted(Interruption::Fault(cause)) => {
                Ending::failure(Raised::fault("bad_question", cause))
            }
            Stop::Interrupted(Interruption::Questions) => {
                let call = identity(&self.tool, &self.invocation);
                Ending::Question(Box::new(context.elicitation().suspend(call)))
            }
        };
        // For whatever the function has spawned.
        context.cancellation().set();
        ending
    }

    pub(super) fn timed_out(&self, spec: &'static FailureSpec) -> Ending {
        let limit = words::duration(self.tool.timeout.unwrap_or_default());
        Ending::failure(spec.fill_with(limit))
    }

    fn redact_reports_if_needed(&self) {
        let has_secrets = !self.tool.signature().secrets.is_empty();
        if has_secrets || self.invocation.context.is_progress_watched() {
            self.redact_reports();
        }
    }

    /// Keeps this call's secrets out of its progress and its questions.
    pub(super) fn redact_reports(&self) {
        let Invocation {
            binding,
            arguments,
            context,
            ..
        } = &self.invocation;
        context.redact_with(Arc::<Binding>::clone(binding), Arc::clone(arguments));
    }

    pub(super) fn finisher(&self) -> Finisher<'_> {
        Finisher {
            schema: self.tool.output.as_ref(),
            raw: self.tool.raw_output,
            most_bytes: self.toolset.limits().result_bytes,
        }
    }

    pub(super) fn to_result(&self, output: Output<Body>) -> Ending {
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
            Err(Unfit::TooLarge { bytes, excerpt }) => {
                let failure = self.tool.output_too_large(bytes, finisher.most_bytes);
                Ending::failure(failure.with_report(excerpt))
            }
            Err(Unfit::BreaksSchema(checker, value)) => {
                let (name, redactor) = ("structuredContent", self.redactor());
                let problem =
                    first_problem(checker, checker.root, name, &Json::from(&value), &redactor);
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

pub(super) fn shutting_down() -> Raised {
    Raised::fault("shutdown", "the runtime is shutting down".to_owned())
}
