//! A call that waits for work: it passes on its progress and its questions, and delivers its
//! result.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::time::{Instant, sleep_until};

use crate::context::Connection;
use crate::context::elicitation::{AskingWork, Relayed};
use crate::failure::{Failure, Raised, builtin};
use crate::output::Body;
use crate::redact::Redactor;
use crate::reply::TICKET_KEY;
use crate::text::words;
use crate::toolset::dispatch::{Ending, OpenCall, run};
use crate::work::{Outage, State, Status, Tracker};
use crate::{Content, Output};

/// How long a call with no ticket to give waits for Redis to come back.
const LONGEST_OUTAGE: Duration = Duration::from_secs(25);

/// How long an answer waits for Redis to hear that it is delivered. Redis is told in any case.
const LONGEST_CLAIM: Duration = Duration::from_millis(100);

/// How long a call waits for work, and what it is told after that.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    /// It gets the work's ticket.
    HandOffAt(Instant),
    /// It gets `timed_out`.
    TimeOutAt(Instant),
    Unlimited,
}

impl Patience {
    pub(super) async fn runs_out(self) {
        match self {
            Self::HandOffAt(time) | Self::TimeOutAt(time) => sleep_until(time).await,
            Self::Unlimited => pending().await,
        }
    }
}

/// A time that far from `start`, or one that never comes.
pub(super) fn after(start: Instant, wait: Duration) -> Instant {
    const DECADES: Duration = Duration::from_secs(1 << 30);
    start + wait.min(DECADES)
}

/// Tells the work if the call is dropped while it waits.
struct AbandonOnDrop<'a> {
    tracker: &'a mut dyn Tracker,
    is_armed: bool,
}

impl Drop for AbandonOnDrop<'_> {
    fn drop(&mut self) {
        if self.is_armed {
            self.tracker.abandon();
        }
    }
}

impl OpenCall {
    /// The hand-off counts from the call's arrival, as a client's timeout does.
    pub(super) fn hand_off_after(&self, wait: Duration) -> Patience {
        Patience::HandOffAt(after(self.arrived.unwrap_or_else(Instant::now), wait))
    }

    /// Waits for the work, and gives its result if that comes in time.
    pub(super) async fn collect(
        &self,
        mut tracker: Box<dyn Tracker>,
        patience: Patience,
    ) -> Ending {
        match self.wait(&mut *tracker, patience).await {
            Ok(state) => self.deliver(tracker, state.status).await,
            Err(ending) => ending,
        }
    }

    /// Gives the state of the work once it is over. The error ends the call without its result.
    pub(super) async fn wait(
        &self,
        tracker: &mut dyn Tracker,
        patience: Patience,
    ) -> Result<State, Ending> {
        let mut guard = AbandonOnDrop {
            tracker,
            is_armed: true,
        };
        let waited = self.watch(guard.tracker, patience).await;
        guard.is_armed = false;
        waited
    }

    async fn watch(&self, tracker: &mut dyn Tracker, patience: Patience) -> Result<State, Ending> {
        let context = &self.invocation.context;
        let mut connection = context.connection().clone();
        let (mut is_due, mut last_news) = (false, Instant::now());
        loop {
            tracker.set_waiting(!connection.is_broken());
            let state = match tracker.read().await {
                Ok(Some(state)) => state,
                Ok(None) => return Err(self.lost()),
                Err(_) => {
                    let is_hopeless = matches!(patience, Patience::Unlimited)
                        && last_news.elapsed() > LONGEST_OUTAGE;
                    if is_due || is_hopeless {
                        return Err(self.give_up(tracker, patience, None).await);
                    }
                    is_due = self.pause(tracker, &mut connection, patience).await;
                    continue;
                }
            };
            last_news = Instant::now();
            if !matches!(state.status, Status::Working) {
                return Ok(state);
            }
            if let Some(progress) = &state.progress {
                context.progress(progress.done, progress.total, &progress.message);
            }
            if !state.questions.is_empty() {
                self.relay(tracker, state.questions).await?;
            } else if is_due {
                return Err(self.give_up(tracker, patience, Some(&state)).await);
            } else {
                is_due = self.pause(tracker, &mut connection, patience).await;
            }
        }
    }

    /// Waits until the work is worth reading again, and says whether the call must be answered.
    async fn pause(
        &self,
        tracker: &mut dyn Tracker,
        connection: &mut Connection,
        patience: Patience,
    ) -> bool {
        // Work in this process ends with the server, and says so itself.
        let outlives_the_server = !tracker.is_local();
        tokio::select! {
            biased;
            () = patience.runs_out() => true,
            () = self.serving.aborted.wait(), if outlives_the_server => true,
            () = connection.changed() => false,
            () = tracker.changed() => false,
        }
    }

    /// Takes the work's questions to the user. A form stays open past the time for the hand-off.
    async fn relay(
        &self,
        tracker: &mut dyn Tracker,
        questions: Map<String, Value>,
    ) -> Result<(), Ending> {
        let work = AskingWork {
            id: tracker.id().to_owned(),
            process: self.toolset.0.usage.work.process(),
            keys: questions.keys().cloned().collect(),
        };
        let first = work.keys[0].clone();
        let identity = run::identity(&self.tool, &self.invocation);
        let relayed = tokio::select! {
            biased;
            relayed = self.invocation.context.relay(work, questions, identity) => relayed,
            () = needs_no_answer(tracker, &first) => return Ok(()),
        };
        match relayed {
            Relayed::NextRound(question) => {
                tracker.end_round().await;
                Err(Ending::Question(Box::new(question)))
            }
            Relayed::Answers(answers) => self.pass_on(tracker, &answers).await,
        }
    }

    pub(super) async fn pass_on(
        &self,
        tracker: &mut dyn Tracker,
        answers: &Map<String, Value>,
    ) -> Result<(), Ending> {
        tracker.answer(answers).await.map_err(unconfirmed)
    }

    /// `state` is `None` if the store is not answering.
    pub(super) async fn give_up(
        &self,
        tracker: &mut dyn Tracker,
        patience: Patience,
        state: Option<&State>,
    ) -> Ending {
        match patience {
            Patience::HandOffAt(_) => {
                tracker.hand_off().await;
                self.still_running(tracker.id(), state)
            }
            Patience::TimeOutAt(_) => self.timed_out(&builtin::TIMED_OUT_BUT_RUNNING),
            Patience::Unlimited => Ending::failure(builtin::WORK_UNCONFIRMED.fill(&[])),
        }
    }

    fn still_running(&self, ticket: &str, state: Option<&State>) -> Ending {
        let so_far = match state {
            Some(State {
                progress: Some(progress),
                ..
            }) => progress.to_string(),
            Some(state) => format!("after {}", whole_seconds(state.age)),
            None => "with no news of it".to_owned(),
        };
        // Progress was redacted when it was reported, by the call that knew its secrets.
        let failure = Failure::still_running(&so_far, ticket).verbatim();
        if self.tool.tickets.is_none() {
            return Ending::failure(failure);
        }
        // Some clients lock a server after three errors in a row.
        let outgoing = self
            .site()
            .reply_to(&Redactor::empty(), &failure.into(), None);
        let text = Content::text(outgoing.reply.for_model().unwrap_or_default());
        self.to_result(Output::new(Body::Content(vec![text])).meta(TICKET_KEY, ticket))
    }

    /// For work that is over.
    pub(super) async fn deliver(&self, tracker: Box<dyn Tracker>, status: Status) -> Ending {
        let connection = self.invocation.context.connection();
        if connection.is_broken() {
            // The session keeps the answer, and the client may yet resume the stream.
            let (mut tracker, was_answered) = (tracker, connection.clone().was_answered());
            tracker.set_waiting(false);
            let lifetime = self.toolset.limits().tasks.result_lifetime;
            tokio::spawn(async move {
                if tokio::time::timeout(lifetime, was_answered).await == Ok(true) {
                    tracker.claim().await;
                }
            });
        } else {
            // A call that is cancelled in this wait has claimed what it never got, so it is short.
            let _ = tokio::time::timeout(LONGEST_CLAIM, tracker.claim()).await;
        }
        match status {
            Status::Ended(outcome) => {
                Ending::Collected(Box::new(Arc::unwrap_or_clone(outcome).outgoing))
            }
            Status::Lost(reply) => Ending::Lost(Box::new(Arc::unwrap_or_clone(reply))),
            Status::Working | Status::Cancelled => self.lost(),
        }
    }

    pub(super) fn lost(&self) -> Ending {
        Ending::failure(match self.tool.tickets {
            Some(_) => builtin::TICKET_LOST.fill(&[]),
            None => builtin::WORK_LOST.fill(&[]),
        })
    }
}

/// An outage while some work's function waits or runs, when to call again would start it anew.
pub(super) fn unconfirmed(Outage(cause): Outage) -> Ending {
    let failure = builtin::WORK_UNCONFIRMED.fill(&[]);
    Ending::failure(Raised { failure, cause })
}

/// Resolves when the question with this key is no longer open.
async fn needs_no_answer(tracker: &mut dyn Tracker, key: &str) {
    loop {
        tracker.changed().await;
        match tracker.read().await {
            Ok(Some(state))
                if matches!(state.status, Status::Working) && state.questions.contains_key(key) => {
            }
            Ok(_) => return,
            Err(_) => {}
        }
    }
}

pub(super) fn whole_seconds(duration: Duration) -> String {
    words::duration(Duration::from_secs(duration.as_secs().max(1)))
}
