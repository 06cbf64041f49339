//! A call that waits for work, on behalf of a client with no tasks.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::time::Sleep;

use crate::Reply;
use crate::context::elicitation::Relayed;
use crate::failure::builtin;
use crate::output::FirstBlock;
use crate::reply::Outgoing;
use crate::text::words;
use crate::toolset::dispatch::{Ending, OpenCall};
use crate::work::{State, Status, Tracker};

/// Whether a call has seen its work running. A result that nobody waited for may be stale, and must
/// not pass for new.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Joined {
    InTime,
    Late,
}

pub(super) enum Waited {
    /// The work's own half of the call has counted, logged and reported this reply.
    Delivered(Outgoing),
    /// The wait ends without the work's reply, and is to be finished as a call of its own.
    Ended(Ending),
}

impl OpenCall {
    pub(super) async fn wait(
        &self,
        tracker: &mut dyn Tracker,
        mut joined: Joined,
        time_left: Duration,
    ) -> Waited {
        let mut hand_off = pin!(tokio::time::sleep(time_left));
        let mut is_due = false;
        loop {
            let state = match tracker.read().await {
                Ok(Some(state)) => state,
                Ok(None) => return lost(tracker).await,
                Err(outage) if is_due => return Waited::Ended(Ending::failure(outage)),
                Err(_) => {
                    is_due = pause(tracker, hand_off.as_mut()).await;
                    continue;
                }
            };
            match state.status {
                Status::Working => joined = Joined::InTime,
                Status::Ended(outgoing) => {
                    tracker.release().await;
                    let mut outgoing = Arc::unwrap_or_clone(outgoing);
                    if joined == Joined::Late {
                        self.add_age(&mut outgoing, state.age);
                    }
                    return Waited::Delivered(outgoing);
                }
                Status::Lost(_) | Status::Cancelled => return lost(tracker).await,
            }
            if let Some(progress) = &state.progress {
                let context = &self.invocation.context;
                context.progress(progress.done, progress.total, &progress.message);
            }
            if !state.questions.is_empty() {
                if let Some(ending) = self
                    .relay(tracker, state.questions, hand_off.as_mut())
                    .await
                {
                    return Waited::Ended(ending);
                }
            } else if is_due {
                tracker.hand_off().await;
                return Waited::Ended(still_running(&state));
            } else {
                is_due = pause(tracker, hand_off.as_mut()).await;
            }
        }
    }

    /// Takes the work's questions to the user. It gives an ending if the call cannot go on waiting.
    async fn relay(
        &self,
        tracker: &mut dyn Tracker,
        questions: Map<String, Value>,
        hand_off: Pin<&mut Sleep>,
    ) -> Option<Ending> {
        let context = &self.invocation.context;
        let (id, asked) = (tracker.id().to_owned(), questions.keys().next()?.clone());
        let relayed = tokio::select! {
            biased;
            relayed = context.relay(&id, questions, self.identity()) => relayed,
            () = watch_while_asking(tracker, &asked, hand_off) => return None,
        };
        let ending = match relayed {
            Relayed::NextRound(question) => Ending::Question(Box::new(question)),
            Relayed::Answers(answers) => Ending::failure(tracker.answer(&answers).await.err()?),
        };
        tracker.hand_off().await;
        Some(ending)
    }

    fn add_age(&self, outgoing: &mut Outgoing, age: Duration) {
        let note = format!(
            "This is the result of work that began {} ago. Call again if you need a newer one.",
            whole_seconds(age)
        );
        outgoing.first_block = FirstBlock::Unknown;
        match &mut outgoing.reply {
            Reply::Success(success) => self.finisher().add_note(success, note),
            Reply::Failure(report) => report.add_note(&note),
            _ => {}
        }
    }
}

async fn lost(tracker: &dyn Tracker) -> Waited {
    tracker.release().await;
    Waited::Ended(Ending::failure(builtin::WORK_LOST.fill(&[])))
}

/// Resolves when the question with this key needs no answer any more. The form stays open past the
/// time for the hand-off. But if the client gives up on the call after that, the work must go on.
async fn watch_while_asking(tracker: &mut dyn Tracker, key: &str, mut hand_off: Pin<&mut Sleep>) {
    let mut is_handed_off = false;
    loop {
        if is_handed_off {
            tracker.changed().await;
        } else if pause(tracker, hand_off.as_mut()).await {
            tracker.hand_off().await;
            is_handed_off = true;
        }
        match tracker.read().await {
            Ok(Some(state))
                if matches!(state.status, Status::Working) && state.questions.contains_key(key) => {
            }
            Ok(_) => return,
            Err(_) => {}
        }
    }
}

/// Waits until the work is worth reading again, and says whether the hand-off is due.
async fn pause(tracker: &mut dyn Tracker, hand_off: Pin<&mut Sleep>) -> bool {
    tokio::select! {
        biased;
        () = hand_off => true,
        () = tracker.changed() => false,
    }
}

fn still_running(state: &State) -> Ending {
    let age = whole_seconds(state.age);
    let so_far = match &state.progress {
        Some(progress) => format!("after {age}, {progress}"),
        None => format!("after {age}"),
    };
    Ending::failure(builtin::STILL_RUNNING.fill_with(so_far))
}

fn whole_seconds(duration: Duration) -> String {
    words::duration(Duration::from_secs(duration.as_secs().max(1)))
}
