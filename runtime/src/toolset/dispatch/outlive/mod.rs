//! Calls whose function may outlive them: those of a `task` tool, and of any tool that may write.
//!
//! Such a call is split in two. One half goes with the function, and is finished when that ends, so
//! the work is counted, logged and reported once, whoever collects it. The other half stays with
//! the request.
//!
//! A write begins within its call, and nearly always ends there. It becomes *work*, with a record
//! in a store and a Tokio task of its own (`runner`), only if the call cannot stay with it: its
//! caller has gone, or it asks a question between rounds. The function of a `task` tool is work
//! from its start. A request that wants some work's result is a `waiter`, and `earlier` decides
//! which work a later call waits for.

mod earlier;
mod runner;
mod waiter;

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio::time::Instant;
use tracing::Span;

use self::runner::{Rest, Runner};
use self::waiter::Patience;
use super::{CancelOnDrop, Ending, OpenCall};
use crate::Reply;
use crate::arguments::Values;
use crate::budget::Held;
use crate::context::elicitation::Waiting;
use crate::failure::builtin;
use crate::output::Outcome;
use crate::reply::{Method, Outgoing};
use crate::tool::invoke::Running;
use crate::toolset::built_tool::TaskSettings;
use crate::work::{
    Awaited, Began, Intent, KnownCaller, LocalTracker, NewWork, NoRoom, Room, Store, Tracker, Work,
    argument_bytes,
};

/// Runs the function of a tool that may write, and is no `task`.
pub(super) async fn write(mut call: CancelOnDrop, values: Values) -> Outgoing {
    call.note_beginning();
    if !call.tool.restarts_at_questions() {
        let elicitation = call.invocation.context.elicitation();
        elicitation.wait_at_questions(Waiting::ForItsCall);
    }
    let mut within = WithinCall {
        call: call.waiting_half(),
        rest: Some(Rest::of_function(call, values)),
        awaited: None,
    };
    // A function that never waits needs none of what follows.
    if !within.call.invocation.context.connection().is_broken()
        && let Poll::Ready(outgoing) = poll_fn(|cx| Poll::Ready(within.poll(cx))).await
    {
        return outgoing;
    }
    Box::pin(within.stay_with_it()).await
}

/// A write that runs within its call. If the call is dropped, this lets it run on.
struct WithinCall {
    call: OpenCall,
    /// It is `None` once the function has ended, or has become work.
    rest: Option<Rest>,
    /// It is dropped after the work has its record, so an equal call always finds one of the two.
    awaited: Option<Awaited>,
}

impl WithinCall {
    fn poll(&mut self, cx: &mut Context<'_>) -> Poll<Outgoing> {
        let Some(rest) = &mut self.rest else {
            return Poll::Pending;
        };
        let ended = ready!(rest.future.as_mut().poll(cx));
        self.rest = None;
        Poll::Ready(ended.outgoing)
    }

    async fn stay_with_it(mut self) -> Outgoing {
        let writes = &self.call.toolset.0.usage.work.writes;
        let intent = self.call.intent();
        self.awaited = intent.map(|intent| writes.await_in_call(writes.digest(&intent)));

        let context = self.call.invocation.context.clone();
        let mut connection = context.connection().clone();
        while !connection.is_broken() {
            tokio::select! {
                biased;
                () = connection.changed() => {}
                outgoing = poll_fn(|cx| self.poll(cx)) => return outgoing,
                () = context.elicitation().mailbox().asked() => break,
            }
        }

        let call = self.call.clone();
        let mut asking = None;
        if !connection.is_broken() {
            asking = call.record(call.store_for_questions(), false).await.ok();
            if asking.is_none() {
                context.elicitation().mailbox().close();
            }
        }
        let (runner, tracker) = asking.unwrap_or_else(|| call.adopt());
        if let Some(rest) = self.rest.take() {
            runner.spawn(rest);
        }
        drop(self);
        let ending = call.collect(Box::new(tracker), Patience::Unlimited).await;
        call.finish(ending).await
    }
}

impl Drop for WithinCall {
    fn drop(&mut self) {
        let Some(rest) = self.rest.take() else {
            return;
        };
        self.call.note_cancellation();
        if !self.call.tool.can_be_dropped() {
            let (runner, mut tracker) = self.call.adopt();
            tracker.abandon();
            runner.spawn(rest);
        }
    }
}

/// Runs the function of a `task` tool, and answers with a task or waits for its result.
pub(super) async fn task(
    mut call: CancelOnDrop,
    values: Values,
    settings: TaskSettings,
) -> Outgoing {
    call.note_beginning();
    let is_task = call.invocation.context.accepts_tasks();
    let (runner, tracker) = match call.record(call.toolset.work_store(), is_task).await {
        Ok(recorded) => recorded,
        Err(refusal) => return call.disarm().finish(refusal).await,
    };
    let elicitation = call.invocation.context.elicitation();
    elicitation.wait_at_questions(Waiting::ForAnyRequest);
    let waiter = call.waiting_half();
    let work = runner.spawn(Rest::of_function(call, values));
    if is_task {
        let lifetime = waiter.toolset.limits().tasks.result_lifetime;
        let task = work
            .first_state()
            .into_task(work.id(), lifetime, Method::Call);
        return Reply::Task(task).into();
    }
    let patience = waiter.hand_off_after(settings.hand_off_after);
    let ending = waiter.collect(Box::new(tracker), patience).await;
    waiter.finish(ending).await
}

impl OpenCall {
    /// Writes that were abandoned cannot be stopped, so their memory is bounded by starting no
    /// more for a caller who has used up their share.
    pub(super) fn check_room_for_a_write(&self) -> Result<(), Ending> {
        let abandoned = &self.toolset.0.usage.abandoned_arguments;
        if !abandoned.has_room(self.invocation.context.caller()) {
            return Err(Ending::failure(NoRoom::WHILE_WORK_RUNS));
        }
        Ok(())
    }

    /// For a plain function that is past its timeout. Its call, or its work, ends as `timed_out`.
    /// What is left of it becomes work of its own, which an equal call takes over.
    pub(super) async fn let_run_on(&self, function: Running<'static, Option<Outcome>>) {
        let store = match self.tool.task {
            Some(_) => self.toolset.work_store(),
            None => self.toolset.memory_store().shared(),
        };
        let work = self.new_work(&*store, false);
        work.cancel();
        let held = self.hold_as_abandoned();
        let runner = Runner::new(Arc::clone(&work), Arc::clone(&store), self, held);
        let rest = Rest::of_thread(self.clone(), function);
        let (added, on_added) = tokio::sync::oneshot::channel::<()>();
        // On a Tokio task, since this call may be dropped while the store takes its time.
        tokio::spawn(async move {
            // If Redis is away, the runner writes the record once it is back.
            let _ = store.add(&work, Room::NotNeeded).await;
            drop(added);
            runner.spawn(rest);
        });
        let _ = on_added.await;
    }

    /// Makes work of a task, or of a function that waits at a question, if the limits allow.
    async fn record(
        &self,
        store: Arc<dyn Store>,
        is_task: bool,
    ) -> Result<(Runner, LocalTracker), Ending> {
        let budget = &self.toolset.0.usage.task_arguments;
        let Some(held) = budget.try_take(self.invocation.context.caller(), self.bytes()) else {
            return Err(Ending::failure(NoRoom::WHILE_WORK_RUNS));
        };
        let work = self.new_work(&*store, is_task);
        let tracker = LocalTracker::waiting(Arc::clone(&work), Arc::clone(&store));
        let added = store.add(&work, Room::Needed).await;
        added.map_err(Ending::failure)?.map_err(Ending::failure)?;
        Ok((Runner::new(work, store, self, held), tracker))
    }

    /// Makes work, in memory, of a write that must go on whatever the limits say.
    fn adopt(&self) -> (Runner, LocalTracker) {
        let store = self.toolset.memory_store();
        let work = self.new_work(&store, false);
        let tracker = LocalTracker::waiting(Arc::clone(&work), store.shared());
        store.adopt(&work);
        let held = self.hold_as_abandoned();
        (Runner::new(work, store.shared(), self, held), tracker)
    }

    fn store_for_questions(&self) -> Arc<dyn Store> {
        let elicitation = self.invocation.context.elicitation();
        // A call with no transport brings no state, so only this process could find its work.
        if elicitation.is_answered_beforehand() {
            return self.toolset.memory_store().shared();
        }
        self.usage.note_question();
        self.toolset.work_store()
    }

    fn note_beginning(&mut self) {
        let caller = KnownCaller::of(&self.invocation.context);
        let writer = caller.filter(|_| self.tool.may_write());
        let time = writer.map(|caller| self.toolset.0.usage.work.writes.begin(&caller));
        let instant = Instant::now();
        self.began = Some(Began { instant, time });
    }

    /// `None` if no call could count as equal to this one.
    fn intent(&self) -> Option<Intent<'_>> {
        let has_secrets = !self.tool.signature().secrets.is_empty();
        let (context, arguments) = (&self.invocation.context, &self.invocation.arguments);
        let intent = Intent::of(context, self.tool.info.name(), arguments, has_secrets)?;
        if self.tool.may_write() {
            return Some(intent);
        }
        // Only a `task` that reads has work to take over.
        self.tool.task?;
        let writes = &self.toolset.0.usage.work.writes;
        Some(intent.reading_after(|caller| writes.latest(caller)))
    }

    fn new_work(&self, store: &dyn Store, is_task: bool) -> Arc<Work> {
        let context = &self.invocation.context;
        // Its progress is about to be watched.
        self.redact_reports();
        let scopes = context.caller().held_scopes();
        let lost = builtin::WORK_LOST.fill(&[]).into();
        Work::new(NewWork {
            context,
            call: self.intent().map(|intent| store.digest(&intent)),
            scopes: scopes.unwrap_or(self.tool.info.scopes()).to_vec(),
            began: self
                .began
                .expect("only a function that has begun becomes work"),
            hand_off_after: self.tool.task.map(|task| task.hand_off_after),
            is_task,
            if_lost: self.site().reply_to(&self.redactor(), &lost, None).reply,
        })
    }

    fn hold_as_abandoned(&self) -> Held {
        let budget = &self.toolset.0.usage.abandoned_arguments;
        budget.take_anyway(self.invocation.context.caller(), self.bytes())
    }

    fn bytes(&self) -> usize {
        let (arguments, context) = (&self.invocation.arguments, &self.invocation.context);
        argument_bytes(arguments.json(), context.meta())
    }

    /// The half that stays with the request. The other half has the guard, so dropping this one
    /// counts as nothing.
    fn waiting_half(&self) -> Self {
        let mut half = self.clone();
        // The span is the work's, and a `still_running` must not mark that as an error.
        half.trace.span = Span::none();
        half.drop_inserted();
        half
    }
}
