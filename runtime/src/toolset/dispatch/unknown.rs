//! A call for which the stage `find` finds nothing.

use std::sync::Arc;

use super::after::no_arguments;
use super::{Ending, Incoming, OpenCall};
use crate::text::near::closest_name;
use crate::toolset::telemetry::{self, Trace};
use crate::toolset::{BuiltTool, Registered};
use crate::{ProtocolError, ToolInfo, Toolset};

impl OpenCall {
    /// A call to the tool that [stands in](BuiltTool::stand_in) for all unknown ones, so that it is
    /// finished or cancelled like any other. Its arguments are dropped unread.
    pub(super) fn unknown(toolset: &Toolset, incoming: Incoming<'_>) -> Self {
        let stand_in = Registered {
            tool: BuiltTool::stand_in(),
            usage: Arc::clone(&toolset.0.usage.unknown_tools),
        };
        let name = incoming.name.into();
        let mut call = Self::new(toolset, stand_in, incoming, Trace::none());
        call.unknown_name = Some(name);
        call.invocation.arguments = no_arguments();
        call.unparsed = None;
        call
    }

    /// The call counts against the toolset's rate limit. If the limit does not let it through, the
    /// answer is still "Unknown tool", but with no search for a near miss and nothing in the log.
    pub(super) async fn refuse_unknown(&mut self, name: &str) -> Ending {
        if self.limit_overall().await.is_err() {
            return Ending::UnknownTool(Box::new(ProtocolError::unknown_tool(name, None)));
        }
        let context = &self.invocation.context;
        self.trace = Trace::start(telemetry::NO_TOOL, context);
        let known = self.toolset.list(context.caller()).map(ToolInfo::name);
        let error = ProtocolError::unknown_tool(name, closest_name(name, &Vec::from_iter(known)));
        telemetry::unknown_tool(context.caller(), &error);
        Ending::UnknownTool(Box::new(error))
    }
}
