//! Tracking work by its record, from any replica.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::time::{Instant, sleep};

use super::script::{Step, Steps, Stored, StoredRow};
use crate::work::store::Pending;
use crate::work::{Outage, State, Tracker};

const FIRST_PAUSE: Duration = Duration::from_millis(20);

/// The record that an id would lead to, for one owner.
pub(super) struct Record {
    steps: Steps,
    id: String,
    owner: String,
    /// The name under which this call tells the record, at each read, that it still waits.
    waiter: Option<String>,
    pause: Duration,
}

pub(super) fn random_token() -> String {
    format!("{:016x}", RandomState::new().hash_one(()))
}

impl Record {
    pub(super) fn new(steps: &Steps, id: &str, owner: String, waiter: Option<String>) -> Self {
        Self {
            steps: steps.clone(),
            id: id.to_owned(),
            owner,
            waiter,
            pause: FIRST_PAUSE,
        }
    }

    fn step(&self, name: &str) -> Step {
        let mut step = self.steps.step(name, &self.id);
        step.arg(&self.owner);
        step
    }

    fn insist(&self, name: &'static str, arguments: Vec<String>) -> Pending<'static, ()> {
        let (id, owner) = (self.id.clone(), self.owner.clone());
        self.steps.insist(move |steps| {
            let mut step = steps.step(name, &id);
            step.arg(&owner).arg(&arguments);
            step
        })
    }

    fn leave(&mut self, how: &str) -> Pending<'static, ()> {
        let waiter = self.waiter.take().unwrap_or_default();
        self.insist("leave", vec![waiter, how.to_owned()])
    }
}

impl Tracker for Record {
    fn id(&self) -> &str {
        &self.id
    }

    fn is_local(&self) -> bool {
        false
    }

    fn set_waiting(&mut self, is_waiting: bool) {
        if is_waiting {
            self.waiter.get_or_insert_with(random_token);
        } else if self.waiter.is_some() {
            drop(self.leave(""));
        }
    }

    /// Redis may have lost the record, so its replica gets a grace to write it anew.
    fn read(&self) -> Pending<'_, Result<Option<State>, Outage>> {
        Box::pin(async {
            let mut step = self.step("read");
            step.arg(self.waiter.as_deref().unwrap_or_default());
            let mut missing_since = None;
            loop {
                if let Some(row) = self.steps.run::<Option<StoredRow>>(&step).await? {
                    let unreadable = || Outage("the record of a task cannot be read".to_owned());
                    return Stored::from(row)
                        .into_state()
                        .map(Some)
                        .ok_or_else(unreadable);
                }
                if missing_since.get_or_insert_with(Instant::now).elapsed() >= self.steps.grace() {
                    return Ok(None);
                }
                sleep(self.steps.pause()).await;
            }
        })
    }

    /// Much work ends soon after it has its answer, so the first pauses are short.
    fn changed(&mut self) -> Pending<'_, ()> {
        self.pause = (2 * self.pause).min(self.steps.pause());
        Box::pin(sleep(self.pause))
    }

    /// Only the responses to open questions are stored, so that a caller cannot fill the record.
    fn answer<'a>(&'a self, responses: &'a Map<String, Value>) -> Pending<'a, Result<(), Outage>> {
        Box::pin(async {
            let Some(state) = self.read().await? else {
                return Ok(());
            };
            let mut step = self.step("answer");
            for key in state.questions.keys() {
                if let Some(response) = responses.get(key) {
                    step.arg(key).arg(response.to_string());
                }
            }
            self.steps.run(&step).await
        })
    }

    fn cancel(&self) -> Pending<'_, Result<(), Outage>> {
        Box::pin(async { self.steps.run(&self.step("cancel")).await })
    }

    fn abandon(&mut self) {
        drop(self.leave("abandon"));
    }

    fn hand_off(&mut self) -> Pending<'_, ()> {
        self.leave("hand_off")
    }

    fn end_round(&mut self) -> Pending<'_, ()> {
        self.leave("")
    }

    fn claim(&self) -> Pending<'_, ()> {
        self.insist("claim", Vec::new())
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        self.set_waiting(false);
    }
}
