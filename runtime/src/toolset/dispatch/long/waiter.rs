//! A call that waits for work, on behalf of a client with no tasks.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::time::Sleep;

use crate::Reply;
use crate::context::elicitation::Relayed;
use crate::failure::builtin;
use crate::text::words;
use crate::toolset::dispatch::{Ending, OpenCall};
use crate::work::{Handle, State, Status};

/// Whether a call has seen its work running. A result that nobody waited for may be stale, and must not pass for new.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Joined {
    InTime,
    Late,
}

impl OpenCall {
    pub(super) async fn wait(
        &mut self,
        mut handle: Handle,
        mut joined: Joined,
        time_left: Duration,
    ) -> Reply {
        let mut hand_off = pin!(tokio::time::sleep(time_left));
        let mut is_due = false;
        loop {
            let state = match handle.read().await {
                Ok(Some(state)) => state,
                Ok(None) => return self.lost(&handle).await,
                Err(outage) if is_due => return self.finish(Ending::failure(outage)).await,
                Err(_) => {
                    is_due = pause(&mut handle, hand_off.as_mut()).await;
                    continue;
                }
            };
            match state.status {
                Status::Working => joined = Joined::InTime,
                Status::Ended(reply) if joined == Joined::Late => {
                    let reply = self.deliver(&handle, reply).await;
                    return self.with_age(reply, state.age);
                }
                Status::Ended(reply) => return self.deliver(&handle, reply).await,
                Status::Lost(_) | Status::Cancelled => return self.lost(&handle).await,
            }
            if let Some(progress) = &state.progress {
                let context = &self.invocation.context;
                context.progress(progress.done, progress.total, &progress.message);
            }
            if !state.questions.is_empty() {
                if let Some(ending) = self
                    .relay(&mut handle, state.questions, hand_off.as_mut())
                    .await
                {
                    return self.finish(ending).await;
                }
            } else if is_due {
                handle.hand_off().await;
                return self.finish(still_running(&state)).await;
            } else {
                is_due = pause(&mut handle, hand_off.as_mut()).await;
            }
        }
    }

    /// Takes the work's questions to the user. It gives an ending if the call cannot go on waiting.
    async fn relay(
        &self,
        handle: &mut Handle,
        questions: Map<String, Value>,
        hand_off: Pin<&mut Sleep>,
    ) -> Option<Ending> {
        let context = &self.invocation.context;
        let (id, asked) = (handle.id().to_owned(), questions.keys().next()?.clone());
        let relayed = tokio::select! {
            biased;
            relayed = context.relay(&id, questions, self.identity()) => relayed,
            () = watch_while_asking(handle, &asked, hand_off) => return None,
        };
        let ending = match relayed {
            Relayed::NextRound(question) => Ending::Question(Box::new(question)),
            Relayed::Answers(answers) => Ending::failure(handle.answer(&answers).await.err()?),
        };
        handle.hand_off().await;
        Some(ending)
    }

    /// The work's own half of the call has counted, logged and reported this reply.
    async fn deliver(&mut self, handle: &Handle, reply: Arc<Reply>) -> Reply {
        handle.release().await;
        self.is_finished = true;
        Arc::unwrap_or_clone(reply)
    }

    async fn lost(&mut self, handle: &Handle) -> Reply {
        handle.release().await;
        self.finish(Ending::failure(builtin::WORK_LOST.fill(&[])))
            .await
    }

    fn with_age(&self, mut reply: Reply, age: Duration) -> Reply {
        let note = format!(
            "This is the result of work that began {} ago. Call again if you need a newer one.",
            whole_seconds(age)
        );
        match &mut reply {
            Reply::Success(success) => self.finisher().add_note(success, note),
            Reply::Failure(report) => report.add_note(&note),
            _ => {}
        }
        reply
    }
}

/// Resolves when the question with this key needs no answer any more. The form stays open past the time for the
/// hand-off. But if the client gives up on the call after that, the work must go on.
async fn watch_while_asking(handle: &mut Handle, key: &str, mut hand_off: Pin<&mut Sleep>) {
    let mut is_handed_off = false;
    loop {
        if is_handed_off {
            handle.changed().await;
        } else if pause(handle, hand_off.as_mut()).await {
            handle.hand_off().await;
            is_handed_off = true;
        }
        match handle.read().await {
            Ok(Some(state))
                if matches!(state.status, Status::Working) && state.questions.contains_key(key) => {
            }
            Ok(_) => return,
            Err(_) => {}
        }
    }
}

/// Waits until the work is worth reading again, and says whether the hand-off is due.
async fn pause(handle: &mut Handle, hand_off: Pin<&mut Sleep>) -> bool {
    tokio::select! {
        biased;
        () = hand_off => true,
        () = handle.changed() => false,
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
