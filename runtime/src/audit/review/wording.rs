//! Text that leaves a model stuck, or tells a caller too much.

use serde_json::Value;

use super::echoes::{Echoes, unless_echoed};
use super::leaks::{internals, internals_but_paths};
use super::person::for_a_person;
use crate::Then;
use crate::audit::calls::{ProbeResult, Row};
use crate::audit::finding::{Fault, Finding, says};
use crate::audit::prose::Prose;
use crate::audit::response::CallResponse;
use crate::audit::rule::Rule;
use crate::catalog::FailureRecord;
use crate::failure::builtin::quotes_a_report;
use crate::grammar::{VAGUE_PHRASES, says_nothing};
use crate::redact::{Sort, first_leak};

const ABOUT_ACCOUNTS: &[&str] = &[
    "another user",
    "another account",
    "another tenant",
    "other user",
    "different user",
    "someone else",
    "owned by",
    "exists but",
    "wrong password",
    "incorrect password",
    "password is wrong",
    "password is incorrect",
    "no such user",
    "no account with",
    "already registered",
    "admin role",
    "admin rights",
    "admin access",
    "admin privileges",
    "administrator role",
    "only admins",
    "requires the role",
    "requires the scope",
    "missing scope",
    "missing permission",
    "lacks the permission",
];

/// Reviews a failure that a tool declares.
pub(in crate::audit) fn declared(
    tool: &str,
    schema: &Value,
    record: &FailureRecord,
) -> Vec<Finding> {
    let failure = &record.words;
    let Some(fix) = failure.fix.as_deref() else {
        return Vec::new();
    };
    let mut whole = format!("{}\n{fix}", failure.message);
    // The leak detector knows `token={value}` for a placeholder, but not `token={0}`.
    for field in &failure.fields {
        whole = whole.replace(&format!("{{{}}}", field.name), "{value}");
    }
    let mut faults = Vec::new();
    if failure.alternatives.is_empty() {
        faults.extend(vague(fix));
    }
    // Any one of several fixes may be all that a caller gets.
    for alternative in &failure.alternatives {
        faults.extend(vague(alternative));
    }
    if record.fitting.then != Some(Then::AskUser.to_string()) {
        faults.extend(for_a_person(fix, &Echoes::of(tool, schema, &Value::Null)));
    }
    faults.extend(internals(&whole));
    faults.extend(about_accounts(&whole));
    Finding::of_faults(tool, &format!("the failure `{}` ", failure.code), faults)
}

/// Reviews the text with which a probe was refused.
pub(super) fn refusal(row: &Row, result: &ProbeResult) -> Vec<Fault> {
    let probe = &result.probe;
    let mut echoes = Echoes::of(&row.tool, &row.schema, &probe.arguments);
    echoes.names.push(&probe.key);
    let mut faults = Vec::new();
    if !result.checks.states_rule && !result.is_off_topic {
        faults.extend(vague(&without_further_reading(&result.response.text)));
    }
    faults.extend(out_of_place(&result.response, &echoes));
    faults
}

/// A step for a person, a leak or a hint about accounts, in the server's own words.
pub(super) fn out_of_place(response: &CallResponse, echoes: &Echoes<'_>) -> Vec<Fault> {
    let text = without_further_reading(&without_report(&response.text, response.code.as_deref()));
    let mut faults = Vec::new();
    if response.then != Some(Then::AskUser) {
        faults.extend(for_a_person(&text, echoes));
    }
    let leak = if echoes.has_path_argument() {
        internals_but_paths
    } else {
        internals
    };
    faults.extend(unless_echoed(leak, &text, &echoes.values));
    faults.extend(unless_echoed(about_accounts, &text, &echoes.all()));
    faults
}

/// A program's output, and a result that was too large, are data and not the server's own words.
/// Only a credential is out of place there.
pub(super) fn without_report(text: &str, code: Option<&str>) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    if code.is_some_and(quotes_a_report) {
        let has_credential = |line| {
            matches!(
                first_leak(line, &[Sort::Credential]),
                Some((Sort::Credential, _))
            )
        };
        lines.retain(|line| !line.starts_with('>') || has_credential(line));
    }
    lines.join("\n")
}

/// "For further information visit https://…" offers background, and is not a step that needs a
/// person.
fn without_further_reading(text: &str) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    lines
        .retain(|line| !line.contains("further information") && !line.contains("more information"));
    lines.join("\n")
}

pub(super) fn vague(text: &str) -> Option<Fault> {
    match Prose::new(text).first_of(VAGUE_PHRASES) {
        Some(phrase) => Some(says(Rule::VagueFix, phrase)),
        None if says_nothing(text) => Some(says(Rule::VagueFix, text)),
        None => None,
    }
}

pub(super) fn about_accounts(text: &str) -> Option<Fault> {
    let phrase = Prose::new(text).first_of(ABOUT_ACCOUNTS)?;
    Some(says(Rule::AccountHint, phrase))
}
