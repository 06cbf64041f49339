//! Elicitation: the questions that a tool puts to the user in the middle of a call.
//!
//! Before 2026-07-28, the server sends the client a request while the call stays open. Since then,
//! a call goes in *rounds*: it ends with its questions and some sealed state, and the client
//! repeats it with the answers and that state. Meanwhile the function does one of two things.
//!
//! - It **waits**, and its question lies in a [`Mailbox`]. The state names the work.
//! - It is dropped, and **restarts** in the next round. `ask` records the question here and never
//!   returns, and the dispatch sees the [`Interruption`]. The state has all the answers so far.
//!   This is for hooks, and for functions whose author says that it is safe.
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
use std::hash::{BuildHasher, RandomState};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use self::ask::{Answer, Unanswered};
#[cfg(feature = "rmcp3")]
pub(crate) use self::ask::{can_elicit, interrupted};
pub(crate) use self::mailbox::Mailbox;
pub(crate) use self::relay::{AskingWork, Relayed};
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
    /// Set when a function begins that must not restart.
    waiting: OnceLock<Waiting>,
    mailbox: OnceLock<Arc<Mailbox>>,
}

/// Who takes the questions of a function that waits to the user.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiting {
    /// Its own call, in this round or a later one.
    ForItsCall,
    /// Whichever request next asks after its work.
    ForAnyRequest,
}

/// What the client carries from one round to the next.
#[derive(Default, Serialize, Deserialize)]
struct Round {
    /// It is `None` until a round has ended.
    id: Option<StateId>,
    /// The questions of code that restarts, by key.
    asked: BTreeMap<String, AskedQuestion>,
    work: Option<AskingWork>,
}

/// Tells one sealed state from every other. The oldest is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct StateId {
    pub(crate) issued: SystemTime,
    pub(crate) random: u64,
}

#[derive(Default)]
struct State {
    round: Round,
    /// Whether this round has brought the answer to a question of the last.
    has_new_answer: bool,
    takes_unasked_answers: bool,
    /// The keys of this round's responses that have gone to a mailbox.
    passed_on: BTreeSet<String>,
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
        let identity = (self.caller.owner(), self.tool, self.arguments.json());
        serde_json::to_vec(&identity).expect("text and JSON can be written as JSON")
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

    /// From now on, `ask` waits for its answer, and never interrupts the call.
    pub(crate) fn wait_at_questions(&self, waiting: Waiting) {
        self.waiting.get_or_init(|| waiting);
    }

    /// Lets code that runs a second time in one round use its keys again.
    pub(crate) fn forget_keys(&self) {
        self.state().keys.clear();
    }

    pub(crate) fn mailbox(&self) -> &Arc<Mailbox> {
        self.mailbox.get_or_init(Arc::default)
    }

    /// Whether the function waits for its answers between rounds, when no call is open.
    pub(crate) fn waits_between_rounds(&self) -> bool {
        self.is_in_rounds() && self.waiting.get().is_some()
    }

    pub(crate) fn time_to_answer(&self) -> Duration {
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
        if let Some(earlier) = self.state().round.asked.get(key) {
            // An answer holds only for the words that it was given to.
            return if earlier.question == question {
                earlier.response.clone()
            } else {
                None
            };
        }
        match &self.delivery {
            Delivery::Rounds {
                sealed: None,
                responses,
                ..
            } if self.is_answered_beforehand() || self.state().takes_unasked_answers => {
                responses.get(key).cloned()
            }
            _ => None,
        }
    }

    /// Whether this is a call with no transport, which brings its answers and no state.
    pub(crate) fn is_answered_beforehand(&self) -> bool {
        matches!(self.delivery, Delivery::Rounds { seal: None, .. })
    }

    /// Lets a client answer in its first round, as the protocol's conformance suite does. This is
    /// only for a tool that reads: such an answer has no state, so nothing could stop its second use.
    pub(crate) fn take_unasked_answers(&self) {
        if matches!(&self.delivery, Delivery::Rounds { responses, .. } if !responses.is_empty()) {
            self.state().takes_unasked_answers = true;
        }
    }

    fn record(&self, key: &str, question: String, response: Option<Value>) {
        let asked = AskedQuestion { question, response };
        self.state().round.asked.insert(key.to_owned(), asked);
    }

    /// Whether the client says that this is a later round. [`resume`](Self::resume) checks that.
    pub(crate) fn has_state(&self) -> bool {
        matches!(&self.delivery, Delivery::Rounds { sealed, .. } if sealed.is_some())
    }

    /// The state that this round was resumed from.
    pub(crate) fn state_id(&self) -> Option<StateId> {
        self.state().round.id
    }

    pub(crate) fn has_new_answer(&self) -> bool {
        self.state().has_new_answer
    }

    /// What code that restarts has been told so far, by key. It is input, as the arguments are.
    pub(crate) fn earlier_answers(&self) -> Map<String, Value> {
        let mut answers = Map::new();
        if self.has_state() {
            for (key, asked) in &self.state().round.asked {
                answers.insert(key.clone(), json!(asked.response));
            }
        }
        answers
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
        let state = &mut *self.state();
        state.round = serde_json::from_slice(&opened).map_err(|_| InvalidState)?;
        for (key, question) in &mut state.round.asked {
            if question.response.is_none() {
                question.response = responses.get(key).cloned();
                state.has_new_answer |= question.response.is_some();
            }
        }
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
            let round = &mut self.state().round;
            round.id = Some(StateId {
                issued: SystemTime::now(),
                random: RandomState::new().hash_one(()),
            });
            state = Some(seal.seal(json!(round).to_string().as_bytes(), &call.to_bytes()));
        }
        InputRequired { requests, state }
    }
}
