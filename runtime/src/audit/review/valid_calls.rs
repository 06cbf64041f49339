//! What the response to a valid call shows: how a tool reports the failure of its own work.

use super::echoes::Echoes;
use super::wording::{out_of_place, vague};
use crate::audit::calls::ValidCall;
use crate::audit::finding::{Fault, Finding};
use crate::audit::prose::{Prose, without};
use crate::audit::response::{CallResponse, ResponseKind};
use crate::audit::rule::Rule;
use crate::grammar::VAGUE_PHRASES;
use crate::text::truncate;

const ARGUMENTS_CHARS: usize = 120;
const INTERNAL_ERROR: i64 = -32603;
/// SDKs send anything that is thrown as -32603. With these words it is a fault of the server's,
/// which belongs there.
const SERVER_FAULTS: &[&str] = &[
    "internal error",
    "internal server error",
    "unexpected error",
    "type error",
    "cannot read properties",
    "is not a function",
    "null pointer",
    "panic",
    "fetch failed",
    "econnrefused",
];
const FAILED_WORK: &[&str] = &[
    "not found",
    "no such",
    "does not exist",
    "already exists",
    "invalid",
];
/// These give no order, and yet say what would work.
const OFFERS: &[&str] = &[
    "expected",
    "one of",
    "available",
    "valid values",
    "allowed",
    "supported",
    "instead",
];

/// `tools` are the names that the server lists.
pub(in crate::audit) fn valid_call(call: &ValidCall, tools: &[&str]) -> Vec<Finding> {
    let sent = call.arguments.to_string();
    let sent = truncate(&sent, ARGUMENTS_CHARS);
    let opening = format!("on the valid call {sent}, ");
    Finding::of_faults(&call.tool, &opening, faults(call, tools))
}

fn faults(call: &ValidCall, tools: &[&str]) -> Vec<Fault> {
    if !call.has_failed() {
        return Vec::new();
    }
    let response = &call.response;
    let is_fault = is_server_fault(response);
    let mut faults = Vec::new();
    match response.kind {
        ResponseKind::Unanswered => {
            return vec![(Rule::NoAnswer, response.first_line().to_owned())];
        }
        ResponseKind::Accepted => {
            faults.push((
                Rule::FailureAsSuccess,
                "the text reports a failure, but the result has no `isError`".to_owned(),
            ));
        }
        ResponseKind::ProtocolError(code) if !is_fault => {
            faults.push((Rule::WrongChannel, format!("the answer is JSON-RPC {code}")));
        }
        ResponseKind::ProtocolError(_) | ResponseKind::ToolError => {}
    }

    let mut wording = out_of_place(response, &Echoes::of(&call.tool, &call.arguments));
    let needs_a_person = wording.iter().any(|(rule, _)| *rule == Rule::NeedsAPerson);
    if !is_fault && !needs_a_person && !gives_step(call, tools) {
        wording.push(
            vague(&response.text)
                .unwrap_or((Rule::NoNextStep, "does not say what to do".to_owned())),
        );
    }
    for (rule, words) in wording {
        faults.push((rule, format!("the text {words}")));
    }
    faults
}

fn is_server_fault(response: &CallResponse) -> bool {
    let prose = Prose::new(&response.text);
    response.kind == ResponseKind::ProtocolError(INTERNAL_ERROR)
        && prose.first_of(SERVER_FAULTS).is_some()
        && prose.first_of(FAILED_WORK).is_none()
}

fn gives_step(call: &ValidCall, tools: &[&str]) -> bool {
    if call.response.then.is_some() {
        return true;
    }
    // "Please try again later" has the form of an order, and is no step.
    let text = without(
        &call.response.text,
        &[
            VAGUE_PHRASES,
            &["please", "not available", "not supported", "not allowed"],
        ]
        .concat(),
    );
    let prose = Prose::new(&text);
    // A name of one word, such as `search`, may be in the text by chance.
    let is_pointed_to =
        |tool: &&str| *tool != call.tool && tool.contains(['_', '-']) && text.contains(tool);
    prose.gives_instruction() || prose.first_of(OFFERS).is_some() || tools.iter().any(is_pointed_to)
}
