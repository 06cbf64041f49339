//! Spans and events, all under the target `toolfix`. Whatever a caller wrote reaches them on one
//! line.
//!
//! The fields with a dot in their name follow OpenTelemetry's conventions for MCP servers.

use std::fmt::Display;
use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use tracing::field::Empty;
use tracing::{Level, Span};

use super::usage::{Counted, FailedCall};
use crate::arguments::Repair;
use crate::failure::Raised;
use crate::panic::{self, Panic};
use crate::redact::Redactor;
use crate::text::words::first_few;
use crate::text::{escape_to_one_line, truncate};
use crate::{Caller, ProtocolError, Reply, ToolContext, log};

const LABEL_CHARS: usize = 200;
const KEYS_LOGGED: usize = 20;
/// The JSON-RPC errors that OpenTelemetry does not count against a server.
const CALLERS_MISTAKES: [i64; 5] = [-32700, -32600, -32601, -32602, -32002];
/// Stands for the tool in an event that belongs to none.
pub(super) const NO_TOOL: &str = "*";

/// Text of the caller's choosing, as a field.
fn text(sent: &str) -> String {
    truncate(&escape_to_one_line(sent), LABEL_CHARS).into_owned()
}

fn label(caller: &Caller) -> String {
    text(&caller.label())
}

/// One call in the log.
#[derive(Clone)]
pub(super) struct Trace {
    pub(super) span: Span,
    /// The clock is read only if a log wants the call's duration.
    started: Option<Instant>,
}

impl Trace {
    /// If the subscriber panics, the call does without its span.
    pub(super) fn start(tool: &str, context: &ToolContext) -> Self {
        panic::catch(|| Self::with_span(tool, context)).unwrap_or_else(|panic| {
            panic_outside_a_tool(&panic);
            Self::none()
        })
    }

    fn with_span(tool: &str, context: &ToolContext) -> Self {
        let request = context.request();
        let span = tracing::info_span!(
            target: "toolfix",
            "tool_call",
            tool,
            caller = label(context.caller()),
            otel.name = span_name(tool),
            otel.kind = "server",
            otel.status_code = Empty,
            mcp.method.name = "tools/call",
            mcp.protocol.version = request.protocol_version.as_deref().map(text),
            jsonrpc.request.id = request.id.as_deref().map(text),
            gen_ai.operation.name = "execute_tool",
            gen_ai.tool.name = (tool != NO_TOOL).then_some(tool),
            traceparent = traceparent(context),
            "error.type" = Empty,
            rpc.response.status_code = Empty,
        );
        let is_timed = tracing::event_enabled!(target: "toolfix", Level::DEBUG);
        Self {
            span,
            started: is_timed.then(Instant::now),
        }
    }

    pub(super) fn none() -> Self {
        Self {
            span: Span::none(),
            started: None,
        }
    }
}

/// A caller may invent any number of unknown tools, so their names stay out of a span's.
fn span_name(tool: &str) -> String {
    if tool == NO_TOOL {
        "tools/call".to_owned()
    } else {
        format!("tools/call {tool}")
    }
}

/// The W3C trace context of the request, if it is well formed. The one in `_meta` is the call's
/// own, and the header is that of the HTTP request which carried it.
fn traceparent(context: &ToolContext) -> Option<&str> {
    let in_meta = context.meta().get("traceparent").and_then(|it| it.as_str());
    let sent = in_meta.or_else(|| context.header("traceparent"))?;
    let is_well_formed = sent.split('-').map(str::len).eq([2, 32, 16, 2])
        && sent
            .bytes()
            .all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'));
    is_well_formed.then_some(sent)
}

/// Tells the author of something that works, but not as well as they may think.
pub(super) fn warning(tool: &str, warning: &str) {
    let headline = match tool {
        NO_TOOL => warning.to_owned(),
        _ => format!("`{tool}`: {warning}"),
    };
    log::warn(&headline, None, || {
        tracing::warn!(target: "toolfix", tool, "{}", escape_to_one_line(warning));
    });
}

pub(super) fn unknown_tool(caller: &Caller, error: &ProtocolError) {
    let message = error.message();
    tracing::info!(target: "toolfix", caller = label(caller), error = message, "unknown tool");
}

pub(super) fn malformed(tool: &str, code: &str, error: &ProtocolError) {
    let error = escape_to_one_line(error.message());
    tracing::info!(target: "toolfix", tool, code, error = &*error, "malformed request");
}

pub(super) fn repair(tool: &str, repairs: &[Repair]) {
    let paths = repairs.iter().map(|it| escape_to_one_line(&it.path));
    tracing::info!(
        target: "toolfix",
        tool,
        paths = first_few(paths.clone(), KEYS_LOGGED),
        repairs = by_path(repairs.iter().map(|it| (&it.path, it.kind))),
        "arguments repaired"
    );
}

/// `copies:missing, rows[].age:range`
fn by_path<'a>(labels: impl ExactSizeIterator<Item = (&'a String, impl Display)>) -> String {
    let labels = labels.map(|(path, what)| format!("{}:{what}", escape_to_one_line(path)));
    first_few(labels, KEYS_LOGGED)
}

pub(super) fn failure(
    tool: &str,
    failed: &FailedCall,
    raised: &Raised,
    reply: &Reply,
    redactor: &Redactor,
) {
    let report = match reply {
        Reply::Failure(report) => Some(report),
        _ => None,
    };
    let paths = || {
        let Some(report) = report else {
            return String::new();
        };
        let mut paths: Vec<_> = report.problems().iter().map(|it| it.path()).collect();
        paths.extend(report.param());
        paths.join(", ")
    };
    tracing::info!(
        target: "toolfix",
        tool,
        code = &*failed.code,
        kind = report.and_then(|report| report.kind()).map(display),
        paths = paths(),
        problems = by_path(failed.problems.iter().map(|it| (&it.path, it.rule))),
        cause = redactor.for_log(&raised.cause),
        "call failed"
    );
}

/// A call that was cancelled has no reply.
pub(super) fn finished(tool: &str, trace: &Trace, counted: &Counted, reply: Option<&Reply>) {
    // As OpenTelemetry defines `error.type`.
    let error_type = || match reply? {
        Reply::Failure(_) => Some("tool_error".to_owned()),
        Reply::ProtocolError(error) if CALLERS_MISTAKES.contains(&error.code()) => None,
        Reply::ProtocolError(error) => Some(error.code().to_string()),
        _ => None,
    };
    let span = &trace.span;
    if !span.is_disabled() {
        if let Some(error_type) = error_type() {
            span.record("otel.status_code", "ERROR");
            span.record("error.type", error_type);
        }
        if let Some(Reply::ProtocolError(error)) = reply {
            span.record("rpc.response.status_code", error.code().to_string());
        }
    }
    let Some(started) = trace.started else { return };
    let (outcome, code) = match counted {
        Counted::Success => ("success", None),
        Counted::Question => ("question", None),
        Counted::Cancelled => ("cancelled", None),
        Counted::Failure(failed) => ("failure", Some(&*failed.code)),
    };
    tracing::debug!(
        target: "toolfix",
        parent: span,
        tool,
        outcome,
        code,
        duration_ms = started.elapsed().as_secs_f64() * 1000.0,
        "error.type" = error_type(),
        "call finished"
    );
}

/// Logs a server fault, and returns the error that tells the caller its incident id.
pub(super) fn fault(tool: &str, raised: &Raised, redactor: &Redactor) -> ProtocolError {
    let code = raised.failure.redacted_code(redactor);
    incident(tool, &code, &redactor.for_log(&raised.cause))
}

/// A write was not left to finish, and may have done part of its work.
pub(super) fn cut_off(tool: &str, when: &str) {
    incident(tool, "cut_off", &format!("its function was cut off {when}"));
}

/// The `after` hooks of a call were dropped, so whatever they record may lack it.
pub(super) fn hooks_cut_off(tool: &str, when: &str) {
    let cause = format!("its `after` hooks were cut off {when}");
    incident(tool, "hook_cut_off", &cause);
}

pub(super) fn answer_for_another_process(tool: &str) {
    let cause = "an answer came for a function that waits in another process. Unless this server \
                 has restarted, it has replicas: give them one Redis with the builder's \
                 `.redis(…)`, or mark the tool `asks_first`";
    incident(tool, "work_elsewhere", cause);
}

/// As [`fault`], for a panic in code that runs for no one tool, such as `authenticate`.
pub(crate) fn panic_outside_a_tool(panic: &Panic) -> ProtocolError {
    fault_outside_a_tool(Panic::CODE, &panic.to_string())
}

pub(crate) fn fault_outside_a_tool(code: &str, cause: &str) -> ProtocolError {
    incident(NO_TOOL, code, &Redactor::empty().for_log(cause))
}

/// Logs a request that could not be completed, and returns the error that tells the caller why. It
/// is only a warning, since any client can cause one by ending its session.
pub(crate) fn not_served(code: &str, message: &str) -> ProtocolError {
    let incident = new_incident_id();
    let headline = format!("request not served: {message}");
    log::warn(&headline, Some(&format!("incident {incident}")), || {
        tracing::warn!(target: "toolfix", code, incident, error = message, "request not served");
    });
    ProtocolError::internal_saying(message, &incident)
}

fn new_incident_id() -> String {
    let random = RandomState::new().hash_one(Instant::now());
    format!("{random:016x}")
}

/// Every server fault ends here, so that each has an id which the log repeats. It does not panic,
/// even if the subscriber does.
fn incident(tool: &str, code: &str, cause: &str) -> ProtocolError {
    let incident = new_incident_id();
    let was_logged = panic::catch(|| {
        tracing::error!(target: "toolfix", tool, code, incident, cause, "server fault");
        tracing::event_enabled!(target: "toolfix", Level::ERROR)
    });
    if !matches!(was_logged, Ok(true)) {
        log::to_stderr(&format!(
            "incident {incident} in `{tool}` ({code}): {cause}"
        ));
    }
    ProtocolError::internal(&incident)
}
