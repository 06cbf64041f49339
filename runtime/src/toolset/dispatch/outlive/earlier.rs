//! The stage `join`: does this call want the result of earlier work, and start none of its own?
//!
//! It does if it answers that work's question, if it brings its ticket, or if it equals the call of
//! work whose result nobody has had.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::{Map, Value};
use tokio::time::{Instant, sleep, timeout_at};

use super::waiter::{Patience, after, unconfirmed, whole_seconds};
use crate::Reply;
use crate::context::elicitation::AskingWork;
use crate::failure::builtin;
use crate::output::FirstBlock;
use crate::reply::Outgoing;
use crate::toolset::built_tool::DEFAULT_HAND_OFF;
use crate::toolset::dispatch::{Ending, OpenCall};
use crate::toolset::hooks::Purpose;
use crate::toolset::telemetry;
use crate::work::{Earlier, Intent, KnownCaller, State, Store, Takes, Tracker};

/// A client that gives up on a call may repeat it so soon that the repeat overtakes the
/// cancellation. So a call that equals one which is still awaited waits this long before it runs.
const TIME_TO_CANCEL: Duration = Duration::from_millis(500);
/// Redis may take a few seconds to tell whether a replica lives, however short a call's patience.
const TIME_TO_LOOK: Duration = Duration::from_secs(10);
const BETWEEN_LOOKS: Duration = Duration::from_millis(25);

impl OpenCall {
    /// Whether [`join`](Self::join) could find anything.
    pub(in crate::toolset::dispatch) fn may_join(&self) -> bool {
        self.tool.task.is_some()
            || self.tool.tickets.is_some()
            || self.invocation.context.elicitation().has_state()
            || self.may_have_equals()
    }

    fn may_have_equals(&self) -> bool {
        self.tool.may_write()
            && (self.toolset.0.usage.work.has_earlier_calls() || self.has_work_in_redis())
    }

    /// The error is the ending of a call that has waited for earlier work.
    pub(in crate::toolset::dispatch) async fn join(&mut self) -> Result<(), Ending> {
        if let Some((work, answers)) = self.invocation.context.answered_work() {
            return Err(self.answer_work(work, answers).await?);
        }
        if self.tool.tickets.is_some() {
            let ticket = self.invocation.arguments.json()["ticket"].as_str();
            let caller = self.invocation.context.caller();
            let found = self.toolset.find_work(caller, ticket.unwrap_or_default());
            if let Some((tracker, state)) = found.await.map_err(Ending::failure)? {
                return Err(self.wait_again(tracker, &state, &Map::new()).await?);
            }
            // A gateway's own tool gets the tickets that are not ours.
            if !self
                .toolset
                .passes_tickets_on(&self.tool, self.invocation.context.caller())
            {
                return Err(self.lost());
            }
        }
        let patience = self.patience_of_a_repeat();
        if let Some(mut tracker) = self.work_answered_beforehand() {
            self.before_joining(&mut *tracker, patience).await?;
            return Err(self.collect(tracker, patience).await);
        }
        while let Some(tracker) = self.take_over(self.time_to_cancel()).await? {
            self.repeat(tracker, patience).await?;
        }
        Ok(())
    }

    /// Whether an equal write could have begun since [`join`](Self::join) looked.
    pub(in crate::toolset::dispatch) fn may_join_late(&self) -> bool {
        self.tool.may_write()
            && (!self.toolset.0.hooks.before.is_empty()
                || self.invocation.context.connection().is_broken())
    }

    /// The stage `before`, and then another look for an equal write, since hooks take their time.
    pub(in crate::toolset::dispatch) async fn before_or_join(&mut self) -> Result<(), Ending> {
        let patience = self.patience_of_a_repeat();
        // Going back to this drops what the hooks have inserted, such as a lock.
        let bare = self.invocation.context.clone();
        loop {
            self.before(Purpose::Run).await?;
            if self.may_have_been_repeated() {
                self.invocation.context = bare.clone();
                let mut connection = bare.connection().clone();
                while connection.is_broken() {
                    connection.changed().await;
                }
            } else if self.may_have_equals()
                && let Some(tracker) = self.take_over(Duration::ZERO).await?
            {
                self.invocation.context = bare.clone();
                self.repeat(tracker, patience).await?;
            } else {
                return Ok(());
            }
        }
    }

    /// The client has lost this call's stream, and has begun a write since. If that was a repeat,
    /// it found no work to take over. So this call must not begin unless the client comes back.
    fn may_have_been_repeated(&self) -> bool {
        self.invocation.context.connection().is_broken() && self.latest_write() > self.arrived_at
    }

    fn latest_write(&self) -> Option<SystemTime> {
        let caller = KnownCaller::of(&self.invocation.context)?;
        self.toolset.0.usage.work.writes.latest(&caller)
    }

    /// Marks the state of a function that restarts as used, and says whether this round is free of
    /// the tool's own rate limit.
    pub(in crate::toolset::dispatch) async fn spend_state(&self) -> Result<bool, Ending> {
        let elicitation = self.invocation.context.elicitation();
        let is_harmless = !self.tool.may_write();
        let Some(state) = elicitation
            .state_id()
            .filter(|_| elicitation.has_new_answer())
        else {
            return Ok(false);
        };
        if is_harmless && self.tool.quota.is_none() {
            return Ok(false);
        }
        let store = self.toolset.work_store();
        let spent = store.spend(state, elicitation.time_to_answer()).await;
        let is_first_use = spent.map_err(Ending::failure)?;
        if !is_first_use && !is_harmless {
            return Err(Ending::failure(builtin::ANSWERED_BEFORE.fill(&[])));
        }
        Ok(is_first_use)
    }

    /// A round that answers some work's questions goes to that work or to none. The client sends it
    /// by itself, and it must not start the function again.
    async fn answer_work(
        &mut self,
        work: AskingWork,
        answers: Map<String, Value>,
    ) -> Result<Ending, Ending> {
        self.usage.note_question();
        let found = self
            .toolset
            .find_work(self.invocation.context.caller(), &work.id);
        if let Some((tracker, state)) = found.await.map_err(unconfirmed)?
            && !state.is_used_up
        {
            return self.wait_again(tracker, &state, &answers).await;
        }
        if work.process != self.toolset.0.usage.work.process()
            && self.toolset.0.storage.is_in_memory()
        {
            telemetry::answer_for_another_process(self.tool.info.name());
        }
        Ok(match self.tool.tickets {
            Some(_) => self.lost(),
            None => Ending::failure(builtin::ANSWERED_BEFORE.fill(&[])),
        })
    }

    /// For a call that names its work.
    async fn wait_again(
        &mut self,
        mut tracker: Box<dyn Tracker>,
        state: &State,
        answers: &Map<String, Value>,
    ) -> Result<Ending, Ending> {
        let patience = match state.hand_off_after {
            Some(wait) => self.hand_off_after(wait),
            None if self.tool.tickets.is_some() => self.hand_off_after(DEFAULT_HAND_OFF),
            None => Patience::Unlimited,
        };
        self.before_joining(&mut *tracker, patience).await?;
        if !answers.is_empty() {
            // Once it has its answers, the work is neither asking nor, without this, awaited.
            tracker.set_waiting(true);
            self.pass_on(&mut *tracker, answers).await?;
        }
        Ok(self.collect(tracker, patience).await)
    }

    /// A hook may wait for a lock that the work holds, and the client must still be answered in
    /// time.
    async fn before_joining(
        &mut self,
        tracker: &mut dyn Tracker,
        patience: Patience,
    ) -> Result<(), Ending> {
        let bare = self.invocation.context.clone();
        let verdict = tokio::select! {
            biased;
            verdict = self.before(Purpose::Join) => Some(verdict),
            () = patience.runs_out() => None,
        };
        self.invocation.context = bare;
        match verdict {
            Some(verdict) => verdict,
            None => Err(self.give_up(tracker, patience, None).await),
        }
    }

    /// A call with no transport has no state to bring. Its answers go to the equal call that asked.
    fn work_answered_beforehand(&self) -> Option<Box<dyn Tracker>> {
        let elicitation = self.invocation.context.elicitation();
        if !elicitation.is_answered_beforehand() {
            return None;
        }
        let store = self.toolset.memory_store();
        store.find_asking(&self.intent()?, |key| elicitation.has_response(key))
    }

    fn patience_of_a_repeat(&self) -> Patience {
        match (self.tool.task, self.tool.timeout) {
            (Some(task), _) => self.hand_off_after(task.hand_off_after),
            (None, Some(timeout)) => Patience::TimeOutAt(after(Instant::now(), timeout)),
            (None, None) => Patience::Unlimited,
        }
    }

    /// An ordinary write gets there only by asking, so most tools never look.
    fn has_work_in_redis(&self) -> bool {
        !self.toolset.0.storage.is_in_memory()
            && (self.tool.task.is_some() || self.usage.has_asked())
    }

    /// With no transport and no Redis, dropping a call's future is its cancellation, and nothing
    /// can overtake that.
    fn time_to_cancel(&self) -> Duration {
        if self.serving.has_transport() || self.has_work_in_redis() {
            TIME_TO_CANCEL
        } else {
            Duration::ZERO
        }
    }

    /// `wait` is how long an equal call that is still awaited gets to be given up.
    async fn take_over(&self, wait: Duration) -> Result<Option<Box<dyn Tracker>>, Ending> {
        let Some(intent) = self.intent() else {
            return Ok(None);
        };
        let mut stores = vec![self.toolset.memory_store().shared()];
        if self.has_work_in_redis() {
            stores.push(self.toolset.work_store());
        }
        let deadline = Instant::now() + wait;
        if !wait.is_zero() {
            let writes = &self.toolset.0.usage.work.writes;
            let _ = timeout_at(deadline, writes.equal_call_leaves(writes.digest(&intent))).await;
        }
        let patience = self.patience_of_a_repeat();
        loop {
            let too_long = async { tokio::join!(patience.runs_out(), sleep(TIME_TO_LOOK)) };
            let earlier = tokio::select! {
                biased;
                earlier = self.look_in(&stores, &intent) => earlier?,
                _ = too_long => return Err(Ending::failure(builtin::WORK_UNCONFIRMED.fill(&[]))),
            };
            match earlier {
                Earlier::Unclaimed(tracker) => return Ok(Some(tracker)),
                Earlier::Awaited if Instant::now() < deadline => sleep(BETWEEN_LOOKS).await,
                Earlier::Awaited | Earlier::None => return Ok(None),
            }
        }
    }

    async fn look_in(
        &self,
        stores: &[Arc<dyn Store>],
        intent: &Intent<'_>,
    ) -> Result<Earlier, Ending> {
        // To run such a tool again does no harm, and may be what puts a later change right.
        let takes = if self.tool.is_repeatable() {
            Takes::RunningWork
        } else {
            Takes::ResultsToo
        };
        let mut found = Earlier::None;
        for store in stores {
            match store
                .take_over(intent, takes)
                .await
                .map_err(Ending::failure)?
            {
                Earlier::None => {}
                Earlier::Awaited => found = Earlier::Awaited,
                unclaimed => return Ok(unclaimed),
            }
        }
        Ok(found)
    }

    /// Waits for the work of an equal call. `Ok` means that it has left this call nothing.
    async fn repeat(
        &mut self,
        mut tracker: Box<dyn Tracker>,
        patience: Patience,
    ) -> Result<(), Ending> {
        self.before_joining(&mut *tracker, patience).await?;
        let state = self.wait(&mut *tracker, patience).await?;
        if !state.status.answers_an_equal_call() {
            tracker.claim().await;
            return Ok(());
        }
        let note = self.note_of_a_repeat(&state);
        let mut ending = self.deliver(tracker, state.status).await;
        if let Ending::Collected(outgoing) = &mut ending {
            self.add_note(outgoing, note);
        }
        Err(ending)
    }

    fn note_of_a_repeat(&self, state: &State) -> String {
        let mut note = format!(
            "This is the result of your earlier, equal call, which began {} ago. It was not done \
             a second time.",
            whole_seconds(state.age)
        );
        let has_later_write =
            state.has_later_write || (state.began.is_some() && self.latest_write() > state.began);
        if has_later_write && !self.tool.is_repeatable() {
            note += " If it must run again, make the same call now.";
        }
        note
    }

    fn add_note(&self, outgoing: &mut Outgoing, note: String) {
        outgoing.first_block = FirstBlock::Unknown;
        match &mut outgoing.reply {
            Reply::Success(success) => self.finisher().add_note(success, note),
            Reply::Failure(report) => report.add_note(&note),
            _ => {}
        }
    }
}
