//! The answer when the stage `find` finds nothing.

use super::after::{self, Observer};
use crate::reply::shown_name;
use crate::text::near::closest;
use crate::toolset::telemetry::{self, Trace};
use crate::{ProtocolError, Reply, ToolContext, ToolInfo, Toolset};

/// A call to a tool that this caller does not have.
pub(super) struct UnknownTool {
    pub(super) toolset: Toolset,
    pub(super) name: String,
    pub(super) context: ToolContext,
    pub(super) observer: Option<Box<Observer>>,
}

impl UnknownTool {
    pub(super) async fn answer(&mut self) -> Reply {
        let reply = Reply::ProtocolError(self.error().await);
        if let Some(observer) = self.observer.take() {
            let name = shown_name(&self.name);
            let hooks = observer.report(
                &name,
                self.context.caller(),
                after::no_arguments(),
                Some(&reply),
            );
            hooks.wait().await;
        }
        reply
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
