//! The stream that a call's answer goes out on, in a session.
//!
//! Outside a session, a client that hangs up has cancelled its call. In one it may come back and
//! resume the stream, so the call goes on, and only learns from here that nobody is listening.

use tokio::sync::watch;

#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "http"), allow(dead_code))]
pub(crate) enum ConnectionState {
    Open,
    Broken,
    /// The answer has gone out.
    Answered,
}

/// The default is that of a call with no session, which never breaks.
#[derive(Clone, Default)]
pub(crate) struct Connection(Option<watch::Receiver<ConnectionState>>);

impl Connection {
    #[cfg(feature = "http")]
    pub(crate) fn open() -> (watch::Sender<ConnectionState>, Self) {
        let (sender, receiver) = watch::channel(ConnectionState::Open);
        (sender, Self(Some(receiver)))
    }

    pub(crate) fn can_break(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn is_broken(&self) -> bool {
        let state = self.0.as_ref();
        state.is_some_and(|state| *state.borrow() == ConnectionState::Broken)
    }

    /// Resolves when it has broken, or has been resumed, since this last resolved.
    pub(crate) async fn changed(&mut self) {
        if let Some(state) = &mut self.0
            && state.changed().await.is_ok()
        {
            return;
        }
        std::future::pending().await
    }

    /// Waits until the session is done with the stream, and says whether the answer went out.
    pub(crate) async fn was_answered(self) -> bool {
        let Some(mut state) = self.0 else {
            return true;
        };
        let answered = state.wait_for(|state| *state == ConnectionState::Answered);
        answered.await.is_ok()
    }
}
