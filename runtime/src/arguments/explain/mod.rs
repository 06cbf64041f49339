//! Finding every mistake in arguments that failed, in the order of their declaration.
//!
//! The [`Explainer`] walks down the parts of a value that fail, and keeps the path as it goes. This
//! file and `object` find the problems, `keys` works out what an unknown key was meant to be, and
//! `undecodable` locates what only a type's `Deserialize` refused. `wording`, `unknown`,
//! `wrapped` and `transit` write the line for each, `echo` the parts of it that quote the caller,
//! and `rule` names the rule that was broken.

mod echo;
mod keys;
mod object;
mod rule;
mod transit;
mod undecodable;
mod unknown;
mod wording;
mod wrapped;

pub(crate) use self::transit::Flaw;
use super::branch::Undecided;
use super::path::Step;
use super::repair::Strictness;
use super::resolve::Resolved;
use super::rounded::BareNumbers;
use crate::Limits;
use crate::failure::Problems;
use crate::json::Json;
use crate::redact::Redactor;
use crate::schema::{Checker, Id, Types, Validator};

pub(super) struct Explainer<'v> {
    checker: &'v Checker,
    validator: Validator<'v>,
    redactor: &'v Redactor<'v>,
    limits: &'v Limits,
    path: Vec<Step<'v>>,
    /// Values that are known to pass a schema, and need no second look.
    sound: Vec<(Id, &'v Json)>,
    /// How the arguments were repaired.
    pub(super) strictness: Strictness,
    pub(super) bare_numbers: BareNumbers,
    pub(super) problems: Problems,
}

/// The first problem of a value that is checked on its own, outside a call's arguments. `name`
/// starts its path.
pub(crate) fn first_problem(
    checker: &Checker,
    node: Id,
    name: &str,
    value: &Json,
    redactor: &Redactor,
) -> String {
    let limits = Limits::default().problems(1);
    let mut explainer = Explainer::new(checker, redactor, &limits);
    explainer.at(Step::Declared(name), |explainer| {
        explainer.explain(&[node], value)
    });
    explainer.problems.lines().collect()
}

/// A line for each problem of arguments that are checked outside a call.
pub(crate) fn all_problems(checker: &Checker, arguments: &Json) -> Vec<String> {
    let limits = Limits::default();
    let redactor = Redactor::empty();
    let mut explainer = Explainer::new(checker, &redactor, &limits);
    explainer.explain(&[checker.root], arguments);
    explainer.problems.lines().map(str::to_owned).collect()
}

impl<'v> Explainer<'v> {
    pub(super) fn new(
        checker: &'v Checker,
        redactor: &'v Redactor<'v>,
        limits: &'v Limits,
    ) -> Self {
        Self {
            checker,
            validator: checker.validator(),
            redactor,
            limits,
            path: Vec::new(),
            sound: Vec::new(),
            strictness: Strictness::default(),
            bare_numbers: BareNumbers::default(),
            problems: Problems::with_room(limits.problems),
        }
    }

    /// Adds at least one problem for arguments that are known to fail, though the values in `sound`
    /// pass.
    pub(super) fn explain_arguments(&mut self, arguments: &'v Json, sound: Vec<(Id, &'v Json)>) {
        self.sound = sound;
        self.explain_failure(&[self.checker.root], arguments);
    }

    /// Adds at least one problem if the value fails.
    fn explain(&mut self, ids: &[Id], value: &'v Json) {
        if !self.is_known_to_pass(ids, value) && !self.validator.passes_all(ids, value) {
            self.explain_failure(ids, value);
        }
    }

    fn is_known_to_pass(&self, ids: &[Id], value: &Json) -> bool {
        let mut sound = self.sound.iter();
        self.path.len() == 1 && sound.any(|(id, known)| std::ptr::eq(*known, value) && ids == [*id])
    }

    fn explain_failure(&mut self, ids: &[Id], value: &'v Json) {
        // Nothing inside a secret is named, since a map's keys are part of it.
        if !(value.is_array() || value.is_object()) || self.is_secret(ids) {
            return self.wrong_value(ids, value);
        }
        if self.wrapped_value(ids, value) {
            return;
        }
        let before = self.problems.count();
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, value);
        self.whole_value(ids, &resolved, value);
        if self
            .checker
            .allowed_types(&resolved.nodes)
            .has_any(Types::of(value))
        {
            match value {
                Json::Object(fields) => self.fields(&resolved, fields),
                Json::Array(items) => self.items(&resolved, items),
                _ => {}
            }
        }
        // The value fails, so something must be said even if no part of it could be singled out.
        if self.problems.count() == before {
            self.wrong_value(ids, value);
        }
    }

    /// Reports what is wrong with a list or an object as a whole: its type, its size, or its fit to
    /// a union.
    fn whole_value(&mut self, ids: &[Id], resolved: &Resolved<'v>, value: &'v Json) {
        let passes_own_rules = resolved
            .nodes
            .iter()
            .all(|id| self.validator.passes_itself(*id, value));
        let undecided = &resolved.undecided;
        if !passes_own_rules {
            self.wrong_value(&resolved.nodes, value);
        } else if undecided
            .iter()
            .any(|why| matches!(why, Undecided::NoBranch))
        {
            self.wrong_value(ids, value);
        } else if undecided
            .iter()
            .any(|why| matches!(why, Undecided::SeveralBranches))
        {
            self.several_branches(ids);
        }
    }

    fn items(&mut self, resolved: &Resolved<'v>, items: &'v [Json]) {
        let mut item_ids = Vec::new();
        for (index, item) in items.iter().enumerate() {
            if self.problems.has_enough() {
                return;
            }
            resolved.item(index, &mut item_ids);
            self.at(Step::Index(index), |this| this.explain(&item_ids, item));
        }
    }

    fn is_secret(&self, ids: &[Id]) -> bool {
        ids.iter().any(|id| self.checker[*id].secret)
    }

    /// Runs `visit` with one more step on the path.
    fn at(&mut self, step: Step<'v>, visit: impl FnOnce(&mut Self)) {
        self.path.push(step);
        visit(self);
        self.path.pop();
    }
}
