//! Taking the questions in a [`Mailbox`](super::Mailbox) to the user of one call.

use serde_json::{Map, Value, json};

use super::ask::{Route, UNSUPPORTED, elicit};
use super::{AskedQuestion, CallIdentity};
use crate::{InputRequired, ToolContext};

pub(crate) enum Relayed {
    /// The responses to some of the questions, by key.
    Answers(Map<String, Value>),
    /// The call must end with the questions, and will come again with the answers.
    NextRound(InputRequired),
}

impl ToolContext {
    /// The id of the work whose questions this round of the call answers.
    pub(crate) fn answered_work(&self) -> Option<String> {
        let state = self.elicitation().state();
        state
            .asked
            .values()
            .find_map(|question| question.work.clone())
    }

    /// `work` is the id of the work that asks, so that an answer holds for no other.
    pub(crate) async fn relay(
        &self,
        work: &str,
        requests: Map<String, Value>,
        call: CallIdentity<'_>,
    ) -> Relayed {
        let mut answers = Map::new();
        match self.route() {
            Route::Nowhere => {
                for key in requests.keys() {
                    answers.insert(key.clone(), json!({ "action": UNSUPPORTED }));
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
                let elicitation = self.elicitation();
                for key in requests.keys() {
                    if let Some(response) = elicitation.response_to(key, work) {
                        answers.insert(key.clone(), response);
                    }
                }
                if answers.is_empty() {
                    for key in requests.keys() {
                        let question = AskedQuestion {
                            question: work.to_owned(),
                            response: None,
                            work: Some(work.to_owned()),
                        };
                        elicitation.state().asked.insert(key.clone(), question);
                    }
                    return Relayed::NextRound(elicitation.end_round(requests, call));
                }
            }
        }
        Relayed::Answers(answers)
    }
}
