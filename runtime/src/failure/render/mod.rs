//! The text of a failure. Calls, the catalogue and the audit all get theirs from here.

mod choices;
mod detail;
mod names;
mod repeats;
mod sentences;
mod step;

use std::borrow::Cow;

pub(crate) use self::names::name_in_backticks;
use self::names::{Names, Place, add_tool};
use self::sentences::Sentences;
pub(crate) use self::sentences::first_step;
use super::class::{Actionable, FieldText, Wait};
use super::report::{FIX_PREFIX, Facts};
use super::spec::{FailureSpec, Template};
use super::{Problem, ProblemRule, Problems, Report};
use crate::Limits;
use crate::json::Json;
use crate::redact::{Line, Redactor};
use crate::text::truncate;
use crate::text::words::count;

const PROBLEM_PREFIX: &str = "\n- ";
/// Room for the line that counts the problems left out.
const COUNT_LINE_CHARS: usize = 48;

/// What a failure's text depends on: the tool that failed, and the caller who will read it. One
/// error type serves many tools and callers, so its words must be fitted to each.
pub(crate) trait CallSite {
    /// The name of the tool that was called.
    fn tool(&self) -> &str;

    /// The name of the tool that a link means, unless this caller does not have it.
    fn linked_tool<'s>(&'s self, link: &'s str) -> Option<&'s str>;

    /// The tool that a word in backticks means, in text made at run time. `is_link` says that
    /// another server has listed the word as one of its tools.
    fn named_tool<'s>(&'s self, word: &str, is_link: bool) -> NamedTool<'s>;

    /// The tool that shows whether this one took effect, unless this caller does not have it.
    fn check_with(&self) -> Option<&str>;

    /// Whether a second, equal call can do no harm.
    fn is_repeatable(&self) -> bool;

    fn argument(&self, name: &str) -> Option<ArgumentName>;

    /// The path of the argument that the caller sent this text in, if only one has it.
    fn argument_holding(&self, text: &str) -> Option<String>;

    /// What the caller sent at a path such as `rows[1].age`, unless it is a secret.
    fn sent_at(&self, path: &str) -> Option<&Json>;
}

/// What a word in backticks turns out to be.
#[derive(Clone, Copy)]
pub(crate) enum NamedTool<'a> {
    /// Nothing that needs a change.
    None,
    /// A tool that the caller has, under this name.
    Visible(&'a str),
    Hidden,
}

/// How a tool comes to have an argument of some name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ArgumentName {
    Declared,
    /// The tool takes any key. The caller sent this one, or the schema names none to go by.
    Undeclared,
}

/// Where a report's words came from, for the drill.
#[derive(Clone, Default)]
pub(crate) struct Provenance {
    /// That of the failure itself, unless it was made at run time.
    pub(crate) template: Option<&'static Template>,
    /// Those of the `check`s that failed.
    pub(crate) check_templates: Vec<&'static Template>,
    /// Whether a fix shows `None` or an empty list, for want of any other.
    pub(crate) shows_empty_value: bool,
}

impl Provenance {
    pub(crate) fn is(&self, spec: &FailureSpec) -> bool {
        self.template.is_some_and(|template| spec.has(template))
    }
}

/// Renders the failures of one call.
pub(crate) struct Renderer<'a> {
    pub(crate) site: &'a dyn CallSite,
    pub(crate) limits: &'a Limits,
    pub(crate) redactor: &'a Redactor<'a>,
}

fn chars(text: &str) -> usize {
    text.chars().count()
}

fn truncate_in_place(text: &mut String, limit: usize) {
    if let Cow::Owned(cut) = truncate(text, limit) {
        *text = cut;
    }
}

impl Renderer<'_> {
    /// The whole text and its facts: the message, any problems, any detail, and the fix.
    pub(crate) fn report(
        &self,
        code: String,
        failure: &Actionable,
        mut problems: Option<Problems>,
    ) -> (Report, Provenance) {
        let mut sentences = self.sentences(failure);
        let mut details = Cow::Borrowed(failure.details.as_slice());
        let mut provenance = Provenance {
            template: failure.template,
            ..Provenance::default()
        };
        if let Some(problems) = &mut problems {
            provenance.check_templates = problems
                .checks
                .iter()
                .filter_map(|check| check.failure.template)
                .collect();
            self.list_checks(problems, &mut sentences, details.to_mut());
        }
        provenance.shows_empty_value = sentences.shows_empty_value;
        let Sentences {
            param,
            message,
            mut fix,
            then,
            closing_step,
            tools,
            wait,
            ..
        } = sentences;

        // The last line is settled first, so that nothing can crowd the fix out.
        truncate_in_place(&mut fix, self.limits.failure_chars / 2);

        let last_line = ["\n", FIX_PREFIX, &fix, " ", &closing_step].concat();
        let room = self.limits.failure_chars.saturating_sub(chars(&last_line));

        let mut message = first_line(param.as_deref(), message);
        truncate_in_place(&mut message, room);
        let mut text = String::with_capacity(512) + &message;
        let listed = match problems {
            Some(problems) => write_problems(problems, room, &mut text),
            None => Vec::new(),
        };
        self.write_details(
            &details,
            Names::new(self.site, &failure.relayed_links),
            &mut text,
        );
        text += &last_line;

        let facts = Box::new(Facts {
            code: Some(code),
            kind: Some(failure.kind),
            message: Some(message),
            fix: Some(fix),
            then: Some(then),
            retry_after_ms: wait.and_then(Wait::in_milliseconds),
            ticket: failure.ticket().map(str::to_owned),
            repeats: None,
            problems: listed,
            param,
            tools,
        });
        (Report { text, facts }, provenance)
    }

    /// Turns the failure of each `check` into a line among the other problems.
    fn list_checks(
        &self,
        problems: &mut Problems,
        outer: &mut Sentences,
        details: &mut Vec<FieldText>,
    ) {
        for check in std::mem::take(&mut problems.checks) {
            if self.has_no_fix_left(&check.failure) {
                outer.give_up(self.site.tool());
            }
            let Sentences {
                param,
                message,
                fix,
                tools,
                shows_empty_value,
                ..
            } = self.sentences(&check.failure);
            for tool in &tools {
                add_tool(&mut outer.tools, tool);
            }
            outer.shows_empty_value |= shows_empty_value;
            // A flattened struct has no name of its own, so its failure must give one.
            let argument = check.argument.map(str::to_owned).or(param);
            let line = match &argument {
                Some(argument) => format!("`{argument}`: {message} To correct it, {fix}"),
                None => format!("{message} To correct it, {fix}"),
            };
            let path = argument.unwrap_or_default();
            problems.list(line, Problem::new(path, ProblemRule::Check, fix, None));
            details.extend(check.failure.details);
        }
    }

    fn write_details(&self, details: &[FieldText], mut names: Names, text: &mut String) {
        let limit = self.limits.detail_chars;
        let mut lines = Vec::new();
        for detail in details {
            let trimmed = detail.text.trim_end().trim_start_matches(['\r', '\n']);
            if !trimmed.is_empty() {
                for line in self.redactor.lines(trimmed, detail.redaction, limit) {
                    lines.push(match line {
                        Line::Shown(line) => Line::Shown(names.fit(&line, Place::Detail)),
                        left_out => left_out,
                    });
                }
            }
        }
        *text += &detail::quote(lines, limit);
    }
}

fn first_line(param: Option<&str>, message: String) -> String {
    if let Some(param) = param {
        return format!("`{param}`: {message}");
    }
    // A field's value must not make the first line look like the fix, or like detail.
    if message.is_empty() || message.starts_with(FIX_PREFIX.trim_end()) || message.starts_with('>')
    {
        return format!("The call failed. {message}").trim_end().to_owned();
    }
    message
}

/// Writes as many problems as fit in `room`, and a count of the rest. Returns those written.
fn write_problems(problems: Problems, room: usize, text: &mut String) -> Vec<Problem> {
    let mut room = room.saturating_sub(chars(text) + COUNT_LINE_CHARS);
    let total = problems.count();
    let opening = if problems.has_enough() {
        "And at least "
    } else {
        "And "
    };
    let mut written = Vec::with_capacity(problems.listed.len());
    for (mut line, mut problem) in problems.listed {
        // The first problem is cut to fit, so that there is always one.
        if written.is_empty() {
            truncate_in_place(&mut line, room.saturating_sub(PROBLEM_PREFIX.len()));
            truncate_in_place(&mut problem.expected, room);
        }
        let Some(left) = room.checked_sub(PROBLEM_PREFIX.len() + chars(&line)) else {
            break;
        };
        room = left;
        text.extend([PROBLEM_PREFIX, &line]);
        written.push(problem);
    }
    if total > written.len() {
        let rest = count(total - written.len(), "more problem");
        text.extend([PROBLEM_PREFIX, opening, &rest, "."]);
    }
    written
}
