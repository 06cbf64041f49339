//! Integers that a JavaScript client may have rounded. It holds every number as a double, so the id
//! 1234567890123456789 arrives as 1234567890123456800, which is another record's.
//!
//! The same digits are safe in quotes. Repair takes those off, so the numbers that came without
//! them are noted first, and looked for afterwards.

use std::collections::HashSet;

use super::path::Step;
use super::resolve::Resolved;
use crate::failure::Problems;
use crate::json::Json;
use crate::schema::{Checker, Id, Number, Types, Validator, equal};

/// The numbers of a call that were not in quotes, and that may have been rounded.
#[derive(Default)]
pub(super) struct BareNumbers(HashSet<serde_json::Number>);

/// One of them, where an integer is declared. It passes its schemas.
pub(super) struct Rounded<'v> {
    /// For one inside a secret, this and `ids` are the secret's.
    pub(super) path: Vec<Step<'v>>,
    pub(super) ids: Vec<Id>,
}

impl BareNumbers {
    pub(super) fn of(value: &Json) -> Self {
        let mut numbers = Self::default();
        numbers.add(value);
        numbers
    }

    pub(super) fn add(&mut self, value: &Json) {
        match value {
            Json::Number(number) if Number::of(number).may_be_rounded() => {
                self.0.insert(number.clone());
            }
            Json::Array(items) => items.iter().for_each(|item| self.add(item)),
            Json::Object(fields) => fields.values().for_each(|field| self.add(field)),
            _ => {}
        }
    }

    pub(super) fn extend(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the value is one of these numbers, and these schemas do not take it as a float.
    pub(super) fn is_suspect(&self, checker: &Checker, ids: &[Id], value: &Json) -> bool {
        let Json::Number(number) = value else {
            return false;
        };
        if !self.0.contains(number) || is_the_constant(checker, ids, value) {
            return false;
        }
        let takes_floats = checker.allowed_types(ids).has_any(Types::FRACTION);
        !takes_floats || (!number.is_f64() && declares_integer(checker, ids))
    }

    /// The places in the repaired arguments where a suspect number would be taken.
    pub(super) fn find<'v>(&self, checker: &'v Checker, arguments: &'v Json) -> Vec<Rounded<'v>> {
        if self.is_empty() {
            return Vec::new();
        }
        let mut search = Search {
            numbers: self,
            checker,
            validator: checker.validator(),
            path: Vec::new(),
            found: Vec::new(),
        };
        search.visit(&[checker.root], arguments);
        search.found
    }
}

/// Whether the schemas, or any branch of them, take integers and no other numbers.
pub(super) fn declares_integer(checker: &Checker, ids: &[Id]) -> bool {
    let is_integer = |id: Id| (checker[id].allowed_types & Types::NUMBER) == Types::INTEGER;
    checker.with_branches(ids).into_iter().any(is_integer)
}

/// If the schemas allow this value alone, no other can have been meant.
fn is_the_constant(checker: &Checker, ids: &[Id], value: &Json) -> bool {
    checker.with_conjuncts(ids).into_iter().any(
        |id| matches!(checker[id].members.as_deref(), Some([constant]) if equal(constant, value)),
    )
}

struct Search<'n, 'v> {
    numbers: &'n BareNumbers,
    checker: &'v Checker,
    validator: Validator<'v>,
    path: Vec<Step<'v>>,
    found: Vec<Rounded<'v>>,
}

impl<'v> Search<'_, 'v> {
    fn visit(&mut self, ids: &[Id], value: &'v Json) {
        let found_before = self.found.len();
        if ids.is_empty() || found_before >= Problems::MOST_COUNTED {
            return;
        }
        match value {
            Json::Array(items) => {
                let resolved = Resolved::new(self.checker, &mut self.validator, ids, value);
                let mut item_ids = Vec::new();
                for (index, item) in items.iter().enumerate() {
                    resolved.item(index, &mut item_ids);
                    self.visit_inner(Step::Index(index), &item_ids, item);
                }
            }
            Json::Object(fields) => {
                let resolved = Resolved::new(self.checker, &mut self.validator, ids, value);
                for (key, inner) in fields {
                    let field = resolved.field(key);
                    let step = match field.property {
                        Some(_) => Step::Declared(key),
                        None => Step::Sent(key),
                    };
                    self.visit_inner(step, &field.ids, inner);
                }
            }
            // One that fails is explained with the other values that do.
            _ if self.numbers.is_suspect(self.checker, ids, value)
                && self.validator.passes_all(ids, value) =>
            {
                self.report(ids);
            }
            _ => {}
        }
        // Nothing inside a secret is named, since a map's keys are part of it.
        if self.found.len() > found_before && ids.iter().any(|id| self.checker[*id].secret) {
            self.found.truncate(found_before);
            self.report(ids);
        }
    }

    fn visit_inner(&mut self, step: Step<'v>, ids: &[Id], value: &'v Json) {
        self.path.push(step);
        self.visit(ids, value);
        self.path.pop();
    }

    fn report(&mut self, ids: &[Id]) {
        self.found.push(Rounded {
            path: self.path.clone(),
            ids: ids.to_vec(),
        });
    }
}
