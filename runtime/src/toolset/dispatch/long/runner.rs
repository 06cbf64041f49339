//! Running the function on a Tokio task of its own, and keeping its result.

use std::pin::pin;
use std::sync::Arc;

use tracing::Instrument;

use crate::arguments::Values;
use crate::panic;
use crate::toolset::dispatch::{Ending, OpenCall};
use crate::work::{HeldArguments, Status, Store, Work};

/// Work that has a place in the store.
pub(super) struct Runner {
    work: Arc<Work>,
    store: Arc<dyn Store>,
}

impl Runner {
    pub(super) fn new(work: Arc<Work>, store: Arc<dyn Store>) -> Self {
        Self { work, store }
    }

    pub(super) fn spawn(self, call: OpenCall, values: Values, held: HeldArguments) {
        let serving = Arc::clone(&call.serving);
        let busy = serving.busy();
        tokio::spawn(async move {
            let Self { work, store } = &self;
            let following = work.follow(&call.invocation.context);
            let closing = async {
                serving.closing.wait().await;
                work.mailbox.close();
                std::future::pending().await
            };
            // The `after` hooks are part of `run`, so the lease is renewed while they take their time.
            let renewing = store.follow(work);
            // Tokio keeps a new task for the thread that spawned it, which the function may be about to hold up.
            if !renewing.is_empty() {
                tokio::task::yield_now().await;
            }
            let status = tokio::select! {
                status = self.run(call, values) => status,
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
    }

    /// Dropping the call is what counts it as cancelled, and tells a plain function so.
    async fn run(&self, mut call: OpenCall, values: Values) -> Status {
        let ending = {
            let running = pin!(call.run(values).instrument(call.trace.span.clone()));
            tokio::select! {
                biased;
                () = self.work.cancelled.wait() => return Status::Cancelled,
                () = call.serving.aborted.wait() => return self.lost(),
                caught = panic::catch_async(running) => caught.unwrap_or_else(Ending::failure),
            }
        };
        Status::Ended(Arc::new(call.finish(ending).await))
    }

    fn lost(&self) -> Status {
        Status::Lost(Arc::clone(&self.work.if_lost))
    }
}

/// If the Tokio task is dropped early, as when its runtime shuts down, whoever waits is still told.
impl Drop for Runner {
    fn drop(&mut self) {
        self.work.end(self.lost());
        self.store.forget(&self.work);
    }
}
