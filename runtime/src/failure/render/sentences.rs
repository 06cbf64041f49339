//! A failure's sentences, fitted to the tool that failed and the caller who reads them.

use super::names::{HIDDEN_TOOL, Names, Place, add_tool, past_backtick};
use super::step::Step;
use super::{ArgumentName, Renderer};
use crate::failure::class::{Actionable, Fix, Param, Part, Redaction, Wait};
use crate::failure::{Then, builtin};
use crate::json::Json;
use crate::text::truncate;
use crate::text::words::end_sentence;

const OR: &str = ", or ";
const NO_FIX_LEFT: &str = "tell the user that this needs a tool that you do not have";

/// A failure's sentences, before they are laid out in lines.
pub(crate) struct Sentences {
    pub(crate) param: Option<String>,
    pub(crate) message: String,
    /// The fixes that are left for this call, joined.
    pub(crate) fix: String,
    /// The same fixes one by one. The list is empty if the fix is the library's own.
    pub(crate) alternatives: Vec<String>,
    pub(crate) then: Then,
    pub(crate) closing_step: String,
    /// The tools that the text names, other than the one that was called.
    pub(crate) tools: Vec<String>,
    pub(super) wait: Option<Wait>,
    pub(super) shows_empty_value: bool,
}

impl Sentences {
    /// Tells the model to stop, since a tool that it lacks is the only way on.
    pub(super) fn give_up(&mut self, tool: &str) {
        self.fix = format!("{NO_FIX_LEFT}.");
        self.then = Then::Stop;
        self.closing_step = Step::Stop.in_words(tool);
        self.wait = None;
    }
}

impl Renderer<'_> {
    pub(crate) fn sentences(&self, failure: &Actionable) -> Sentences {
        let mut names = Names::new(self.site, &failure.relayed_links);
        let param = self.param(failure);
        let sent = param.as_deref().and_then(|path| self.site.sent_at(path));
        let mut message = self.words(&failure.message, Place::Message, sent, &mut names);
        end_sentence(&mut message);

        let mut step = Step::of(failure, self.site);
        let mut alternatives = Vec::new();
        let mut shown_fixes = Vec::new();
        for group in self.usable_fixes(&failure.fixes) {
            for fix in group {
                if let Some(words) = self.fix_in_words(fix, sent, &mut names) {
                    alternatives.push(words);
                    shown_fixes.push(fix);
                }
            }
            if !alternatives.is_empty() {
                break;
            }
        }
        let shows_empty_value = shown_fixes.iter().any(|fix| fix.shows_empty_value());
        if let Some(sent) = sent
            && let Some(note) = self.look_alike_note(&failure.message, &shown_fixes, sent)
        {
            message.extend([" ", &note]);
        }
        let mut fix = if failure.fixes.is_empty() {
            step.default_fix(failure.kind).to_owned()
        } else {
            if alternatives.is_empty() {
                step = Step::Stop;
            }
            join_alternatives(&alternatives)
        };
        end_sentence(&mut fix);
        let mut tools = names.tools;
        if names.hidden > 0 {
            // A part of the fix that was left out may have named other tools too.
            tools.retain(|tool| {
                let link = format!("`{tool}");
                message.contains(&link) || fix.contains(&link)
            });
        }
        let mut closing_step = step.after_fix(&fix, self.site.tool());
        if let Step::CheckFirst { reader } = step {
            if let Some(own) = failure.template.and_then(builtin::own_closing_step) {
                closing_step = own.to_owned();
            } else if let Some(reader) = reader {
                add_tool(&mut tools, reader);
            }
        }
        Sentences {
            param,
            message,
            fix,
            alternatives,
            then: step.then(),
            closing_step,
            tools,
            wait: step.wait(),
            shows_empty_value,
        }
    }

    /// Whether this caller lacks a tool for each of the failure's fixes.
    pub(crate) fn has_no_fix_left(&self, failure: &Actionable) -> bool {
        !failure.fixes.is_empty() && self.sentences(failure).alternatives.is_empty()
    }

    /// The fix, less what needs a tool that its run-time text names and the caller lacks. Another
    /// server's alternatives come as one text, so they are taken apart again.
    fn fix_in_words(&self, fix: &Fix, sent: Option<&Json>, names: &mut Names) -> Option<String> {
        let hidden_before = names.hidden;
        let words = self.words(&fix.parts, Place::Fix, sent, names);
        if names.hidden == hidden_before {
            return Some(words);
        }
        let mut alternatives = split_alternatives(&words);
        alternatives.retain(|alternative| !alternative.contains(HIDDEN_TOOL));
        (!alternatives.is_empty()).then(|| alternatives.join(OR))
    }

    /// The fixes in three groups, of which the first with any is shown: the ordinary ones, those
    /// marked `otherwise`, and the first that shows an empty value. None has a fix whose `when` is
    /// false, or that links to a tool which the caller does not have.
    fn usable_fixes<'f>(&self, fixes: &'f [Fix]) -> [Vec<&'f Fix>; 3] {
        let (mut ordinary, mut otherwise) = (Vec::new(), Vec::new());
        let mut first_with_empty_value = None;
        for fix in fixes {
            if !fix.applies
                || fix
                    .links()
                    .any(|link| self.site.linked_tool(link).is_none())
            {
                continue;
            }
            if fix.shows_empty_value() {
                first_with_empty_value.get_or_insert(fix);
            } else if fix.is_otherwise {
                otherwise.push(fix);
            } else {
                ordinary.push(fix);
            }
        }
        [ordinary, otherwise, Vec::from_iter(first_with_empty_value)]
    }

    /// The first of the failure's names that this tool has.
    fn param(&self, failure: &Actionable) -> Option<String> {
        match failure.param.as_ref()? {
            Param::Declared(names) => {
                let name = names.iter().find(|name| self.argument_of(name).is_some())?;
                Some((*name).to_owned())
            }
            Param::RunTime(path) => self.redacted_path(path),
            Param::Holding(text) => self.redacted_path(&self.site.argument_holding(text)?),
            Param::Placeholder(field) => Some(format!("{{{field}}}")),
        }
    }

    /// A path that was made at run time, as it may be shown, if the tool has its argument.
    fn redacted_path(&self, path: &str) -> Option<String> {
        let redact = |text| {
            let limit = self.limits.echo_chars;
            self.redactor
                .inline(text, Redaction::SecretsAndLeaks, limit)
        };
        Some(match self.argument_of(path)? {
            // A declared name is the author's word, and only the rest may be the caller's.
            (name, ArgumentName::Declared) => name.to_owned() + &redact(&path[name.len()..]),
            (_, ArgumentName::Undeclared) => redact(path),
        })
    }

    /// The argument that a path such as `rows[1].age` starts with, if the tool has it.
    fn argument_of<'p>(&self, path: &'p str) -> Option<(&'p str, ArgumentName)> {
        // A name may itself have a dot or a bracket in it, so the whole path is tried first.
        for name in [path, first_step(path)] {
            if let Some(found) = self.site.argument(name) {
                return Some((name, found));
            }
        }
        None
    }

    /// `sent` is the value of the argument at fault.
    fn words(
        &self,
        parts: &[Part],
        place: Place,
        sent: Option<&Json>,
        names: &mut Names,
    ) -> String {
        // One long value must not push the author's words out of the text.
        let share = if parts.len() == 1 { 2 } else { 8 };
        let field_chars = self.limits.failure_chars / share;
        let mut text = String::with_capacity(80);
        let mut follows_hidden_name = false;
        for (index, part) in parts.iter().enumerate() {
            match part {
                Part::Words(words) if follows_hidden_name => {
                    text += past_backtick(words);
                    follows_hidden_name = false;
                }
                Part::Words(words) => text += words,
                Part::Field(field) => {
                    let redaction = match place {
                        Place::Message | Place::Detail => field.redaction,
                        Place::Fix => field.redaction.in_a_fix(),
                    };
                    let list = self.cut_list(field, redaction, sent, field_chars);
                    let value = list.as_ref().unwrap_or(&field.text);
                    // It is cut last, or the start of a hidden name could be left.
                    let redacted = self.redactor.joined_lines(value, redaction, field_chars);
                    if is_in_backticks(parts, index) && names.hides(&redacted) {
                        text.pop();
                        text += HIDDEN_TOOL;
                        follows_hidden_name = true;
                    } else {
                        text += &truncate(&names.fit(&redacted, place), field_chars);
                    }
                }
                Part::Ticket(ticket) => text += ticket,
                Part::CalledTool => text.extend(["`", self.site.tool(), "`"]),
                Part::Link(link) => match self.site.linked_tool(link) {
                    Some(name) => {
                        text.extend(["`", name, "`"]);
                        add_tool(&mut names.tools, name);
                    }
                    None => text += HIDDEN_TOOL,
                },
            }
        }
        text
    }
}

/// `rows` of `rows[1].age`.
pub(crate) fn first_step(path: &str) -> &str {
    &path[..path.find(['.', '[']).unwrap_or(path.len())]
}

/// Whether the author's words put this part in backticks, by itself or as the name in a call.
fn is_in_backticks(parts: &[Part], index: usize) -> bool {
    match (parts[..index].last(), parts.get(index + 1)) {
        (Some(Part::Words(before)), Some(Part::Words(after))) => {
            before.ends_with('`') && after.starts_with(['`', '('])
        }
        _ => false,
    }
}

/// After another comma, ", or " may only end a list, as in "delete a, b, or c with `purge`". Half
/// of that would be other advice, so the rest stays in one piece.
fn split_alternatives(fix: &str) -> Vec<&str> {
    let mut alternatives = Vec::new();
    let mut rest = fix;
    while let Some((first, others)) = rest.split_once(OR)
        && !first.contains(", ")
    {
        alternatives.push(first);
        rest = others;
    }
    alternatives.push(rest);
    alternatives
}

fn join_alternatives(alternatives: &[String]) -> String {
    let Some((last, others)) = alternatives.split_last() else {
        return NO_FIX_LEFT.to_owned();
    };
    let mut text = String::new();
    for other in others {
        text.extend([other.trim_end_matches(['.', ',', ';', ' ']), OR]);
    }
    text + last
}
