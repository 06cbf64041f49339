//! What a server or a mount lends to the calls that it serves.

use std::sync::{Arc, LazyLock};

use tokio::sync::watch;

use super::dispatch::Threads;
use crate::Reply;
use crate::flag::Flag;

/// Says why the transport could not send this reply.
type CheckReply = fn(&Reply) -> Result<(), String>;

pub(crate) struct Serving {
    pub(super) threads: Threads,
    /// `finish` applies it, so that such a reply is counted and logged as the server fault that it
    /// is.
    pub(super) check_reply: CheckReply,
    /// Each [`Busy`] is a receiver of this.
    background: watch::Sender<()>,
    /// No more requests will come. Subscriptions end, and questions are interrupted.
    pub(crate) closing: Flag,
    /// The time to finish is over, and every function is cut off.
    pub(crate) aborted: Flag,
}

/// Held by whatever goes on after its request, and should be waited for at shutdown: writes, tasks
/// and `after` hooks.
#[derive(Clone)]
pub(super) struct Busy {
    _background: watch::Receiver<()>,
}

impl Serving {
    pub(crate) fn new(threads: Threads, check_reply: CheckReply) -> Self {
        Self {
            threads,
            check_reply,
            background: watch::Sender::new(()),
            closing: Flag::default(),
            aborted: Flag::default(),
        }
    }

    pub(super) fn without_transport() -> Arc<Self> {
        static SERVING: LazyLock<Arc<Serving>> =
            LazyLock::new(|| Arc::new(Serving::new(Threads::OfTheRuntime, |_| Ok(()))));
        Arc::clone(&SERVING)
    }

    pub(super) fn has_transport(&self) -> bool {
        !matches!(self.threads, Threads::OfTheRuntime)
    }

    pub(super) fn busy(&self) -> Busy {
        Busy {
            _background: self.background.subscribe(),
        }
    }

    /// Resolves when nothing is [`Busy`].
    #[cfg(feature = "rmcp3")]
    pub(crate) async fn idle(&self) {
        self.background.closed().await;
    }
}
