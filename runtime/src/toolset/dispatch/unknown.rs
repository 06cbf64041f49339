//! The answer when the stage `find` finds nothing.

use super::after::{self, Observer, RunningHooks};
use crate::reply::shown_name;
use crate::text::near::closest;
use crate::toolset::Serving;
use crate::toolset::telemetry::{self, Trace};
use crate::{ProtocolError, Reply, ToolContext, ToolInfo, Toolset, panic};

/// A call to a tool that this caller does not have.
pub(super) struct UnknownTool {
    toolset: Toolset,
    name: String,
    context: ToolContext,
    observer: Option<Box<Observer>>,
}

impl Toolset {
    /// Counts, logs and reports a call that was turned away for its scopes before it reached the dispatch.
    #[cfg(feature = "http")]
    pub(crate) async fn note_refused_call(
        &self,
        name: &str,
        mut caller: crate::Caller,
        serving: &Serving,
    ) {
        // Or the near miss would be the very tool.
        caller.may_step_up = false;
        let context = self.context(caller, crate::context::Attachments::default());
        let mut call = UnknownTool::new(self, name, context, serving);
        if let Err(panic) = panic::catch_async(std::pin::pin!(call.answer())).await {
            telemetry::panic_outside_a_tool(&panic);
        }
    }
}

impl UnknownTool {
    pub(super) fn new(
        toolset: &Toolset,
        name: &str,
        context: ToolContext,
        serving: &Serving,
    ) -> Self {
        Self {
            toolset: toolset.clone(),
            name: name.to_owned(),
            context,
            observer: Observer::start(toolset, serving),
        }
    }

    pub(super) async fn answer(&mut self) -> Reply {
        let reply = Reply::ProtocolError(self.error().await);
        if let Some(hooks) = self.report(Some(&reply)) {
            hooks.wait().await;
        }
        reply
    }

    fn report(&mut self, reply: Option<&Reply>) -> Option<RunningHooks> {
        let observer = self.observer.take()?;
        let name = shown_name(&self.name);
        Some(observer.report(&name, self.context.caller(), after::no_arguments(), reply))
    }

    /// The call counts against the toolset's rate limit. If the limit does not let it through, the
    /// answer is still "Unknown tool", but with no search for a near miss and no log line.
    async fn error(&self) -> ProtocolError {
        let Self {
            toolset,
            name,
            context,
            ..
        } = self;
        let caller = context.caller();
        toolset.0.usage.count_unknown_tool();
        if toolset.spend_overall_limit(caller).await.is_err() {
            return ProtocolError::unknown_tool(name, None);
        }
        let trace = Trace::start(telemetry::NO_TOOL, context);
        let near_miss = closest(name, toolset.list(caller).map(ToolInfo::name));
        let error = ProtocolError::unknown_tool(name, near_miss);
        telemetry::unknown_tool(caller, &trace, &error);
        error
    }
}

/// A caller must not stay out of the journal by cancelling at once.
impl Drop for UnknownTool {
    fn drop(&mut self) {
        if let Err(panic) = panic::catch(|| self.report(None)) {
            telemetry::panic_outside_a_tool(&panic);
        }
    }
}
