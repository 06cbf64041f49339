//! The call whose function is running, for code that is not handed its context.

use super::ToolContext;

tokio::task_local! {
    static CURRENT: ToolContext;
}

impl ToolContext {
    /// `None` outside a tool's function, and on any task that it has spawned.
    pub(crate) fn current() -> Option<Self> {
        CURRENT.try_with(Self::clone).ok()
    }

    pub(crate) fn current_in<F: Future>(
        &self,
        function: F,
    ) -> impl Future<Output = F::Output> + use<F> {
        CURRENT.scope(self.clone(), function)
    }

    /// For a plain function, which may block on a future.
    pub(crate) fn current_on_this_thread<T>(&self, function: impl FnOnce() -> T) -> T {
        CURRENT.sync_scope(self.clone(), function)
    }
}
