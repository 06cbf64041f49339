//! The questions of a function that waits for its answers.
//!
//! There may be no call open while it waits. So `ask` leaves the question here. Whoever next asks
//! after the work takes the question to the user, and brings the answer back: a call that waits for
//! the result, or a client that polls its task.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use serde_json::{Map, Value, json};
use tokio::sync::watch;

use crate::flag::Flag;

/// The `action` of the response to a question that the server could not keep open.
pub(super) const INTERRUPTED: &str = "toolfix/interrupted";

#[derive(Default)]
pub(crate) struct Mailbox {
    questions: watch::Sender<BTreeMap<String, Question>>,
    /// How many questions an older client has been sent directly, and has yet to answer.
    sent_directly: AtomicUsize,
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

/// One question that is counted in `sent_directly`, until this is dropped.
pub(super) struct SentDirectly<'a>(&'a Mailbox);

impl Drop for SentDirectly<'_> {
    fn drop(&mut self) {
        self.0.sent_directly.fetch_sub(1, SeqCst);
    }
}

fn has_open(questions: &BTreeMap<String, Question>) -> bool {
    questions.values().any(|it| it.response.is_none())
}

impl Mailbox {
    /// The response to an `elicitation/create` with these `params`, or `None` if none comes in
    /// time.
    pub(super) async fn ask(&self, key: &str, params: Value, timeout: Duration) -> Option<Value> {
        let interrupted = || Some(json!({ "action": INTERRUPTED }));
        if self.closed.is_set() {
            return interrupted();
        }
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
            () = self.closed.wait() => interrupted(),
        }
    }

    pub(super) fn count_direct_question(&self) -> SentDirectly<'_> {
        self.sent_directly.fetch_add(1, SeqCst);
        SentDirectly(self)
    }

    /// Whether the function waits at a question, however that was sent.
    pub(crate) fn is_asking(&self) -> bool {
        self.sent_directly.load(SeqCst) > 0 || !self.open_requests().is_empty()
    }

    /// Resolves when a question lies here with no answer.
    pub(crate) async fn asked(&self) {
        drop(self.changes().wait_for(has_open).await);
    }

    /// Resolves when none does.
    pub(crate) async fn all_answered(&self) {
        drop(self.changes().wait_for(|all| !has_open(all)).await);
    }

    /// The requests that have no answer yet, by key.
    pub(crate) fn open_requests(&self) -> Map<String, Value> {
        let mut requests = Map::new();
        if self.closed.is_set() {
            return requests;
        }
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

    /// Interrupts every question, now and from now on.
    pub(crate) fn close(&self) {
        self.closed.set();
    }
}
