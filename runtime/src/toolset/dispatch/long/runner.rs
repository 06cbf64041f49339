//! Running the function on a Tokio task of its own, and keeping its result.

use std::pin::pin;
use std::sync::Arc;

use tracing::Instrument;

use crate::arguments::Values;
use crate::panic;
use crate::toolset::dispatch::{CancelOnDrop, Ending};
use crate::work::{HeldArguments, Status, Store, Work};

/// Work that has a place in the store, and all that its function needs to begin.
pub(super) struct Runner {
    stored: Stored,
    values: Values,
    held: HeldArguments,
}

/// Some work's place in the store, until this is dropped.
struct Stored {
    work: Arc<Work>,
    store: Arc<dyn Store>,
}

impl Runner {
    pub(super) fn new(
        work: Arc<Work>,
        store: Arc<dyn Store>,
        values: Values,
        held: HeldArguments,
    ) -> Self {
        let stored = Stored { work, store };
        Self {
            stored,
            values,
            held,
        }
    }

    pub(super) fn spawn(self, call: CancelOnDrop) -> Arc<Work> {
        let Self {
            stored,
            values,
            held,
        } = self;
        let work = Arc::clone(&stored.work);
        let serving = Arc::clone(&call.serving);
        let busy = serving.busy();
        tokio::spawn(async move {
            let Stored { work, store } = &stored;
            let following = work.follow(&call.invocation.context);
            let closing = async {
                serving.closing.wait().await;
                work.mailbox.close();
                std::future::pending().await
            };
            // The `after` hooks are part of `run`, so the lease is renewed while they take their
            // time.
            let renewing = store.follow(work);
            // Tokio keeps a new task for the thread that spawned it, which the function may be
            // about to hold up.
            if !renewing.is_empty() {
                tokio::task::yield_now().await;
            }
            let status = tokio::select! {
                status = run(work, call, values) => status,
                never = following => match never {},
                never = closing => never,
            };
            drop((renewing, held));
            tokio::select! {
                biased;
                () = store.end(work, status) => {}
                () = serving.aborted.wait() => {}
            }
            drop((busy, serving));
            store.keep(work).await;
        });
        work
    }
}

/// Dropping the call is what counts it as cancelled, and tells a plain function so.
async fn run(work: &Work, call: CancelOnDrop, values: Values) -> Status {
    let ending = {
        let running = pin!(call.run(values).instrument(call.trace.span.clone()));
        tokio::select! {
            biased;
            () = work.cancelled.wait() => return Status::Cancelled,
            () = call.serving.aborted.wait() => return work.lost(),
            caught = panic::catch_async(running) => caught.unwrap_or_else(Ending::failure),
        }
    };
    Status::Ended(Arc::new(call.disarm().finish(ending).await))
}

/// If the Tokio task is dropped early, as when its runtime shuts down, whoever waits is still told.
impl Drop for Stored {
    fn drop(&mut self) {
        self.work.end(self.work.lost());
        self.store.forget(&self.work);
    }
}
