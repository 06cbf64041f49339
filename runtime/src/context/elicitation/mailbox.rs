//! The questions of work that may outlive its call.
//!
//! Such work cannot run again from its start for each answer, and there may be no call open when it
//! asks. So `ask` leaves the question here, and waits. Whoever next asks after the work takes the
//! question to the user, and brings the answer back: a call that waits for the result, or a client
//! that polls its task.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::sync::watch;

use crate::flag::Flag;

#[derive(Default)]
pub(crate) struct Mailbox {
    questions: watch::Sender<BTreeMap<String, Question>>,
    /// No answer can come any more.
    closed: Flag,
}

pub(crate) struct Question {
    request: Value,
    response: Option<Value>,
}

/// Takes a question back, however the wait for its answer ends.
struct Withdrawal<'a> {
    mailbox: &'a Mailbox,
    key: &'a str,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        self.mailbox.questions.send_modify(|questions| {
            questions.remove(self.key);
        });
    }
}

impl Mailbox {
    /// The response to an `elicitation/create` with these `params`, or `None` if none comes in
    /// time.
    pub(super) async fn ask(&self, key: &str, params: Value, timeout: Duration) -> Option<Value> {
        let question = Question {
            request: json!({ "method": "elicitation/create", "params": params }),
            response: None,
        };
        self.questions.send_modify(|questions| {
            questions.insert(key.to_owned(), question);
        });
        let _withdrawal = Withdrawal { mailbox: self, key };
        let mut changes = self.changes();
        let answered = async {
            let questions = changes.wait_for(|questions| questions[key].response.is_some());
            questions.await.ok()?[key].response.clone()
        };
        tokio::select! {
            biased;
            response = tokio::time::timeout(timeout, answered) => response.ok()?,
            () = self.closed.wait() => None,
        }
    }

    /// The requests that have no answer yet, by key.
    pub(crate) fn open_requests(&self) -> Map<String, Value> {
        let mut requests = Map::new();
        for (key, question) in self.questions.borrow().iter() {
            if question.response.is_none() {
                requests.insert(key.clone(), question.request.clone());
            }
        }
        requests
    }

    /// A response to a question that is not open is ignored.
    pub(crate) fn answer(&self, key: &str, response: &Value) {
        self.questions
            .send_if_modified(|questions| match questions.get_mut(key) {
                Some(question) if question.response.is_none() => {
                    question.response = Some(response.clone());
                    true
                }
                _ => false,
            });
    }

    pub(crate) fn changes(&self) -> watch::Receiver<BTreeMap<String, Question>> {
        self.questions.subscribe()
    }

    /// Leaves every question unanswered, now and from now on.
    pub(crate) fn close(&self) {
        self.closed.set();
    }
}
