//! Work, in the process that runs it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::sync::watch;
use tokio::time::Instant;

use super::state::Timestamp;
use super::{State, Status};
use crate::context::elicitation::Mailbox;
use crate::failure::Raised;
use crate::flag::Flag;
use crate::{Reply, ToolContext};

/// Stands for a caller, a tool and its arguments, which may hold secrets and may be large.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct CallDigest(pub(super) String);

/// How the caller comes back for the result.
pub(crate) enum Claim {
    /// With `tasks/get`.
    ById,
    /// With an equal call.
    ByCall {
        call: CallDigest,
        /// When the work is handed off at the latest.
        #[cfg_attr(not(feature = "redis"), expect(dead_code))]
        hand_off_in: Duration,
    },
}

pub(crate) struct Work {
    pub(super) id: String,
    /// Who may ask after it. Anonymous callers are one owner, and for them the id is the
    /// credential.
    pub(super) owner: String,
    /// Whose limit it counts against.
    pub(super) caller: String,
    pub(super) claim: Claim,
    /// What the caller is told if this process stops first. No other may have the tool, to write it
    /// then.
    pub(super) if_lost: Arc<Reply>,
    began: Instant,
    state: watch::Sender<State>,
    pub(crate) mailbox: Arc<Mailbox>,
    pub(crate) handed_off: Flag,
    pub(crate) cancelled: Flag,
    /// Nobody will ask after it again.
    pub(crate) released: Flag,
}

impl Work {
    /// The questions of this context go to the work's mailbox from now on.
    pub(crate) fn new(
        context: &ToolContext,
        scopes: &[String],
        claim: Claim,
        if_lost: Reply,
    ) -> Result<Self, Raised> {
        let mut id = [0; 16];
        getrandom::fill(&mut id)
            .map_err(|error| Raised::fault("no_task_id", format!("no random bytes: {error}")))?;
        let state = State::new(scopes.to_vec(), Timestamp::now());
        Ok(Self {
            id: format!("{:032x}", u128::from_le_bytes(id)),
            owner: context.caller().owner(),
            caller: context.caller().label(),
            claim,
            if_lost: Arc::new(if_lost),
            began: Instant::now(),
            state: watch::Sender::new(state),
            mailbox: context.elicitation().open_mailbox(),
            handed_off: Flag::default(),
            cancelled: Flag::default(),
            released: Flag::default(),
        })
    }

    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    pub(super) fn call(&self) -> Option<&CallDigest> {
        match &self.claim {
            Claim::ById => None,
            Claim::ByCall { call, .. } => Some(call),
        }
    }

    pub(crate) fn state(&self) -> State {
        State {
            age: self.began.elapsed(),
            ..self.state.borrow().clone()
        }
    }

    /// The state as it was when the work began. By now it may have ended, and only `tasks/get` may
    /// say how.
    pub(crate) fn first_state(&self) -> State {
        let state = self.state.borrow();
        State::new(state.scopes.clone(), state.created)
    }

    pub(super) fn changes(&self) -> watch::Receiver<State> {
        self.state.subscribe()
    }

    /// Work that has ended changes no more.
    fn update(&self, change: impl FnOnce(&mut State)) {
        self.state.send_if_modified(|state| {
            let is_working = matches!(state.status, Status::Working);
            if is_working {
                change(state);
                state.updated = Timestamp::now();
            }
            is_working
        });
    }

    /// Shows the function's progress and questions in the state. It must be called before the
    /// function is.
    pub(crate) fn follow(
        &self,
        context: &ToolContext,
    ) -> impl Future<Output = Infallible> + use<'_> {
        let mut progress = context.watch_progress();
        let mut questions = self.mailbox.changes();
        async move {
            loop {
                tokio::select! {
                    Ok(()) = progress.changed() => {
                        let latest = progress.borrow_and_update().clone();
                        self.update(|state| state.progress = latest);
                    }
                    _ = questions.changed() => self.show_questions(),
                }
            }
        }
    }

    pub(super) fn show_questions(&self) {
        let open = || self.mailbox.open_requests();
        if self.state.borrow().questions != open() {
            self.update(|state| state.questions = open());
        }
    }

    pub(super) fn answer(&self, responses: &Map<String, Value>) {
        for (key, response) in responses {
            self.mailbox.answer(key, response);
        }
    }

    pub(crate) fn lost(&self) -> Status {
        Status::Lost(Arc::clone(&self.if_lost))
    }

    pub(crate) fn end(&self, status: Status) {
        self.update(|state| state.status = status);
    }
}
