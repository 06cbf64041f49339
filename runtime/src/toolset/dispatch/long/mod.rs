//! A call to a tool that is marked `task`.
//!
//! The stages up to `before` are settled in the call, as for any tool. Then the call is split in
//! two. One half goes with the function to a Tokio task of its own (`runner`), and is finished
//! there, so the work is counted, logged and reported once, whoever collects it. The other half is
//! answered at once with a task, or waits (`waiter`).
//!
//! Say that an export takes 100 seconds, and its client has no tasks. The first call waits for 45
//! seconds, *hands the work off*, and ends as `still_running`. The model repeats the call. That one
//! finds the work in the store, *joins* it, and ends in the same way at 90 seconds. The third call
//! is waiting when the work ends, and delivers its result.

mod runner;
mod waiter;

use std::pin::pin;
use std::sync::Arc;

use tokio::time::Instant;
use tracing::{Instrument, Span};

use self::runner::Runner;
use self::waiter::{Joined, Waited};
use super::{CancelOnDrop, Ending, OpenCall, settle};
use crate::context::elicitation::CallIdentity;
use crate::failure::builtin;
use crate::reply::{Method, Outgoing};
use crate::toolset::built_tool::TaskSettings;
use crate::toolset::hooks::Purpose;
use crate::work::{CallDigest, Claim, LocalTracker, Store, Tracker, Work};
use crate::{ProtocolError, Reply, panic};

/// The work that a call leads to.
enum Begun {
    New(Runner),
    Joined(Box<dyn Tracker>),
}

/// Stops work whose call is dropped before the hand-off, since nobody could then collect its
/// result.
struct StopUnlessHandedOff(Arc<Work>);

impl Drop for StopUnlessHandedOff {
    fn drop(&mut self) {
        if !self.0.handed_off.is_set() {
            self.0.released.set();
            self.0.cancelled.set();
        }
    }
}

pub(super) async fn answer(mut call: CancelOnDrop, settings: TaskSettings) -> Outgoing {
    let arrived = Instant::now();
    let store = call.toolset.work_store();
    let span = call.trace.span.clone();
    let begun = {
        let stages = call.begin(settings, arrived, &store).instrument(span);
        settle(panic::catch_async(pin!(stages)).await)
    };
    let time_left = settings.hand_off_after.saturating_sub(arrived.elapsed());
    let (waited, call) = match begun {
        Err(ending) => return call.disarm().finish(ending).await,
        Ok(Begun::Joined(mut tracker)) => {
            let waited = call.wait(&mut *tracker, Joined::Late, time_left).await;
            (waited, call.disarm())
        }
        Ok(Begun::New(runner)) => {
            let waiter = call.waiting_half();
            let work = runner.spawn(call);
            if waiter.invocation.context.accepts_tasks() {
                let lifetime = waiter.toolset.limits().tasks.result_lifetime;
                let task = work
                    .first_state()
                    .into_task(work.id(), lifetime, Method::Call);
                return Reply::Task(task).into();
            }
            let _stop = StopUnlessHandedOff(Arc::clone(&work));
            let mut tracker = LocalTracker::new(work, store);
            (
                waiter.wait(&mut tracker, Joined::InTime, time_left).await,
                waiter,
            )
        }
    };
    match waited {
        Waited::Delivered(outgoing) => outgoing,
        Waited::Ended(ending) => call.finish(ending).await,
    }
}

impl OpenCall {
    /// Only the repaired arguments tell whether a call joins, so the tool's own limit comes after
    /// them here.
    async fn begin(
        &mut self,
        settings: TaskSettings,
        arrived: Instant,
        store: &Arc<dyn Store>,
    ) -> Result<Begun, Ending> {
        self.limit_overall().await?;
        let accepts_tasks = self.invocation.context.accepts_tasks();
        if settings.is_task_only && !accepts_tasks {
            return Err(Ending::malformed(
                "needs_tasks",
                ProtocolError::needs_tasks(),
            ));
        }
        let values = self.admit().await?;
        let call = self.digest(&**store);
        if let Some(tracker) = self.work_to_join(&**store, &call).await? {
            // A hook may wait for a lock that the work holds, and the client must still be answered
            // in time.
            let time_left = settings.hand_off_after.saturating_sub(arrived.elapsed());
            let Ok(verdict) = tokio::time::timeout(time_left, self.before(Purpose::Join)).await
            else {
                return Err(Ending::failure(
                    builtin::STILL_RUNNING.fill_with("with no news of it"),
                ));
            };
            verdict?;
            self.drop_inserted();
            return Ok(Begun::Joined(tracker));
        }
        self.limit_own().await?;
        self.before(Purpose::Run).await?;

        let claim = if accepts_tasks {
            Claim::ById
        } else {
            let hand_off_in = settings.hand_off_after.saturating_sub(arrived.elapsed());
            Claim::ByCall { call, hand_off_in }
        };
        let lost = builtin::WORK_LOST.fill(&[]).into();
        let if_lost = self.site().reply_to(&self.redactor(), &lost, None).reply;
        let work = Work::new(
            &self.invocation.context,
            self.tool.info.scopes(),
            claim,
            if_lost,
        );
        let work = Arc::new(work.map_err(Ending::failure)?);
        let budget = &self.toolset.0.usage.held_arguments;
        let Some(held) = budget.hold(
            self.invocation.arguments.json(),
            self.invocation.context.meta(),
            self.toolset.limits().serving.running_bytes,
        ) else {
            return Err(Ending::failure(builtin::TOO_MANY_TASKS.fill(&[])));
        };
        if !store.add(&work).await.map_err(Ending::failure)? {
            return Err(Ending::failure(builtin::TOO_MANY_TASKS.fill(&[])));
        }
        Ok(Begun::New(Runner::new(
            work,
            Arc::clone(store),
            values,
            held,
        )))
    }

    /// A round that answers some work's questions joins that work or none. The client sends it by
    /// itself, and it must not start the work again.
    async fn work_to_join(
        &self,
        store: &dyn Store,
        call: &CallDigest,
    ) -> Result<Option<Box<dyn Tracker>>, Ending> {
        let context = &self.invocation.context;
        let owner = context.caller().owner();
        let Some(id) = context.answered_work() else {
            let id = store.handed_off(call).await.map_err(Ending::failure)?;
            return Ok(id.and_then(|id| store.find(&id, owner)));
        };
        match store.find(&id, owner) {
            Some(tracker) => Ok(Some(tracker)),
            None => Err(Ending::failure(builtin::WORK_LOST.fill(&[]))),
        }
    }

    /// Anonymous callers are told apart by their addresses here, since anyone can guess a call's
    /// arguments.
    fn digest(&self, store: &dyn Store) -> CallDigest {
        let mut call = self.identity().to_bytes();
        call.extend(self.invocation.context.caller().label().bytes());
        store.digest(&call)
    }

    fn identity(&self) -> CallIdentity<'_> {
        super::run::identity(&self.tool, &self.invocation)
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
