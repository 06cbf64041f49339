//! Sends a server the calls, and records what came of them.

use serde_json::{Value, json};

use super::list::ListedTool;
use super::progress::ProgressLine;
use super::session::Session;
use crate::Reply;
use crate::audit::Finding;
use crate::audit::calls::{Coverage, ProbeResult, Row, ValidCall};
use crate::audit::probe::{Fillers, NearMiss, Plan};
use crate::audit::prose::Prose;
use crate::audit::response::{CallResponse, Obstacle, ResponseKind};
use crate::audit::rule::Rule;
use crate::text::words::{count, first_few};

const NO_SUCH_TOOL: &str = "toolfix_audit_no_such_tool";
/// With one of these, a result that has a key's name warns of it. The name alone may be in any.
const WARNINGS: &[&str] = &[
    "unknown",
    "unrecognized",
    "unrecognised",
    "unexpected",
    "ignored",
    "ignoring",
    "warning",
    "did you mean",
    "read as",
];
const PROBES_LISTED: usize = 4;
const INVALID_REQUEST: i64 = -32600;
const INVALID_PARAMS: i64 = -32602;
const HEADER_MISMATCH: i64 = -32020;

/// A `tools/call` that reaches no tool, and so should get a JSON-RPC error.
struct BadRequest {
    description: &'static str,
    params: Value,
    right_codes: &'static [i64],
    /// The rule that any other response breaks.
    rule: Rule,
}

pub(super) struct Prober<'a> {
    pub(super) session: &'a mut Session,
    pub(super) progress: ProgressLine,
    pub(super) findings: Vec<Finding>,
    pub(super) notes: Vec<String>,
    /// Connecting again has failed, so nothing more is sent.
    pub(super) server_is_gone: bool,
    /// The first that was met.
    pub(super) obstacle: Option<Obstacle>,
}

impl Prober<'_> {
    /// `rest` ends the note's sentence.
    fn note_obstacle(&mut self, tool: &str, obstacle: Obstacle, rest: &str) {
        self.obstacle.get_or_insert(obstacle);
        self.notes
            .push(format!("`{tool}` {}{rest}", obstacle.words()));
    }

    /// A tool with no plan is not called. `position` starts each line of progress.
    pub(super) async fn probe_tool(
        &mut self,
        listed: &ListedTool,
        plan: Option<Plan>,
        position: &str,
    ) -> Row {
        let tool = &listed.name;
        let mut row = Row {
            tool: tool.clone(),
            schema: listed.input_schema().clone(),
            results: Vec::new(),
            coverage: Coverage::Incomplete,
        };
        let Some(plan) = plan else { return row };
        if let Err(gap) = plan.valid_call {
            self.findings
                .push(Finding::new(Rule::NotProbed, Some(tool), gap.reason));
            return row;
        }
        let total = plan.probes.len();
        for (done, probe) in plan.probes.into_iter().enumerate() {
            self.progress
                .show(&format!("{position}, call {} of {total}: {tool}", done + 1));
            let params = json!({ "name": tool, "arguments": probe.arguments });
            let Some(response) = self.call(params).await else {
                break;
            };
            if let Some(obstacle) = obstacle_in(&response, &format!("{tool} {}", probe.path)) {
                let rest = format!(" after {done} of {}.", count(total, "call"));
                self.note_obstacle(tool, obstacle, &rest);
                break;
            }
            let kind = response.kind;
            row.results.push(ProbeResult::new(tool, probe, response));
            // Each further call might cost a whole timeout and a restart.
            if kind == ResponseKind::Unanswered {
                break;
            }
        }
        let answered = row
            .results
            .iter()
            .filter(|result| result.response.kind != ResponseKind::Unanswered);
        if answered.count() == total {
            row.coverage = Coverage::Complete;
        }
        self.set_aside_other_failures(listed, &mut row);
        row
    }

    /// A broken call can be refused before its arguments are looked at, or get past them and fail
    /// in the tool's work. Neither text is meant to explain the break. Only a tool's answers taken
    /// together show this.
    fn set_aside_other_failures(&mut self, listed: &ListedTool, row: &mut Row) {
        let tool = &listed.name;
        let subject = listed.name_and_schema();
        let is_turned_away = |result: &ProbeResult| {
            let response = &result.response;
            let has_failed = response.kind == ResponseKind::Unanswered
                || response.is_failure(tool, &result.probe.arguments);
            has_failed && response.wants_credentials(&subject)
        };
        if let Some(first) = row.results.first()
            && row.results.iter().all(is_turned_away)
        {
            let rest = format!(", so no call was judged: {}", first.response.first_line());
            self.note_obstacle(tool, Obstacle::Credentials, &rest);
            row.results.clear();
            row.coverage = Coverage::Incomplete;
            return;
        }
        // Without a refusal that does name its argument, these may be all that the validator ever
        // says.
        if !row
            .results
            .iter()
            .any(|result| result.checks.names_argument)
        {
            return;
        }
        let mut unchecked = Vec::new();
        for result in &mut row.results {
            let wants_credentials = result.response.is_refusal()
                && !result.checks.names_argument
                && is_turned_away(result);
            if !result.is_off_topic && (result.reads_as_failed_work() || wants_credentials) {
                result.is_off_topic = true;
                unchecked.push(result.probe.to_string());
            }
        }
        if !unchecked.is_empty() {
            let probes = first_few(unchecked, PROBES_LISTED);
            self.notes.push(format!(
                "`{tool}` failed for another reason on {probes}, so it may not check for that."
            ));
        }
    }

    /// `None` if the call could not be sent, or has no answer of the tool's to judge.
    pub(super) async fn send_valid_call(
        &mut self,
        listed: &ListedTool,
        (arguments, fillers): (Value, Fillers),
        position: &str,
    ) -> Option<ValidCall> {
        let tool = &listed.name;
        self.progress
            .show(&format!("{position}, a valid call: {tool}"));
        let response = self
            .call(json!({ "name": tool, "arguments": arguments }))
            .await?;
        let mut call = ValidCall {
            tool: tool.clone(),
            schema: listed.input_schema().clone(),
            obstacle: obstacle_in(&response, tool),
            arguments,
            fillers,
            response,
        };
        // toolfix's own denial states its step, and can be judged like any failure.
        if call.has_failed()
            && call.obstacle.is_none()
            && call.response.then.is_none()
            && call.response.wants_credentials(&listed.name_and_schema())
        {
            call.obstacle = Some(Obstacle::Credentials);
        }
        let Some(obstacle) = call.obstacle else {
            return Some(call);
        };
        let why = call.response.first_line();
        let rest = format!(", so a valid call did not reach its work: {why}");
        self.note_obstacle(tool, obstacle, &rest);
        // An HTTP status is for the client, and no model reads it.
        (call.response.kind != ResponseKind::Unanswered).then_some(call)
    }

    /// The result is the user's data, and stays out of the report.
    pub(super) async fn send_near_miss(&mut self, tool: &str, miss: NearMiss) {
        let NearMiss {
            meant,
            sent,
            arguments,
        } = miss;
        let params = json!({ "name": tool, "arguments": arguments });
        let Some(response) = self.call(params).await else {
            return;
        };
        let warns = response.text.contains(&sent)
            && Prose::new(&response.text).first_of(WARNINGS).is_some();
        if response.kind == ResponseKind::Accepted
            && !response.is_failure(tool, &arguments)
            && !warns
        {
            let message = format!("`{sent}`, sent in place of `{meant}`, was dropped in silence");
            self.findings
                .push(Finding::new(Rule::DroppedKey, Some(tool), message));
        }
    }

    pub(super) async fn send_bad_requests(&mut self) {
        self.progress
            .show("Trying an unknown tool and a malformed request");
        let unknown_tool = BadRequest {
            description: "a call to an unknown tool",
            params: json!({ "name": NO_SUCH_TOOL, "arguments": {} }),
            right_codes: &[INVALID_PARAMS],
            rule: Rule::UnknownTool,
        };
        let no_name = BadRequest {
            description: "a call with no `name`",
            params: json!({ "arguments": {} }),
            // Over HTTP, such a call also lacks the header that mirrors the name.
            right_codes: &[INVALID_PARAMS, INVALID_REQUEST, HEADER_MISMATCH],
            rule: Rule::MalformedRequest,
        };
        self.send_bad_request(unknown_tool).await;
        self.send_bad_request(no_name).await;
    }

    async fn send_bad_request(&mut self, request: BadRequest) {
        let description = request.description;
        let Some(response) = self.call(request.params).await else {
            return;
        };
        if response.is_rate_limited(description) {
            self.notes
                .push(format!("A rate limit stopped {description}."));
            return;
        }
        if response.wants_credentials("") {
            self.notes
                .push(format!("The server wants credentials for {description}."));
            return;
        }
        let outcome = match response.kind {
            ResponseKind::ProtocolError(code) if request.right_codes.contains(&code) => {
                self.notes.push(format!(
                    "The server rightly answered {description} with JSON-RPC {code}."
                ));
                return;
            }
            ResponseKind::ProtocolError(code) => format!("got JSON-RPC {code}"),
            ResponseKind::ToolError => "got a result with `isError`".to_owned(),
            ResponseKind::Accepted => "succeeded".to_owned(),
            ResponseKind::Unanswered => "got no answer".to_owned(),
        };
        let message = format!("{description} {outcome}: {}", response.text);
        self.findings
            .push(Finding::new(request.rule, None, message));
    }

    /// `None` if the call could not be sent.
    async fn call(&mut self, params: Value) -> Option<CallResponse> {
        if self.server_is_gone {
            return None;
        }
        if let Err(error) = self.session.connect().await {
            self.server_is_gone = true;
            let message = format!("the audit ended early: {}", error.reason);
            self.findings
                .push(Finding::new(Rule::NoAnswer, None, message));
            return None;
        }
        let response = match self.session.request("tools/call", params).await {
            Ok(response) => response,
            Err(why) => {
                let error = self.session.error_with_output(why);
                let lines = [vec![error.reason], error.details].concat();
                return Some(CallResponse::unanswered(&lines.join("\n")));
            }
        };
        Some(match Reply::from_response(&response) {
            Ok(reply) => CallResponse::of(&reply),
            Err(invalid) => CallResponse::unanswered(&invalid.to_string()),
        })
    }
}

/// An obstacle that one response is enough to show. `subject` names the tool and the argument.
fn obstacle_in(response: &CallResponse, subject: &str) -> Option<Obstacle> {
    if response.wants_capability() {
        Some(Obstacle::Capability)
    } else if response.is_rate_limited(subject) {
        Some(Obstacle::RateLimit)
    } else {
        None
    }
}
