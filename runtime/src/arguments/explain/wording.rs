//! The line that the model reads for each kind of problem.

use std::borrow::Cow;

use super::Explainer;
use super::keys::SentObject;
use super::rule;
use crate::arguments::branch::{is_blank, may_stand_for_none};
use crate::arguments::path::{self, Step};
use crate::arguments::resolve::Resolved;
use crate::failure::{Problem, ProblemRule, Suggestion};
use crate::json::{Json, NULL};
use crate::schema::{Description, Id, NULL_CLEARS_ADVICE, distinct};
use crate::text::words::{end_sentence, series, ticked};
use crate::text::{escape_to_one_line, quoted, truncate};

/// The bound on the words for what is allowed, which a large `enum` can make long.
const EXPECTED_CHARS: usize = 1500;

/// Where a problem is, as the model is told and as telemetry is.
pub(super) struct Location {
    pub(super) path: String,
    pub(super) label: String,
}

/// What follows the rule, in the line for a wrong value.
pub(super) enum Advice {
    Offer(Suggestion),
    /// A sentence on how to send the value.
    Hint(Cow<'static, str>),
}

impl Advice {
    pub(super) fn write(&self, line: &mut String) {
        match self {
            Self::Offer(Suggestion::Replacement(serde_json::Value::String(text))) => {
                line.extend([" Send ", &quoted(text), "."])
            }
            Self::Offer(Suggestion::Replacement(value)) => {
                line.extend([" Send ", &value.to_string(), "."])
            }
            Self::Offer(Suggestion::Closest(member)) => {
                line.extend([" Did you mean ", &quoted(member), "?"])
            }
            Self::Offer(Suggestion::Rename(_)) => {}
            Self::Hint(hint) => line.extend([" ", hint.as_ref()]),
        }
    }
}

impl<'v> Explainer<'v> {
    /// Counts a problem at the current path, and says whether there is room to list it.
    fn tally(&mut self) -> bool {
        match self.path.first() {
            Some(Step::Declared(argument)) => self.problems.record_argument(argument),
            Some(_) => self.problems.has_unknown_key = true,
            None => {}
        }
        self.problems.count_one()
    }

    /// Counts a problem at the current path, and returns its location if there is room to list it.
    pub(super) fn count_problem(&mut self) -> Option<Location> {
        self.tally().then(|| Location {
            path: self.render(&self.path),
            label: path::label(&self.path),
        })
    }

    /// As `count_problem`, where the last key of the path is itself refused. The schema may name
    /// that key even so, as an alias or in another branch of a union, and then it is shown whole.
    pub(super) fn count_refused_key(&mut self, resolved: &Resolved) -> Option<Location> {
        if !self.tally() {
            return None;
        }
        let label = path::label(&self.path);
        if let Some(last) = self.path.last_mut()
            && let Step::Sent(key) = *last
            && resolved.mentions(key)
        {
            *last = Step::Declared(key);
        }
        let path = self.render(&self.path);
        Some(Location { path, label })
    }

    pub(super) fn render(&self, path: &[Step]) -> String {
        path::render(path, self.redactor, self.limits.echo_chars)
    }

    /// Lists a problem that has been counted, as "`path` is `state`; it must be `expected`."
    pub(super) fn list(
        &mut self,
        Location { path, label }: Location,
        rule: ProblemRule,
        state: &str,
        expected: String,
        advice: Option<Advice>,
    ) {
        let expected = bounded(expected);
        let mut line = if path.is_empty() {
            format!("The arguments must be {expected}")
        } else {
            let mut line = String::with_capacity(path.len() + state.len() + expected.len() + 64);
            line.extend(["`", &path, "` is ", state, "; it must be ", &expected]);
            line
        };
        end_sentence(&mut line);
        if let Some(advice) = &advice {
            advice.write(&mut line);
        }
        let suggestion = match advice {
            Some(Advice::Offer(suggestion)) => Some(suggestion),
            Some(Advice::Hint(_)) | None => None,
        };
        self.problems.record_label(label, rule);
        self.problems
            .list(line, Problem::new(path, rule, expected, suggestion));
    }

    pub(super) fn wrong_value(&mut self, ids: &[Id], value: &Json) {
        if self.bare_numbers.is_suspect(self.checker, ids, value) {
            return self.rounded_number(ids, rule::broken_by(self.checker, ids, value));
        }
        self.wrong_value_with(ids, value, |this| this.advice(ids, value));
    }

    /// Whether a value that fails may be the model's way to say that it means none. A secret is not
    /// judged by its value, unless that is blank.
    pub(super) fn may_mean_none(&self, ids: &[Id], value: &Json) -> bool {
        if value.is_string() && is_blank(value) {
            return true;
        }
        may_stand_for_none(value)
            && !self.is_secret(ids)
            && value.as_str().is_none_or(|word| {
                self.checker
                    .members_in_any_case(ids, word.trim())
                    .is_empty()
            })
    }

    /// `""`, `0`, `"None"` or the like for an optional field. Leaving it out may widen the call, so
    /// the model must say that it means to.
    pub(super) fn empty_value(&mut self, ids: &[Id], name: &str, value: &Json) {
        let (way, name) = (self.way_to_send_none(ids), escape_to_one_line(name));
        let hint = format!("Send a value. {way} only if you mean no `{name}` at all.");
        self.wrong_value_with(ids, value, |_| Some(Advice::Hint(hint.into())));
    }

    fn way_to_send_none(&self, ids: &[Id]) -> &'static str {
        let takes_null = self.strictness.takes_for_absent(&NULL) || self.checker.passes(ids, &NULL);
        if takes_null && !ids.iter().any(|id| self.checker[*id].null_clears) {
            "Send null"
        } else {
            "Leave it out"
        }
    }

    fn wrong_value_with(
        &mut self,
        ids: &[Id],
        value: &Json,
        advice: impl FnOnce(&Self) -> Option<Advice>,
    ) {
        let Some(location) = self.count_problem() else {
            return;
        };
        let visible_value = if self.is_secret(ids) {
            None
        } else {
            Some(value)
        };
        let expected = Description::words_for(self.checker, ids, visible_value);
        let advice = advice(self);
        let rule = rule::broken_by(self.checker, ids, value);
        self.list(location, rule, &self.echo(ids, value), expected, advice);
    }

    pub(super) fn advice(&self, ids: &[Id], value: &Json) -> Option<Advice> {
        // A blank may mean either, so nothing is offered for it.
        let may_mean_none = value.is_null() || self.may_mean_none(ids, value);
        if may_mean_none && ids.iter().any(|id| self.checker[*id].null_clears) {
            return Some(Advice::Hint(NULL_CLEARS_ADVICE.into()));
        }
        if may_mean_none && value.is_string() && self.checker.passes(ids, &NULL) {
            return Some(Advice::Hint("Send null if you mean none.".into()));
        }
        match self.suggestion(ids, value) {
            Some(suggestion) => Some(Advice::Offer(suggestion)),
            None => self.hint(ids, value).map(Advice::Hint),
        }
    }

    pub(super) fn several_branches(&mut self, ids: &[Id]) {
        let Some(location) = self.count_problem() else {
            return;
        };
        let branches = Description::words_for(self.checker, ids, None);
        let expected = format!("exactly one of these: {branches}");
        self.list(
            location,
            ProblemRule::Other,
            "more than one thing at once",
            expected,
            None,
        );
    }

    /// `needed_by` is the sent key that makes this one required, if it is not always so.
    pub(super) fn missing(&mut self, ids: &[Id], needed_by: Option<&str>) {
        let Some(location) = self.count_problem() else {
            return;
        };
        let state = match needed_by {
            Some(key) => &format!("missing, and `{}` needs it", escape_to_one_line(key)),
            None => "missing",
        };
        let expected = Description::words_for(self.checker, ids, None);
        self.list(location, ProblemRule::Missing, state, expected, None);
    }

    /// `tags` are alternatives: one for each branch of a union.
    pub(super) fn wrong_tag(&mut self, tags: &[Id], sent: Option<&Json>) {
        let Some(location) = self.count_problem() else {
            return;
        };
        let enums = tags.iter().flat_map(|tag| &self.checker[*tag].members);
        let members = distinct(enums.flatten());
        let expected = Description::of_members(members, sent.and_then(Json::as_str));
        match sent {
            Some(sent) => {
                let advice = self.tag_suggestion(tags, sent).map(Advice::Offer);
                self.list(
                    location,
                    ProblemRule::Member,
                    &self.echo(&[], sent),
                    expected,
                    advice,
                );
            }
            None => self.list(location, ProblemRule::Missing, "missing", expected, None),
        }
    }

    /// A key that breaks `propertyNames`.
    pub(super) fn wrong_key(&mut self, object: &SentObject) {
        let Some(location) = self.count_refused_key(object.resolved) else {
            return;
        };
        let expected = Description::words_for(self.checker, &object.key_rules, None);
        self.list(
            location,
            ProblemRule::Unknown,
            "not allowed as a key",
            expected,
            None,
        );
    }

    pub(in crate::arguments) fn not_exactly_one(
        &mut self,
        choices: &[String],
        sent: &[&String],
        arguments: &Json,
    ) {
        for choice in choices {
            self.problems.record_argument(choice);
        }
        if !self.problems.count_one() {
            return;
        }
        let expected = format!(
            "exactly one of {}",
            series(choices.iter().map(ticked), "and")
        );
        let rule = if sent.is_empty() {
            ProblemRule::Missing
        } else {
            ProblemRule::Other
        };
        let were_sent = if sent.is_empty() {
            "none was".to_owned()
        } else {
            format!("{} were", series(sent.iter().map(ticked), "and"))
        };
        let mut line = format!("The call needs {expected}; {were_sent} sent.");
        for name in sent {
            let property = self.checker.property(self.checker.root, name);
            let (ids, value) = (
                Vec::from_iter(property.map(|it| it.node)),
                &arguments[*name],
            );
            if self.may_mean_none(&ids, value) && !self.is_secret(&ids) {
                let (empty, way) = (self.echo(&[], value), self.way_to_send_none(&ids));
                line +=
                    &format!(" `{name}` is {empty}, which counts. {way} if you mean no `{name}`.");
            }
        }
        self.problems.record_label(String::new(), rule);
        self.problems
            .list(line, Problem::new(String::new(), rule, expected, None));
    }
}

pub(super) fn bounded(expected: String) -> String {
    if expected.len() > EXPECTED_CHARS {
        truncate(&expected, EXPECTED_CHARS).into_owned()
    } else {
        expected
    }
}
