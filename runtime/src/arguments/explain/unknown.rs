//! The line that the model reads for an unknown key.

use super::Explainer;
use super::keys::{Diagnosis, SentObject, UnknownKeys};
use super::wording::{Location, bounded};
use crate::arguments::{repair, suggest};
use crate::failure::{Problem, ProblemRule, Suggestion};
use crate::json::{Json, NULL};
use crate::schema::{Description, Types};
use crate::text::escape_to_one_line;
use crate::text::words::{end_sentence, first_few, series, ticked};

/// How many of an object's keys one line names.
const KEYS_LISTED: usize = 30;

impl<'v> Explainer<'v> {
    pub(super) fn unknown_key(
        &mut self,
        object: &SentObject,
        key: &str,
        unknown_keys: &mut UnknownKeys<'v>,
    ) {
        let Some(Location { path, label }) = self.count_refused_key(object.resolved) else {
            return;
        };
        let parent = self.render(&self.path[..self.path.len() - 1]);
        let (role, noun) = if parent.is_empty() {
            ("an argument of this tool".to_owned(), "arguments")
        } else {
            (format!("a field of `{parent}`"), "fields")
        };
        let diagnosis = unknown_keys.take(key);
        let qualifier = match diagnosis {
            Diagnosis::OfAnotherBranch => " in this form",
            _ => "",
        };
        let advice = advice(&diagnosis, object, noun);
        let mut line = format!("`{path}` is not {role}{qualifier}. {advice}");
        if let Diagnosis::Respelt(name) | Diagnosis::Near(name) = diagnosis {
            self.write_rule_if_broken(
                object,
                name,
                object.fields.get(key).unwrap_or(&NULL),
                &mut line,
            );
        }
        let suggestion = match diagnosis {
            Diagnosis::Respelt(name) => Some(Suggestion::Rename(name.to_owned())),
            Diagnosis::Near(name) => Some(Suggestion::Closest(name.to_owned())),
            _ => None,
        };
        let expected = format!("left out: {}", allowed_keys(object, noun));
        self.problems.record_label(label, ProblemRule::Unknown);
        self.problems.list(
            line,
            Problem::new(path, ProblemRule::Unknown, expected, suggestion),
        );
    }

    /// If the value would be refused under the right name too, says so now, which saves the model a
    /// call.
    fn write_rule_if_broken(
        &self,
        object: &SentObject,
        name: &str,
        value: &Json,
        line: &mut String,
    ) {
        let ids = object.resolved.field(name).ids;
        let would_pass = if suggest::is_small(value, self.limits.echo_chars) {
            let repaired = repair::repaired(
                self.checker,
                &ids,
                value.clone(),
                self.limits.argument_depth,
            );
            self.checker.passes(&ids, &repaired)
        } else {
            // What is wrong inside a large value needs lines of its own. Large text may be JSON in
            // quotes.
            let is_quoted_json = value
                .as_str()
                .is_some_and(|text| text.starts_with(['[', '{']));
            is_quoted_json || self.checker.allowed_types(&ids).has_any(Types::of(value))
        };
        if would_pass
            || (self.strictness.takes_for_absent(value) && !object.resolved.requires(name))
        {
            return;
        }
        let expected = bounded(Description::words_for(self.checker, &ids, None));
        line.extend([" `", &escape_to_one_line(name), "` must be ", &expected]);
        end_sentence(line);
        if let Some(advice) = self.advice(&ids, value) {
            advice.write(line);
        }
    }
}

/// What to do about an unknown key. `noun` is what keys are called in this object.
fn advice(diagnosis: &Diagnosis, object: &SentObject, noun: &str) -> String {
    match diagnosis {
        Diagnosis::Respelt(name) => format!("Rename it to `{}`.", escape_to_one_line(name)),
        Diagnosis::Near(name) => format!("Did you mean `{}`?", escape_to_one_line(name)),
        Diagnosis::Repeats(name) => format!("Send it once, as `{}`.", escape_to_one_line(name)),
        Diagnosis::Wraps(_) => "Unwrap it: send the keys inside it directly.".to_owned(),
        Diagnosis::OfAnotherBranch | Diagnosis::Invented => keys_not_sent(object, noun),
    }
}

/// It gives no order while there is a key that may have been meant. Told to leave out `preview`, a
/// model that wanted `dry_run` makes the real call.
fn keys_not_sent(object: &SentObject, noun: &str) -> String {
    let absent: Vec<&str> = object.absent_names().collect();
    match (listed(&absent).as_str(), patterns(object).as_str()) {
        ("", "") => "Leave it out.".to_owned(),
        (names, "") => format!("Its other {noun} are {names}."),
        ("", patterns) => format!("Its other keys must match {patterns}."),
        (names, patterns) => {
            format!("Its other {noun} are {names}, and keys that match {patterns}.")
        }
    }
}

/// All the keys that an object takes, in words.
fn allowed_keys(object: &SentObject, noun: &str) -> String {
    match (listed(&object.names).as_str(), patterns(object).as_str()) {
        ("", "") => format!("there are no {noun}"),
        (names, "") => format!("the {noun} are {names}"),
        ("", patterns) => format!("keys must match {patterns}"),
        (names, patterns) => format!("the {noun} are {names}, and keys that match {patterns}"),
    }
}

fn listed(names: &[&str]) -> String {
    let names = names.iter().map(|name| ticked(escape_to_one_line(name)));
    first_few(names, KEYS_LISTED)
}

fn patterns(object: &SentObject) -> String {
    let patterns = object
        .resolved
        .objects()
        .flat_map(|rules| rules.key_patterns());
    series(patterns.map(ticked), "or")
}
