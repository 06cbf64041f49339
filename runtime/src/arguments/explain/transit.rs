//! What JSON itself lets go wrong on the way here: a number that is rounded, and a key that comes
//! twice.

use serde_json::Value;

use super::Explainer;
use super::wording::Advice;
use crate::arguments::path::Step;
use crate::arguments::place::Segment;
use crate::arguments::resolve::Resolved;
use crate::arguments::rounded::Rounded;
use crate::failure::ProblemRule;
use crate::schema::{Description, Id, Types};

impl<'v> Explainer<'v> {
    pub(in crate::arguments) fn rounded(&mut self, rounded: Rounded<'v>) {
        self.path = rounded.path;
        self.rounded_number(&rounded.ids, ProblemRule::Other);
        self.path.clear();
    }

    /// The digits are not shown, since the model would copy them.
    pub(super) fn rounded_number(&mut self, ids: &[Id], rule: ProblemRule) {
        let Some(location) = self.count_problem() else {
            return;
        };
        let allowed_types = self.checker.allowed_types(ids);
        let state = if self.is_secret(ids) {
            "not valid, since a number this long may have been rounded on its way here"
        } else {
            "a number so long that it may have been rounded on its way here"
        };
        let could_be_quoted =
            allowed_types.has_any(Types::INTEGER | Types::STRING | Types::ARRAY | Types::OBJECT);
        let advice = Advice::Hint("Copy the number from its source, in quotes.".into());
        let expected = Description::words_for(self.checker, ids, None);
        self.list(
            location,
            rule,
            state,
            expected,
            could_be_quoted.then_some(advice),
        );
    }

    /// Goes down the path, and reports the key at its end.
    pub(in crate::arguments) fn repeated_key(
        &mut self,
        ids: &[Id],
        value: &'v Value,
        path: &'v [Segment],
    ) {
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, value);
        match path {
            [] => self.repeated(
                "sent more than once",
                "sent once, with the value that you mean",
            ),
            // Nothing inside a secret is named.
            _ if self.is_secret(ids) => self.repeated("not valid", "sent with each key once"),
            [Segment::Index(index), rest @ ..] => {
                let mut ids = Vec::new();
                resolved.item(*index, &mut ids);
                self.at(Step::Index(*index), |this| {
                    this.repeated_key(&ids, &value[index], rest)
                });
            }
            [Segment::Key(key), rest @ ..] => {
                let (step, field) = match resolved.aliased(key) {
                    Some(property) => (Step::Declared(key), resolved.field(&property.name)),
                    None if resolved.mentions(key) => (Step::Declared(key), resolved.field(key)),
                    None => (Step::Sent(key), resolved.field(key)),
                };
                self.at(step, |this| {
                    this.repeated_key(&field.ids, &value[key], rest)
                });
            }
        }
    }

    fn repeated(&mut self, state: &str, expected: &str) {
        if let Some(location) = self.count_problem() {
            self.list(location, ProblemRule::Other, state, expected.into(), None);
        }
    }
}
