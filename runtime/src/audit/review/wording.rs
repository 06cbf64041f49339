//! Text that leaves a model stuck, or tells a caller too much.

use super::echoes::{Echoes, unless_echoed};
use crate::Then;
use crate::audit::calls::ProbeResult;
use crate::audit::finding::{Fault, Finding};
use crate::audit::probe::Class;
use crate::audit::prose::Prose;
use crate::audit::response::CallResponse;
use crate::audit::rule::Rule;
use crate::catalog::FailureRecord;
use crate::failure::builtin::quotes_a_report;
use crate::grammar::{VAGUE_PHRASES, says_nothing};
use crate::redact::{Sort, first_leak};

const FOR_A_PERSON: &[&str] = &[
    "in a terminal",
    "in your terminal",
    "in the terminal",
    "command line",
    "sudo",
    "npm install",
    "pip install",
    "brew install",
    "apt install",
    "auth login",
    "environment variable",
    "config file",
    "configuration file",
    "in settings",
    "in the settings",
    "in your settings",
    "open settings",
    "restart the server",
    "settings page",
    "billing page",
    "web page",
    "website",
    "in a browser",
    "in your browser",
    "in the dashboard",
    "log in",
    "sign in",
    "click",
    "visit https",
    "open https",
    "go to https",
    "visit http",
];
/// These turn a step for a person into one that the model can take.
const ASKS_THE_USER: &[&str] = &["ask the user", "tell the user", "ask them", "have the user"];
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
const SERVER_FOLDERS: &[&str] = &[
    "/home/", "/Users/", "/root/", "/usr/", "/var/", "/etc/", "/srv/", "/opt/", "/tmp/", "/app/",
    "/mnt/",
];
/// A path into one of these is a leak even from a tool that works on files.
const INSTALLED_CODE: &[&str] = &["/site-packages/", "/dist-packages/", "/node_modules/"];
const SCHEMA_TEXT: &[&str] = &["\"$ref\"", "#/properties/", "#/$defs/", "\"properties\":"];
const SCHEMA_TYPES: &[&str] = &["string", "integer", "number", "boolean", "array", "object"];
/// What follows one of these in a description is a sample, such as `http://localhost:3000`.
const BEFORE_A_SAMPLE: &[&str] = &["e.g", "example", "such as"];

pub(super) fn says(rule: Rule, phrase: &str) -> Fault {
    (rule, format!("says \"{}\"", phrase.trim()))
}

fn shows(what: &str) -> Fault {
    (Rule::LeaksInternals, format!("shows {what}"))
}

/// Reviews a failure that a tool declares.
pub(in crate::audit) fn declared(tool: &str, record: &FailureRecord) -> Vec<Finding> {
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
        faults.extend(for_a_person(fix));
    }
    faults.extend(internals(&whole));
    faults.extend(about_accounts(&whole));
    Finding::of_faults(tool, &format!("the failure `{}` ", failure.code), faults)
}

/// Reviews the text with which a probe was refused.
pub(super) fn refusal(tool: &str, result: &ProbeResult) -> Vec<Fault> {
    let probe = &result.probe;
    let mut echoes = Echoes::of(tool, &probe.arguments);
    echoes.names.push(&probe.key);
    if probe.class == Class::BadMember || probe.class == Class::WrongType {
        // The clues include an enum's members.
        echoes
            .members
            .extend(probe.clues.iter().map(String::as_str));
    }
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
    let words = echoes.all();
    if response.then != Some(Then::AskUser) {
        faults.extend(unless_echoed(for_a_person, &text, &words));
    }
    let leak = if echoes.has_path_argument() {
        internals_but_paths
    } else {
        internals
    };
    faults.extend(unless_echoed(leak, &text, &echoes.values));
    faults.extend(unless_echoed(about_accounts, &text, &words));
    faults
}

/// A program's output, and a result that was too large, are data and not the server's own words.
/// Only a credential is out of place there.
pub(super) fn without_report(text: &str, code: Option<&str>) -> String {
    let mut lines: Vec<_> = text.lines().collect();
    if code.is_some_and(quotes_a_report) {
        let has_credential = |line| first_leak(line, &[Sort::Credential]) == Some(Sort::Credential);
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

pub(super) fn for_a_person(text: &str) -> Option<Fault> {
    let prose = Prose::new(text);
    if prose.first_of(ASKS_THE_USER).is_some() {
        return None;
    }
    // In "run `gh auth`" the code is a shell command and not a tool, since a tool's name has no
    // space in it.
    let mut code_spans = text.split('`').skip(1).step_by(2);
    let command = code_spans.find(|code| code.contains(' ') && prose.has(&format!("run {code}")));
    let phrase = command.or(prose.first_of(FOR_A_PERSON))?;
    Some(says(Rule::NeedsAPerson, phrase))
}

pub(super) fn about_accounts(text: &str) -> Option<Fault> {
    let phrase = Prose::new(text).first_of(ABOUT_ACCOUNTS)?;
    Some(says(Rule::AccountHint, phrase))
}

/// What is out of place in a description, where a path, a piece of JSON or a host may be a sample.
pub(super) fn secrets_in_description(text: &str) -> Option<Fault> {
    let mut lines = Vec::new();
    for line in text.lines() {
        let lowered = line.to_ascii_lowercase();
        let sample = BEFORE_A_SAMPLE
            .iter()
            .filter_map(|words| lowered.find(words))
            .min();
        lines.push(&line[..sample.unwrap_or(line.len())]);
    }
    secrets(&lines.join("\n"))
}

fn secrets(text: &str) -> Option<Fault> {
    let in_line = |line: &str| {
        // A host that a fix offers is the value to send.
        let (before, fix) = match line.strip_prefix("Fix: ") {
            Some(fix) => ("", fix),
            None => line.split_once(" To correct it, ").unwrap_or((line, "")),
        };
        first_leak(before, Sort::ALL).or_else(|| first_leak(fix, Sort::ALL_BUT_HOSTS))
    };
    Some(shows(match text.lines().find_map(in_line)? {
        Sort::Credential => "a credential",
        Sort::Host => "a private host",
        Sort::Frame => "a stack trace",
    }))
}

/// What is out of place in a failure.
pub(super) fn internals(text: &str) -> Option<Fault> {
    let mut words = text.split(|c: char| c.is_whitespace() || "`'\"(=".contains(c));
    match internals_but_paths(text) {
        None if words.any(is_server_path) => Some(shows("a path on the server")),
        fault => fault,
    }
}

fn internals_but_paths(text: &str) -> Option<Fault> {
    if let Some(fault) = secrets(text) {
        Some(fault)
    } else if INSTALLED_CODE.iter().any(|folder| text.contains(folder)) {
        Some(shows("a path on the server"))
    } else if SCHEMA_TEXT.iter().any(|piece| text.contains(piece)) || has_type_keyword(text) {
        Some(shows("schema text"))
    } else {
        None
    }
}

/// Errors as JSON have a `type` too: pydantic's is `missing` or the like, and zod 3 puts `string`
/// beside a `code`.
fn has_type_keyword(text: &str) -> bool {
    let json = text.replace('\'', "\"");
    let mut values = json.split("\"type\":").skip(1);
    !json.contains("\"code\":")
        && values.any(|value| {
            let name = value.split('"').nth(1).unwrap_or_default();
            SCHEMA_TYPES.contains(&name)
        })
}

fn is_server_path(word: &str) -> bool {
    let has_drive_letter = matches!(word.as_bytes(), [b'A'..=b'Z', b':', b'\\', ..]);
    has_drive_letter || SERVER_FOLDERS.iter().any(|folder| word.starts_with(folder))
}
