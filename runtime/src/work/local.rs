//! Work, in the process that runs it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio::time::Instant;

use super::state::Timestamp;
use super::{CallDigest, State, Status};
use crate::context::elicitation::Mailbox;
use crate::flag::Flag;
use crate::{Reply, ToolContext};

/// When a function began, by two clocks. Only the second means something to another process.
#[derive(Clone, Copy)]
pub(crate) struct Began {
    pub(crate) instant: Instant,
    /// Only a write of a known caller has one.
    pub(crate) time: Option<SystemTime>,
}

/// What the dispatch knows of work when it begins to keep track of it.
pub(crate) struct NewWork<'a> {
    pub(crate) context: &'a ToolContext,
    /// Present if an equal call may take the work over.
    pub(crate) call: Option<CallDigest>,
    pub(crate) scopes: Vec<String>,
    pub(crate) began: Began,
    pub(crate) hand_off_after: Option<Duration>,
    /// Whether its client polls it with `tasks/get`.
    pub(crate) is_task: bool,
    pub(crate) if_lost: Reply,
}

pub(crate) struct Work {
    pub(super) id: String,
    /// Who may ask after it. Anonymous callers are one owner, and for them the id is the
    /// credential.
    pub(super) owner: String,
    /// Whose limit it counts against.
    pub(super) caller: String,
    pub(super) call: Option<CallDigest>,
    pub(super) is_task: bool,
    /// What the caller is told if the result is lost. No other process may have the tool, to write
    /// it then.
    pub(super) if_lost: Arc<Reply>,
    began: Instant,
    state: watch::Sender<State>,
    pub(super) interest: watch::Sender<Interest>,
    pub(crate) mailbox: Arc<Mailbox>,
    /// This process need hold it no longer.
    pub(super) forgotten: Flag,
}

/// Who wants the work's result.
#[derive(Clone, Copy, Default)]
pub(super) struct Interest {
    /// The calls in this process that wait for it.
    pub(super) waiters: usize,
    /// Whether a call waits for it by way of Redis.
    pub(super) is_awaited_elsewhere: bool,
    /// Its caller has its id, as a ticket or as a task's.
    pub(super) has_ticket: bool,
    pub(super) is_cancelled: bool,
    /// Its result has been delivered.
    pub(super) is_claimed: bool,
}

impl Interest {
    pub(super) fn is_awaited(&self) -> bool {
        self.waiters > 0 || self.is_awaited_elsewhere
    }
}

impl Work {
    pub(crate) fn new(new: NewWork<'_>) -> Arc<Self> {
        let mut id = [0; 16];
        getrandom::fill(&mut id).expect("the operating system gives random bytes");
        let state = State {
            began: new.began.time,
            hand_off_after: new.hand_off_after,
            ..State::new(new.scopes, Timestamp::now())
        };
        let interest = Interest {
            has_ticket: new.is_task,
            ..Interest::default()
        };
        Arc::new(Self {
            id: format!("{:032x}", u128::from_le_bytes(id)),
            owner: new.context.caller().owner(),
            caller: new.context.caller().label(),
            call: new.call,
            is_task: new.is_task,
            if_lost: Arc::new(new.if_lost),
            began: new.began.instant,
            state: watch::Sender::new(state),
            interest: watch::Sender::new(interest),
            mailbox: Arc::clone(new.context.elicitation().mailbox()),
            forgotten: Flag::default(),
        })
    }

    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn state(&self) -> State {
        let mut state = self.state.borrow().clone();
        state.age = self.began.elapsed();
        if let Status::Working = state.status {
            state.questions = self.mailbox.open_requests();
        }
        state
    }

    pub(super) fn status(&self) -> Status {
        self.state.borrow().status.clone()
    }

    pub(super) fn interest(&self) -> Interest {
        *self.interest.borrow()
    }

    /// The state as it was when the work began. By now it may have ended, and only `tasks/get` may
    /// say how.
    pub(crate) fn first_state(&self) -> State {
        let state = self.state.borrow();
        State::new(state.scopes.clone(), state.created)
    }

    pub(super) fn changes(&self) -> watch::Receiver<State> {
        self.state.subscribe()
    }

    /// Work that has ended changes no more.
    fn update(&self, change: impl FnOnce(&mut State)) {
        self.state.send_if_modified(|state| {
            let is_working = matches!(state.status, Status::Working);
            if is_working {
                change(state);
                state.updated = Timestamp::now();
            }
            is_working
        });
    }

    /// Tells those who watch the state of the function's progress and questions.
    pub(crate) fn follow(
        &self,
        context: &ToolContext,
    ) -> impl Future<Output = Infallible> + use<'_> {
        let mut progress = context.watch_progress();
        progress.mark_changed();
        let mut questions = self.mailbox.changes();
        async move {
            loop {
                tokio::select! {
                    Ok(()) = progress.changed() => {
                        let latest = progress.borrow_and_update().clone();
                        self.update(|state| state.progress = latest);
                    }
                    _ = questions.changed() => self.update(|_| {}),
                }
            }
        }
    }

    pub(super) fn answer(&self, responses: &Map<String, Value>) {
        for (key, response) in responses {
            self.mailbox.answer(key, response);
        }
    }

    pub(crate) fn cancel(&self) {
        self.interest.send_modify(|it| it.is_cancelled = true);
    }

    pub(crate) async fn cancelled(&self) {
        self.until(|it| it.is_cancelled).await;
    }

    /// Resolves when no call waits for it.
    pub(crate) async fn unawaited(&self) {
        self.until(|it| !it.is_awaited()).await;
    }

    /// For work that was cancelled. Resolves when nobody has wanted it for this long: no equal call
    /// has waited for it, or been given its ticket.
    pub(crate) async fn unwanted_for(&self, time: Duration) {
        let is_wanted = |it: &Interest| it.is_awaited() || (it.has_ticket && !self.is_task);
        loop {
            self.until(|it| !is_wanted(it)).await;
            if tokio::time::timeout(time, self.until(is_wanted))
                .await
                .is_err()
            {
                return;
            }
        }
    }

    async fn until(&self, holds: impl FnMut(&Interest) -> bool) {
        // This cannot fail, since `self` holds the sender.
        drop(self.interest.subscribe().wait_for(holds).await);
    }

    pub(super) fn note_claimed(&self) {
        self.interest.send_modify(|it| it.is_claimed = true);
    }

    /// For work that has ended: whether it has left nothing that anyone would come for.
    pub(crate) fn has_nothing_to_claim(&self) -> bool {
        let (status, interest) = (self.status(), self.interest());
        let is_for_an_equal_call = self.call.is_some() && status.answers_an_equal_call();
        matches!(status, Status::Cancelled)
            || (interest.is_cancelled && !interest.has_ticket && !is_for_an_equal_call)
    }

    pub(crate) fn lost(&self) -> Status {
        Status::Lost(Arc::clone(&self.if_lost))
    }

    pub(crate) fn end(&self, status: Status) {
        self.update(|state| state.status = status);
    }

    /// Frees the result of work that has ended. What is left still tells an equal call not to run
    /// blindly.
    pub(super) fn lose_result(&self) {
        self.state.send_modify(|state| state.status = self.lost());
    }
}
