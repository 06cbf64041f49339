//! Taking the questions in a [`Mailbox`](super::Mailbox) to the user of one call.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::ask::{Route, UNSUPPORTED, authors_key, elicit};
use super::{CallIdentity, Delivery, Elicitation};
use crate::{InputRequired, ToolContext};

pub(crate) enum Relayed {
    /// The responses to some of the questions, by key.
    Answers(Map<String, Value>),
    /// The call must end with the questions, and will come again with the answers.
    NextRound(InputRequired),
}

/// The work that a round's questions came from. It is sealed with them, so that their answers hold
/// for no other.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct AskingWork {
    pub(crate) id: String,
    /// Tells work that has expired from work that this process never had.
    pub(crate) process: u64,
    /// The keys of the questions that were sent.
    pub(crate) keys: Vec<String>,
}

impl Elicitation {
    /// Whether this round's state names a function that waits.
    pub(crate) fn answers_work(&self) -> bool {
        self.state().round.work.is_some()
    }

    /// Whether this round has brought a response to the mailbox's question with this key.
    pub(crate) fn has_response(&self, key: &str) -> bool {
        match &self.delivery {
            Delivery::Rounds { responses, .. } => responses.contains_key(authors_key(key)),
            _ => false,
        }
    }

    /// What this round has brought for these questions of a mailbox. Each response is given once,
    /// so one that does not fit its form leaves the next attempt open.
    fn take_responses(&self, keys: &[String]) -> Map<String, Value> {
        let mut found = Map::new();
        let Delivery::Rounds { responses, .. } = &self.delivery else {
            return found;
        };
        for key in keys {
            if let Some((shown, response)) = responses.get_key_value(authors_key(key))
                && self.state().passed_on.insert(shown.clone())
            {
                found.insert(key.clone(), response.clone());
            }
        }
        found
    }
}

impl ToolContext {
    /// The work whose questions this round answers, and the responses to those that were sent.
    pub(crate) fn answered_work(&self) -> Option<(AskingWork, Map<String, Value>)> {
        let elicitation = self.elicitation();
        let work = elicitation.state().round.work.clone()?;
        let responses = elicitation.take_responses(&work.keys);
        Some((work, responses))
    }

    pub(crate) async fn relay(
        &self,
        work: AskingWork,
        requests: Map<String, Value>,
        call: CallIdentity<'_>,
    ) -> Relayed {
        let elicitation = self.elicitation();
        let mut answers = Map::new();
        match self.route() {
            Route::Nowhere => {
                for key in work.keys {
                    answers.insert(key, json!({ "action": UNSUPPORTED }));
                }
            }
            // One at a time, since an answer may make the other questions needless.
            Route::Live(client) => {
                if let Some((key, request)) = requests.into_iter().next() {
                    let response = elicit(client, request["params"].clone()).await;
                    answers.insert(key, response.unwrap_or(json!({ "action": "cancel" })));
                }
            }
            Route::Rounds => {
                if elicitation.is_answered_beforehand() {
                    answers = elicitation.take_responses(&work.keys);
                }
                if answers.is_empty() {
                    elicitation.state().round.work = Some(work);
                    let shown = requests
                        .into_iter()
                        .map(|(key, request)| (authors_key(&key).to_owned(), request));
                    return Relayed::NextRound(elicitation.end_round(shown.collect(), call));
                }
            }
        }
        Relayed::Answers(answers)
    }
}
