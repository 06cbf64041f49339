//! The threads for work that blocks: plain functions, and the checking of large arguments.
//!
//! A Tokio runtime does not shut down until the work on its blocking pool has returned, and a plain
//! function cannot be stopped. One that had timed out would keep the process alive there. So a
//! server has a pool of its own, which nothing waits for.

use std::num::NonZero;
use std::sync::Arc;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::sync::Semaphore;

/// Where a call's blocking work runs.
#[cfg_attr(not(feature = "rmcp3"), allow(dead_code))]
pub(crate) enum Threads {
    /// For a call with no transport. A test's paused clock stands still for work on this pool, and
    /// on no other.
    OfTheRuntime,
    Own(OwnThreads),
}

/// Work waits for a permit, and not in the pool's queue, so that a call which is cancelled leaves
/// nothing behind.
pub(crate) struct OwnThreads {
    pool: Pool,
    functions: Arc<Semaphore>,
    checks: Arc<Semaphore>,
}

/// Each kind has its own share of the threads, so functions that are stuck hold up no check.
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
        let functions = functions.min(Semaphore::MAX_PERMITS);
        let checks = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self::Own(OwnThreads {
            pool: Pool::new("toolfix-tool", functions + checks),
            functions: Arc::new(Semaphore::new(functions)),
            checks: Arc::new(Semaphore::new(checks)),
        })
    }

    /// Runs `work` with the caller's runtime and span as the current ones. `None` means that the
    /// pool has shut down.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        kind: Job,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let span = tracing::Span::current();
        let Self::Own(own) = self else {
            let task = tokio::task::spawn_blocking(move || span.in_scope(work));
            return task.await.ok();
        };
        let share = match kind {
            Job::Function => &own.functions,
            Job::Check => &own.checks,
        };
        let permit = Arc::clone(share).acquire_owned().await.ok()?;
        let runtime = Handle::current();
        let task = own.pool.runtime().spawn_blocking(move || {
            let _permit = permit;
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
