//! Something that happens at most once, and that tasks can wait for.

use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Notify;

#[derive(Default)]
pub(crate) struct Flag {
    is_set: AtomicBool,
    on_set: Notify,
}

impl Flag {
    pub(crate) fn set(&self) {
        self.is_set.store(true, Ordering::SeqCst);
        self.on_set.notify_waiters();
    }

    pub(crate) fn is_set(&self) -> bool {
        self.is_set.load(Ordering::SeqCst)
    }

    pub(crate) async fn wait(&self) {
        // This comes first, so that a `set` just after the check is not missed.
        let notified = self.on_set.notified();
        if !self.is_set() {
            notified.await;
        }
    }
}
