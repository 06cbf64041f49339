//! Keeping the reading of requests on stdio from running ahead of the runtime.
//!
//! Reading a request is quicker than answering it. Say that 800 arrive at once, each for a result
//! of 1 MiB. All would be started before the first answers showed that the client is not reading,
//! and the limit on unsent bytes would come too late. So only a few requests may be *runnable*: not
//! yet polled, or finished with their answer on its way to the outbox. A call that waits for
//! something is *parked*, and does not count, so slow calls hold up nothing.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};

use tokio::sync::Notify;

const MOST_RUNNABLE: usize = 64;

/// Shared by the transport, which knows how many requests are running, and the handler, which sees
/// them park.
#[derive(Default)]
pub(super) struct Pace {
    parked: AtomicUsize,
    on_park: Notify,
}

impl Pace {
    fn park(&self) -> Parked<'_> {
        self.parked.fetch_add(1, Ordering::SeqCst);
        self.on_park.notify_one();
        Parked(self)
    }

    pub(super) fn is_ahead(&self, running: usize) -> bool {
        running >= MOST_RUNNABLE + self.parked.load(Ordering::SeqCst)
    }

    /// Tells the transport that a call which it started itself has ended.
    pub(super) fn wake(&self) {
        self.on_park.notify_one();
    }

    /// Resolves when another call may have parked or ended.
    pub(super) async fn parking(&self) {
        self.on_park.notified().await;
    }
}

/// Runs a request, which is parked from the first time that it waits. Only stdio has a pace.
pub(super) fn parking<F: Future + Unpin>(
    pace: Option<&Pace>,
    mut request: F,
) -> impl Future<Output = F::Output> {
    let mut parked = None;
    poll_fn(move |cx| {
        let polled = Pin::new(&mut request).poll(cx);
        if polled.is_pending() && parked.is_none() {
            parked = pace.map(Pace::park);
        }
        polled
    })
}

/// One call that is parked, until this is dropped.
struct Parked<'a>(&'a Pace);

impl Drop for Parked<'_> {
    fn drop(&mut self) {
        self.0.parked.fetch_sub(1, Ordering::SeqCst);
    }
}
