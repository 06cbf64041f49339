//! Passing another server's answer on as our own. Its words are an upstream's text, and are
//! redacted as such.

use serde_json::Value;

use super::write::SERVER_INFO_KEY;
use super::{ProtocolError, Reply, is_ticket};
use crate::failure::builtin::{self, GivenBy};
use crate::failure::{FailureList, Raised, Report};
use crate::output::{Body, Finish, Outcome};
use crate::{Failure, Output};

impl Finish for Reply {
    fn finish(self) -> Outcome {
        let cause = match self {
            Self::Success(mut success) => {
                // The result is ours from here on.
                success.meta.remove(SERVER_INFO_KEY);
                return Ok(Output::new(Body::Whole(Box::new(success))));
            }
            Self::Failure(report) => return Err(failure_of(&report).into()),
            Self::ProtocolError(error) if error.refuses_arguments() => {
                return Err(refusal_of(&error).into());
            }
            Self::ProtocolError(error) => match error.incident() {
                Some(incident) => format!("{error}, with the incident id {incident}"),
                None => error.to_string(),
            },
            Self::InputRequired(_) => "a question, which the tool must put with `ask`".to_owned(),
            Self::Task(task) => match task.into_ending() {
                Some(ending) => return ending.finish(),
                None => "a task with no result, which the tool must wait for".to_owned(),
            },
        };
        let cause = format!("the other server answered with {cause}");
        Err(Raised::fault("relay_fault", cause))
    }

    fn list_failures(list: &mut FailureList) {
        list.include_builtins(GivenBy::Relays);
        list.include_builtins(GivenBy::RelaysOfErrors);
        list.incomplete = true;
    }
}

/// Many servers put the particulars in the error's `data`.
fn refusal_of(error: &ProtocolError) -> Failure {
    let failure = builtin::RELAYED_REFUSAL.fill(&[]).detail(error.message());
    match error.data() {
        None | Some(Value::Null) => failure,
        Some(Value::String(text)) => failure.detail(text),
        Some(data) => failure.detail(data),
    }
}

/// The failure for an error result that a tool has returned as rmcp's type.
#[cfg(feature = "rmcp3")]
pub(crate) fn relayed_result(text: String, meta: &Value) -> Failure {
    let report = Report::read(text, meta);
    if report.then().is_some() {
        failure_of(&report)
    } else {
        relayed(report.text())
    }
}

/// Keeps the facts that the other server gave. Its problems become detail, and the closing step is
/// written anew, since it names the tool.
fn failure_of(report: &Report) -> Failure {
    if let Some(unfinished) = still_running(report) {
        return unfinished;
    }
    let report = report.without_repeats();
    let mut failure = match report.message() {
        Some(message) => {
            let prefix = report.param().map(|param| format!("`{param}`: "));
            let bare = prefix.and_then(|prefix| message.strip_prefix(&prefix));
            let rest = report.text_before_fix().strip_prefix(message);
            let failure = builtin::RELAYED.fill_with(bare.unwrap_or(message));
            failure.detail(unquoted(rest.unwrap_or(report.text_before_fix())))
        }
        None => relayed(report.text_before_fix()),
    };
    if let Some(fix) = report.fix() {
        failure = failure.with_fix(fix.to_owned());
    }
    if let Some(code) = report.code() {
        failure = failure.code(code);
    }
    if let Some(kind) = report.kind() {
        failure = failure.kind(kind);
    }
    if let Some(then) = report.then() {
        failure = failure.then(then);
    }
    if let Some(param) = report.param() {
        failure = failure.param(param);
    }
    if let Some(wait) = report.retry_after() {
        failure = failure.retry_after(wait);
    }
    failure.with_links_to(report.tools())
}

/// A ticket looks like a credential, and would be redacted with the rest of the other server's fix.
fn still_running(report: &Report) -> Option<Failure> {
    let ticket = report.ticket().filter(|ticket| is_ticket(ticket))?;
    let (_, so_far) = report.message()?.strip_suffix(").")?.split_once('(')?;
    Some(Failure::still_running(so_far, ticket))
}

/// Detail is about to be quoted again.
fn unquoted(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| line.strip_prefix("> ").unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}

/// One line of text is the message. Several are detail, and stay together, since a private key or a
/// stack trace is known by its first line.
fn relayed(text: &str) -> Failure {
    let text = text.trim();
    if text.contains('\n') {
        builtin::RELAYED.fill_with("The call failed").detail(text)
    } else {
        builtin::RELAYED.fill_with(text)
    }
}
