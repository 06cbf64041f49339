//! Running work on a Tokio task of its own, and keeping its result.

use std::convert::Infallible;
use std::future::pending;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;

use crate::arguments::Values;
use crate::budget::Held;
use crate::failure::builtin;
use crate::output;
use crate::reply::Outgoing;
use crate::tool::invoke::Running;
use crate::toolset::dispatch::{CancelOnDrop, Ending, OpenCall};
use crate::toolset::serving::Busy;
use crate::toolset::telemetry;
use crate::work::{Outcome, Status, Store, Work};
use crate::{Reply, Then, panic};

/// How long an `async` write with no timeout may go on once nobody wants it. It is probably stuck.
const UNWANTED_WRITE: Duration = Duration::from_secs(5 * 60);

/// What is left of a call's stages `run` and `finish`. It can move from one Tokio task to another.
pub(super) struct Rest {
    pub(super) future: Running<'static, Ended>,
    /// Held from the function's start, since a cancellation may come just before a shutdown.
    _busy: Busy,
}

pub(super) struct Ended {
    pub(super) outgoing: Outgoing,
    was_dropped: bool,
    got_no_thread: bool,
}

impl Rest {
    pub(super) fn of_function(call: CancelOnDrop, values: Values) -> Self {
        Self {
            _busy: call.serving.busy(),
            future: Box::pin(async move {
                let ending = call.run_caught(values).await;
                finish(call, ending).await
            }),
        }
    }

    /// For a plain function that has begun, and is past its timeout.
    pub(super) fn of_thread(
        mut call: OpenCall,
        function: Running<'static, Option<output::Outcome>>,
    ) -> Self {
        call.time_left = None;
        let call = CancelOnDrop::new(call);
        Self {
            _busy: call.serving.busy(),
            future: Box::pin(async move {
                let ending = panic::catch_async(pin!(call.await_thread(function))).await;
                finish(call, ending.unwrap_or_else(Ending::failure)).await
            }),
        }
    }
}

async fn finish(call: CancelOnDrop, ending: Ending) -> Ended {
    let was_dropped = matches!(ending, Ending::Dropped);
    let got_no_thread = matches!(ending, Ending::Overloaded);
    let outgoing = call.disarm().finish_function(ending).await;
    Ended {
        outgoing,
        was_dropped,
        got_no_thread,
    }
}

/// Work that has a record, until this is dropped.
pub(super) struct Runner {
    work: Arc<Work>,
    store: Arc<dyn Store>,
    /// Both are let go when the function ends.
    running: Option<(OpenCall, Held)>,
}

impl Runner {
    pub(super) fn new(work: Arc<Work>, store: Arc<dyn Store>, call: &OpenCall, held: Held) -> Self {
        let running = Some((call.waiting_half(), held));
        Self {
            work,
            store,
            running,
        }
    }

    /// With no runtime there is nowhere to go on, and the function is dropped.
    pub(super) fn spawn(self, rest: Rest) -> Arc<Work> {
        let work = Arc::clone(&self.work);
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(self.run(rest));
        }
        work
    }

    async fn run(mut self, mut rest: Rest) {
        let Some((call, held)) = self.running.take() else {
            return;
        };
        let Self { work, store, .. } = &self;
        let following = work.follow(&call.invocation.context);
        // The `after` hooks are part of `rest`, so the lease is renewed while they take their time.
        let renewing = store.follow(work);
        // Tokio keeps a new task for the thread that spawned it, which the function may be about to
        // hold up.
        if !renewing.is_empty() {
            tokio::task::yield_now().await;
        }
        let ended = tokio::select! {
            biased;
            never = call.heed_cancellation(work) => match never {},
            never = call.heed_shutdown(work) => match never {},
            never = following => match never {},
            ended = &mut rest.future => ended,
        };
        let status = call.status_after(ended, work);
        drop((renewing, held, call));
        store.end(work, status).await;
        drop(rest);
        if work.has_nothing_to_claim() {
            store.claim(work).await;
        }
        store.keep(work).await;
    }
}

/// If the Tokio task is dropped early, as when its runtime shuts down, whoever waits is still told.
impl Drop for Runner {
    fn drop(&mut self) {
        self.work.end(self.work.lost());
        self.store.forget(&self.work);
    }
}

impl OpenCall {
    async fn heed_cancellation(&self, work: &Work) -> Infallible {
        let stopped = self.invocation.context.stopped();
        work.cancelled().await;
        self.note_cancellation();
        if self.tool.can_be_dropped() {
            stopped.set();
        } else if self.tool.is_async() && self.tool.timeout.is_none() {
            work.unwanted_for(UNWANTED_WRITE).await;
            telemetry::cut_off(self.tool.info.name(), "five minutes after it was cancelled");
            stopped.set();
        }
        pending().await
    }

    async fn heed_shutdown(&self, work: &Work) -> Infallible {
        self.serving.closing.wait().await;
        work.mailbox.close();
        if self.tool.is_cancel_safe {
            work.unawaited().await;
            self.invocation.context.stopped().set();
        }
        pending().await
    }

    fn status_after(&self, ended: Ended, work: &Work) -> Status {
        let context = &self.invocation.context;
        let is_cancelled = context.cancellation().is_set();
        let Ended {
            outgoing,
            was_dropped,
            got_no_thread,
        } = ended;
        if was_dropped {
            return if is_cancelled {
                Status::Cancelled
            } else {
                work.lost()
            };
        }
        let is = |spec| outgoing.provenance.is(spec);
        let stopped_short = match &outgoing.reply {
            // It was dropped, to start again with the answer.
            Reply::InputRequired(_) => true,
            Reply::Failure(report) => {
                report.then() == Some(Then::CallAgain)
                    || is(&builtin::TIMED_OUT)
                    || is(&builtin::TIMED_OUT_BUT_RUNNING)
                    || (is_cancelled && is(&builtin::USER_CANCELLED))
            }
            _ => got_no_thread,
        };
        Status::Ended(Arc::new(Outcome {
            outgoing,
            is_incomplete: stopped_short || context.saw_cancellation(),
        }))
    }
}
