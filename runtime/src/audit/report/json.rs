//! The report as JSON. A server's text is escaped here too, since JSON leaves some control
//! characters as they are.

use serde_json::{Value, json};

use super::Quote;
use crate::audit::calls::{Coverage, ProbeResult, Row, ValidCall};
use crate::audit::response::ResponseKind;
use crate::audit::{Audit, Finding};
use crate::text::escape_for_terminal;

const VERSION: u32 = 1;

pub(crate) fn render(audit: &Audit) -> Value {
    json!({
        "version": VERSION,
        "tools": Value::from_iter(audit.rows.iter().map(tool)),
        "validCalls": Value::from_iter(audit.valid_calls.iter().map(valid_call)),
        "findings": Value::from_iter(audit.findings.iter().map(finding)),
        "advice": Value::from_iter(audit.advice.iter().map(finding)),
        "allowed": audit.allowed,
        "notes": Value::from_iter(audit.notes.iter().map(|note| escape_for_terminal(note))),
    })
}

fn tool(row: &Row) -> Value {
    json!({
        "name": escape_for_terminal(&row.tool),
        "complete": row.coverage == Coverage::Complete,
        "calls": Value::from_iter(row.results.iter().map(|it| call(&row.tool, it))),
    })
}

fn channel(kind: ResponseKind) -> &'static str {
    match kind {
        ResponseKind::ToolError => "tool_error",
        ResponseKind::ProtocolError(_) => "protocol_error",
        ResponseKind::Accepted => "accepted",
        ResponseKind::Unanswered => "no_answer",
    }
}

fn json_rpc_code(kind: ResponseKind) -> Option<i64> {
    match kind {
        ResponseKind::ProtocolError(code) => Some(code),
        _ => None,
    }
}

fn valid_call(call: &ValidCall) -> Value {
    let quote = Quote::of_valid_call(call);
    json!({
        "tool": escape_for_terminal(&call.tool),
        "sent": quote.sent,
        "channel": channel(call.response.kind),
        "jsonRpcCode": json_rpc_code(call.response.kind),
        "failed": call.has_failed(),
        "offTopic": call.is_off_topic(),
        "text": quote.lines.join("\n"),
    })
}

fn call(tool: &str, result: &ProbeResult) -> Value {
    let quote = Quote::of_probe(tool, result);
    json!({
        "class": result.probe.class.name().replace(' ', "_"),
        "path": escape_for_terminal(&result.probe.path),
        "sent": quote.sent,
        "channel": channel(result.response.kind),
        "jsonRpcCode": json_rpc_code(result.response.kind),
        "namesArgument": result.checks.names_argument,
        "statesRule": result.checks.states_rule,
        "givesNextStep": result.checks.gives_step,
        "offTopic": result.is_off_topic,
        "text": quote.lines.join("\n"),
    })
}

fn finding(finding: &Finding) -> Value {
    json!({
        "rule": finding.rule(),
        "tool": finding.tool(),
        "message": finding.message(),
        "fix": finding.fix(),
    })
}
