//! Elicitation: the questions that a tool puts to the user in the middle of a call.
//!
//! Before 2026-07-28, the server sends the client a request while the call stays open. Since then,
//! a call goes in *rounds*:
//!
//! 1. The function reaches `cx.ask("confirm", …)`, which has no answer yet. `ask` records the
//!    question here and never returns. The dispatch sees the [`Interruption`], drops the function,
//!    and answers with the question and a sealed copy of all that was asked so far.
//! 2. The client asks its user, and repeats the call with the answer and the sealed state.
//! 3. The function runs again from its start, and this time `ask` finds the answer.
//!
//! The work of a tool that is marked `task` runs only once, so its questions go by way of a
//! [`Mailbox`].
#![cfg_attr(
    not(feature = "rmcp3"),
    expect(dead_code, reason = "only a transport can reach a user")
)]

mod ask;
mod basic_form;
mod form;
mod mailbox;
mod relay;

use std::collections::{BTreeMap, BTreeSet};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

#[cfg(feature = "rmcp3")]
pub(crate) use self::ask::can_elicit;
pub use self::ask::{Answer, Unanswered};
pub(crate) use self::mailbox::Mailbox;
pub(crate) use self::relay::Relayed;
use crate::arguments::Arguments;
use crate::mutex::lock;
use crate::{Caller, InputRequired};

/// How long the user has to answer, unless the server says otherwise.
pub(crate) const TIME_TO_ANSWER: Duration = Duration::from_secs(30 * 60);

/// A client that takes `elicitation/create` requests while a call is open.
pub(crate) trait Client: Send + Sync {
    /// The forms that it can show.
    fn form_support(&self) -> FormSupport;
    fn time_to_answer(&self) -> Duration;
    fn elicit(&self, params: Value) -> Pin<Box<dyn Future<Output = Option<Value>> + Send + '_>>;
}

/// The forms that a client has declared, and that its revision of the protocol has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FormSupport {
    None,
    /// Those of 2025-06-18.
    Basic,
    Full,
}

/// Signs state that travels through the client, so that it opens only for the same `call`, and only
/// for a while.
pub(crate) trait Seal: Send + Sync {
    fn seal(&self, state: &[u8], call: &[u8]) -> String;
    fn open(&self, sealed: &str, call: &[u8]) -> Option<Vec<u8>>;
    fn lifetime(&self) -> Duration;
}

/// How questions reach the user.
#[derive(Default)]
pub(crate) enum Delivery {
    /// There is no client.
    #[default]
    Nowhere,
    /// As requests to the client, while the call stays open.
    Live(Box<dyn Client>),
    /// The call ends with its questions, and comes again with the answers.
    Rounds {
        /// A call with no transport has none, and brings all its answers each time.
        seal: Option<Arc<dyn Seal>>,
        sealed: Option<String>,
        responses: BTreeMap<String, Value>,
    },
}

#[derive(Default)]
pub(crate) struct Elicitation {
    delivery: Delivery,
    state: Mutex<State>,
    /// Set when work that may outlive the call begins.
    mailbox: OnceLock<Arc<Mailbox>>,
}

#[derive(Default)]
struct State {
    /// The questions of this round and of earlier ones, by key.
    asked: BTreeMap<String, AskedQuestion>,
    /// The keys that this run of the function has used.
    keys: BTreeSet<String>,
    /// The requests that this round ends with.
    open: Map<String, Value>,
    /// The author asked for something that cannot be asked.
    fault: Option<String>,
    /// Wakes the dispatch, since `ask` may be called from a task that the tool has spawned.
    dispatch: Option<Waker>,
}

#[derive(Serialize, Deserialize)]
struct AskedQuestion {
    question: String,
    response: Option<Value>,
    /// The id of the work that asked, if the question came from a mailbox.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    work: Option<String>,
}

/// Why the function will not be polled again.
pub(crate) enum Interruption {
    Questions,
    Fault(String),
}

/// Which call this is. Sealed state opens only for the call that it was sealed for.
#[derive(Clone, Copy)]
pub(crate) struct CallIdentity<'a> {
    pub(crate) caller: &'a Caller,
    pub(crate) tool: &'a str,
    pub(crate) arguments: &'a Arguments,
}

impl CallIdentity<'_> {
    pub(crate) fn to_bytes(self) -> Vec<u8> {
        let mut identity = json!([self.caller.owner(), self.tool, self.arguments.json()]);
        identity.sort_all_objects();
        identity.to_string().into_bytes()
    }
}

/// A `requestState` that is forged, expired, or from another call.
pub(crate) struct InvalidState;

impl Elicitation {
    pub(crate) fn new(delivery: Delivery) -> Self {
        Self {
            delivery,
            ..Self::default()
        }
    }

    /// From now on, questions are left in the mailbox that this returns.
    pub(crate) fn open_mailbox(&self) -> Arc<Mailbox> {
        Arc::clone(self.mailbox.get_or_init(Arc::default))
    }

    fn time_to_answer(&self) -> Duration {
        match &self.delivery {
            Delivery::Live(client) => client.time_to_answer(),
            Delivery::Rounds {
                seal: Some(seal), ..
            } => seal.lifetime(),
            _ => TIME_TO_ANSWER,
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Changes the state, and waits for the call to end because of it.
    async fn interrupt<T>(&self, change: impl FnOnce(&mut State)) -> T {
        let dispatch = {
            let mut state = self.state();
            change(&mut state);
            state.dispatch.take()
        };
        if let Some(dispatch) = dispatch {
            dispatch.wake();
        }
        std::future::pending().await
    }

    pub(crate) fn poll_interruption(&self, cx: &Context<'_>) -> Poll<Interruption> {
        let mut state = self.state();
        match state.fault.take() {
            Some(fault) => Poll::Ready(Interruption::Fault(fault)),
            None if !state.open.is_empty() => Poll::Ready(Interruption::Questions),
            None => {
                state.dispatch = Some(cx.waker().clone());
                Poll::Pending
            }
        }
    }

    /// The user's response to this question, if the client has brought one.
    fn response_to(&self, key: &str, question: &str) -> Option<Value> {
        if let Some(earlier) = self.state().asked.get(key) {
            // An answer holds only for the words that it was given to.
            return if earlier.question == question {
                earlier.response.clone()
            } else {
                None
            };
        }
        // A client may answer in the first round, if it knows what will be asked.
        match &self.delivery {
            Delivery::Rounds {
                sealed: None,
                responses,
                ..
            } => responses.get(key).cloned(),
            _ => None,
        }
    }

    fn record(&self, key: &str, question: String, response: Option<Value>) {
        self.state().asked.insert(
            key.to_owned(),
            AskedQuestion {
                question,
                response,
                work: None,
            },
        );
    }

    pub(crate) fn is_in_rounds(&self) -> bool {
        matches!(self.delivery, Delivery::Rounds { .. })
    }

    /// Takes up the earlier rounds, if there were any.
    pub(crate) fn resume(&self, call: CallIdentity<'_>) -> Result<(), InvalidState> {
        let Delivery::Rounds {
            seal: Some(seal),
            sealed: Some(sealed),
            responses,
        } = &self.delivery
        else {
            return Ok(());
        };
        let opened = seal.open(sealed, &call.to_bytes()).ok_or(InvalidState)?;
        let mut asked: BTreeMap<String, AskedQuestion> =
            serde_json::from_slice(&opened).map_err(|_| InvalidState)?;
        for (key, question) in &mut asked {
            if question.response.is_none() {
                question.response = responses.get(key).cloned();
            }
        }
        self.state().asked = asked;
        Ok(())
    }

    /// Ends this round: the open requests, and the state that the next round must bring.
    pub(crate) fn suspend(&self, call: CallIdentity<'_>) -> InputRequired {
        let requests = std::mem::take(&mut self.state().open);
        self.end_round(requests, call)
    }

    fn end_round(&self, requests: Map<String, Value>, call: CallIdentity<'_>) -> InputRequired {
        let mut state = None;
        if let Delivery::Rounds {
            seal: Some(seal), ..
        } = &self.delivery
        {
            let asked = json!(self.state().asked).to_string();
            state = Some(seal.seal(asked.as_bytes(), &call.to_bytes()));
        }
        InputRequired { requests, state }
    }
}
