//! The tool `wait_for_result`, which a toolset has if any of its tools hands work off.

use serde_json::json;

use super::{BuiltTool, Tickets, Toolset};
use crate::failure::builtin::{TICKET_LOST, WAIT_FOR_RESULT};
use crate::tool::Input;
use crate::{Caller, Failure, Tool};

/// Adds the library's tool, unless the author's takes its place. The error is a problem with that.
pub(super) fn add_to(batches: &mut Vec<Vec<Tool>>) -> Result<Option<Tickets>, &'static str> {
    let mut tools = batches.iter().flatten();
    if !tools.clone().any(|tool| tool.is_task) {
        return Ok(None);
    }
    let Some(own) = tools.find(|tool| tool.info.name() == WAIT_FOR_RESULT) else {
        batches.push(vec![wait_for_result()]);
        return Ok(Some(Tickets::OnlyOurs));
    };
    match &own.input {
        Input::Declared(_) => Err(
            "a toolset with a `task` tool has a tool of this name already, to collect its results: \
             rename yours",
        ),
        Input::Schema(schema)
            if own.written_output.is_some() || schema["properties"]["ticket"].is_null() =>
        {
            Err(
                "it also collects the results of this toolset's `task` tools, so it needs the \
                 argument `ticket` and no `output_schema`: if it is for something else, rename it",
            )
        }
        Input::Schema(_) => Ok(Some(Tickets::OthersToo)),
    }
}

fn wait_for_result() -> Tool {
    let description = "Wait for work that has not finished yet, and get its result. This never \
                       starts any work.";
    let ticket =
        json!({ "type": "string", "description": "The ticket that the earlier call gave you." });
    let schema = json!({
        "type": "object",
        "properties": { "ticket": ticket },
        "required": ["ticket"],
        "additionalProperties": false,
    });
    let unknown = async |_, _| Err::<(), Failure>(TICKET_LOST.fill(&[]));
    let tool = Tool::dynamic(WAIT_FOR_RESULT, description, schema, unknown);
    let mut tool = tool.expect("its schema is sound").read_only(true);
    // The catalogue lists that failure as the library's own.
    tool.failures = Default::default();
    tool
}

impl Toolset {
    /// Whether a ticket that this toolset does not know goes to the tool's function.
    pub(super) fn passes_tickets_on(&self, tool: &BuiltTool, caller: &Caller) -> bool {
        tool.tickets == Some(Tickets::OthersToo) && self.may_call_itself(&tool.info, caller)
    }
}
