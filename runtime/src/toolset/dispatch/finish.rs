//! The stage `finish`: every ending is answered, logged and counted here, once.

use std::ops::{Deref, DerefMut};

use super::{Ending, OpenCall, after};
use crate::arguments::Rejection;
use crate::failure::{Class, Problems, Raised, Renderer, builtin, first_step};
use crate::json::Fields;
use crate::redact::Redactor;
use crate::reply::Outgoing;
use crate::toolset::usage::{Counted, FailedCall};
use crate::toolset::{Overload, Site, telemetry};
use crate::work::KnownCaller;
use crate::{ProtocolError, Reply, Then, panic};

/// Holds a call while it may still be given up on. A transport cancels a call by dropping it.
pub(super) struct CancelOnDrop(Option<OpenCall>);

/// What a call may have changed by the time that it ends.
#[derive(Clone, Copy)]
enum Effect {
    None,
    Possible,
}

const ARMED: &str = "only `disarm` and `drop` take the call";

impl CancelOnDrop {
    pub(super) fn new(call: OpenCall) -> Self {
        Self(Some(call))
    }

    /// For a call that has its answer.
    pub(super) fn disarm(mut self) -> OpenCall {
        self.0.take().expect(ARMED)
    }
}

impl Deref for CancelOnDrop {
    type Target = OpenCall;

    fn deref(&self) -> &OpenCall {
        self.0.as_ref().expect(ARMED)
    }
}

impl DerefMut for CancelOnDrop {
    fn deref_mut(&mut self) -> &mut OpenCall {
        self.0.as_mut().expect(ARMED)
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let Some(call) = self.0.take() {
            call.note_cancellation();
            call.end_unanswered();
        }
    }
}

impl OpenCall {
    /// The future is the wait for the `after` hooks.
    pub(super) fn finish(self, ending: Ending) -> impl Future<Output = Outgoing> {
        self.finish_with(ending, Effect::None)
    }

    /// As [`finish`](Self::finish), for a call whose function has begun.
    pub(super) fn finish_function(self, ending: Ending) -> impl Future<Output = Outgoing> {
        let effect = if self.tool.may_write() && !matches!(ending, Ending::Overloaded) {
            Effect::Possible
        } else {
            Effect::None
        };
        self.finish_with(ending, effect)
    }

    fn finish_with(mut self, ending: Ending, effect: Effect) -> impl Future<Output = Outgoing> {
        let (outgoing, hooks) = match ending {
            Ending::Collected(outgoing) => {
                self.end_run_of_failures();
                (*outgoing, None)
            }
            Ending::Dropped => {
                self.clone().end_unanswered();
                (self.reply(ending).0, None)
            }
            ending => {
                let mut outgoing = self.answer(ending, effect);
                self.count_repeats(&mut outgoing);
                self.drop_inserted();
                let hooks = self.report(Some(&outgoing.reply));
                (outgoing, hooks)
            }
        };
        let context = self.invocation.context;
        async move {
            if let Some(hooks) = hooks {
                // Boxed, so that a call with no hooks does not carry a timer.
                Box::pin(after::wait_for(hooks)).await;
            }
            // Kept until now, since a transport takes its end for the end of the call's progress.
            drop(context);
            outgoing
        }
    }

    fn answer(&self, ending: Ending, effect: Effect) -> Outgoing {
        let answer = || {
            let _entered = self.trace.span.enter();
            let (outgoing, counted) = self.reply(ending);
            (self.serving.check_reply)(&outgoing.reply)
                .map_err(|why| Raised::fault("unsendable", why))?;
            self.log_end(&counted, Some(&outgoing.reply));
            Ok((outgoing, counted))
        };
        let (mut outgoing, counted) = match panic::catch(answer) {
            Ok(Ok(answered)) => answered,
            Ok(Err(unsendable)) => self.last_resort(&unsendable),
            Err(panic) => self.last_resort(&panic.into()),
        };
        self.usage.count(counted);
        if let (Reply::ProtocolError(error), Effect::Possible) = (&mut outgoing.reply, effect) {
            error.warn_of_effect();
        }
        outgoing
    }

    /// Changes the text of a failure that its caller keeps getting. Any other answer ends the run.
    fn count_repeats(&self, outgoing: &mut Outgoing) {
        let report = match &mut outgoing.reply {
            Reply::Failure(report) => report,
            // The call goes on in its next round.
            Reply::InputRequired(_) => return,
            _ => return self.end_run_of_failures(),
        };
        let arguments = self.invocation.arguments.json();
        // Such a call is often run again on purpose, after a change that we do not see.
        let may_be_rerun = arguments.as_object().is_none_or(Fields::is_empty)
            || report.code().is_some_and(builtin::is_of_a_command);
        if may_be_rerun || report.then() != Some(Then::CallAgain) || report.retry_after().is_some()
        {
            return self.end_run_of_failures();
        }
        let failure = (self.tool.info.name(), arguments, report.text());
        if let Some(caller) = KnownCaller::of(&self.invocation.context)
            && let Some(times) = self.toolset.0.usage.repeats.count(&caller, failure)
        {
            report.mark_as_repeated(times);
        }
    }

    fn end_run_of_failures(&self) {
        if let Some(caller) = KnownCaller::of(&self.invocation.context) {
            self.toolset.0.usage.repeats.reset(&caller);
        }
    }

    /// Tells the function that its caller has gone.
    pub(super) fn note_cancellation(&self) {
        let cancellation = self.invocation.context.cancellation();
        if !cancellation.is_set() {
            self.usage.count_cancellation();
            cancellation.set();
        }
    }

    /// The one ending that has no answer.
    fn end_unanswered(mut self) {
        self.drop_inserted();
        let log = || {
            self.report(None);
            self.log_end(&Counted::Cancelled, None);
        };
        if let Err(panic) = panic::catch(log) {
            telemetry::panic_outside_a_tool(&panic);
        }
        self.usage.count(Counted::Cancelled);
    }

    /// Their `Drop` is the user's code, and the ending stands whatever it does.
    pub(super) fn drop_inserted(&mut self) {
        if let Err(panic) = panic::catch(|| self.invocation.context.drop_inserted()) {
            telemetry::panic_outside_a_tool(&panic);
        }
    }

    /// The answer when answering went wrong.
    #[cold]
    fn last_resort(&self, fault: &Raised) -> (Outgoing, Counted) {
        let redactor = self.redactor();
        let reply = Reply::ProtocolError(telemetry::fault(self.tool.info.name(), fault, &redactor));
        let counted = Counted::Failure(FailedCall::new(fault.failure.redacted_code(&redactor)));
        // If this panics too, the fault that is in the log already is the one to mend.
        let _ = panic::catch(|| self.log_end(&counted, Some(&reply)));
        (reply.into(), counted)
    }

    pub(super) fn site(&self) -> Site<'_> {
        Site {
            toolset: &self.toolset,
            tool: &self.tool,
            caller: Some(self.invocation.context.caller()),
            arguments: self.invocation.arguments.json(),
        }
    }

    fn log_end(&self, counted: &Counted, reply: Option<&Reply>) {
        telemetry::finished(self.tool.info.name(), &self.trace, counted, reply);
    }

    fn reply(&self, ending: Ending) -> (Outgoing, Counted) {
        match ending {
            Ending::Success(success, first_block) => {
                let outgoing = Outgoing {
                    first_block,
                    ..Reply::Success(success).into()
                };
                (outgoing, Counted::Success)
            }
            Ending::Question(question) => {
                (Reply::InputRequired(*question).into(), Counted::Question)
            }
            Ending::Collected(outgoing) => (*outgoing, Counted::Success),
            Ending::Dropped => {
                let lost = builtin::WORK_LOST.fill(&[]).into();
                let outgoing = self.site().reply_to(&Redactor::empty(), &lost, None);
                (outgoing, Counted::Cancelled)
            }
            Ending::Lost(reply) => {
                let failed = FailedCall::new(builtin::WORK_LOST.code.into());
                ((*reply).into(), Counted::Failure(failed))
            }
            Ending::Failure(rejection) => self.failure(*rejection),
            Ending::Overloaded => {
                let error = self.toolset.0.usage.overload.refusal();
                let counted = Counted::Failure(FailedCall::new(Overload::CODE.into()));
                (Reply::ProtocolError(error).into(), counted)
            }
            Ending::UnknownTool(error) => {
                let counted = Counted::Failure(FailedCall::new("unknown_tool".into()));
                (Reply::ProtocolError(*error).into(), counted)
            }
            Ending::Malformed { code, error } => {
                telemetry::malformed(self.tool.info.name(), code, &error);
                let counted = Counted::Failure(FailedCall::new(code.into()));
                (Reply::ProtocolError(*error).into(), counted)
            }
        }
    }

    fn failure(&self, rejection: Rejection) -> (Outgoing, Counted) {
        let Rejection {
            raised,
            mut problems,
        } = rejection;
        let redactor = self.redactor();
        let mut failed = FailedCall::new(raised.failure.redacted_code(&redactor));
        if let Some(problems) = &mut problems {
            failed.arguments = std::mem::take(&mut problems.arguments);
            failed.problems = std::mem::take(&mut problems.labels);
            failed.has_unknown_key = problems.has_unknown_key;
        }
        let outgoing = self.site().reply_to(&redactor, &raised, problems);
        // A path may hold the caller's own keys, and only a declared name may be a label.
        if let Reply::Failure(report) = &outgoing.reply
            && let Some(param) = report.param()
            && let Some(name) = [param, first_step(param)]
                .into_iter()
                .find(|name| self.tool.has_argument(name))
        {
            failed.arguments.push(name.to_owned());
        }
        // A server fault is in the log already, with its incident id.
        if !matches!(raised.failure.class(), Class::Fault { .. }) {
            let tool = self.tool.info.name();
            telemetry::failure(tool, &failed, &raised, &outgoing.reply, &redactor);
        }
        (outgoing, Counted::Failure(failed))
    }
}

impl Site<'_> {
    /// The class of a failure decides its channel.
    pub(crate) fn reply_to(
        &self,
        redactor: &Redactor,
        raised: &Raised,
        problems: Option<Problems>,
    ) -> Outgoing {
        let tool = self.tool.info.name();
        match raised.failure.class() {
            Class::Actionable(failure) => {
                let code = raised.failure.redacted_code(redactor).into_owned();
                if failure.had_blank_fix
                    || problems
                        .as_ref()
                        .is_some_and(Problems::has_check_with_blank_fix)
                {
                    let warning = format!(
                        "the failure `{code}` has a blank fix, so it got one of the library's"
                    );
                    telemetry::warning(tool, &warning);
                }
                let renderer = Renderer {
                    site: self,
                    limits: self.toolset.limits(),
                    redactor,
                };
                let (report, provenance) = renderer.report(code, failure, problems);
                Outgoing {
                    provenance,
                    ..Reply::Failure(report).into()
                }
            }
            Class::Fault { .. } => {
                Reply::ProtocolError(telemetry::fault(tool, raised, redactor)).into()
            }
            Class::NeedsElicitation => {
                Reply::ProtocolError(ProtocolError::needs_elicitation()).into()
            }
        }
    }
}
