//! The threads for work that blocks: plain functions, and the checking of large arguments.
//!
//! A Tokio runtime does not shut down until the work on its blocking pool has returned, and a plain
//! function cannot be stopped. One that had timed out would keep the process alive there. So a
//! server has a pool of its own, which nothing waits for.

use std::num::NonZero;

use tokio::runtime::{Builder, Handle, Runtime};

use crate::Caller;
use crate::budget::{Budget, Held};

/// Where a call's blocking work runs.
#[cfg_attr(not(feature = "rmcp3"), allow(dead_code))]
pub(crate) enum Threads {
    /// For a call with no transport. A test's paused clock stands still for work on this pool, and
    /// on no other.
    OfTheRuntime,
    Own(OwnThreads),
}

/// Work waits for its [`Turn`], and not in the pool's queue, so that a call which is cancelled
/// leaves nothing behind.
pub(crate) struct OwnThreads {
    pool: Pool,
    functions: Budget,
    checks: Budget,
}

/// The right to one thread. The runtime's own pool needs none.
pub(super) struct Turn {
    _thread: Option<Held>,
}

/// Each kind has threads of its own, so functions that are stuck hold up no check.
#[derive(Clone, Copy)]
pub(super) enum Job {
    Function,
    Check,
}

impl Threads {
    /// Threads for this many plain functions, and for one check on each core. They start when they
    /// are needed.
    #[cfg_attr(not(feature = "rmcp3"), allow(dead_code))]
    pub(crate) fn own(functions: usize) -> Self {
        // Tokio adds its own threads to the number, which must not overflow.
        let functions = functions.min(usize::MAX / 2);
        let checks = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self::Own(OwnThreads {
            pool: Pool::new("toolfix-tool", functions + checks),
            functions: Budget::new(functions),
            checks: Budget::new(checks),
        })
    }

    pub(super) async fn turn(&self, kind: Job, caller: &Caller) -> Turn {
        let thread = match (self, kind) {
            (Self::OfTheRuntime, _) => None,
            (Self::Own(own), Job::Function) => Some(own.functions.take(caller, 1).await),
            (Self::Own(own), Job::Check) => Some(own.checks.take(caller, 1).await),
        };
        Turn { _thread: thread }
    }

    /// Runs `work` with the caller's runtime and span as the current ones. `None` means that the
    /// pool has shut down.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        turn: Turn,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let span = tracing::Span::current();
        let Self::Own(own) = self else {
            let task = tokio::task::spawn_blocking(move || span.in_scope(work));
            return task.await.ok();
        };
        let runtime = Handle::current();
        let task = own.pool.runtime().spawn_blocking(move || {
            let _turn = turn;
            let _current = runtime.enter();
            span.in_scope(work)
        });
        task.await.ok()
    }
}

/// The user's runtime may have been given large stacks for these very functions, and does not tell.
/// Memory that a stack never reaches is only reserved.
fn stack_bytes() -> usize {
    let least = if cfg!(target_pointer_width = "64") {
        16 << 20
    } else {
        2 << 20
    };
    let wanted = std::env::var("RUST_MIN_STACK").ok();
    wanted
        .and_then(|bytes| bytes.parse().ok())
        .unwrap_or(0)
        .max(least)
}

/// A runtime that is used for its blocking pool alone. Dropping it waits for no thread.
pub(crate) struct Pool(Option<Runtime>);

impl Pool {
    pub(crate) fn new(name: &str, threads: usize) -> Self {
        let runtime = Builder::new_current_thread()
            .thread_name(name)
            .thread_stack_size(stack_bytes())
            .max_blocking_threads(threads)
            .build()
            .expect("a runtime with no drivers asks nothing of the system");
        Self(Some(runtime))
    }

    pub(crate) fn runtime(&self) -> &Runtime {
        self.0.as_ref().expect("only `drop` takes the runtime")
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}
