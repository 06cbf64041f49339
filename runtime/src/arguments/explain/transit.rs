//! What goes wrong on the way here: a number that is rounded, a key that comes twice, half a
//! character, and an argument that ends up inside another.

use super::Explainer;
use super::wording::Advice;
use crate::arguments::markup::Swallowed;
use crate::arguments::path::Step;
use crate::arguments::place::Segment;
use crate::arguments::resolve::Resolved;
use crate::arguments::rounded::Rounded;
use crate::failure::ProblemRule;
use crate::json::{Json, NULL};
use crate::schema::{Description, Id, Types};

/// What only the text of the arguments shows.
#[derive(Clone, Copy)]
pub(crate) enum Flaw {
    RepeatedKey,
    HalfAPair,
}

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

    pub(in crate::arguments) fn swallowed(&mut self, Swallowed { holder, absent }: Swallowed<'v>) {
        let is_declared = self.checker.property(self.checker.root, holder).is_some();
        let step = if is_declared {
            Step::Declared(holder)
        } else {
            Step::Sent(holder)
        };
        let holder = self.render(&[step]);
        self.at(Step::Declared(&absent.name), |this| {
            let Some(location) = this.count_problem() else {
                return;
            };
            let node = &this.checker[absent.node];
            let is_dropped = this.strictness.takes_for_absent(&NULL)
                || node.allowed_types.has_any(Types::NULL);
            let null_means_none = !absent.required && !node.null_clears && is_dropped;
            let hint = format!(
                "End `{holder}` before that markup. If it belongs in the text, send `{}` as well{}.",
                location.path,
                if null_means_none { ", as null if you mean none" } else { "" },
            );
            this.list(
                location,
                ProblemRule::Missing,
                &format!("inside `{holder}`, as markup"),
                "an argument of its own".to_owned(),
                Some(Advice::Hint(hint.into())),
            );
        });
    }

    /// Goes down the path, and reports the flaw at its end.
    pub(in crate::arguments) fn flaw(
        &mut self,
        flaw: Flaw,
        ids: &[Id],
        value: &'v Json,
        path: &'v [Segment],
    ) {
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, value);
        match path {
            [] => self.list_flaw(flaw, true),
            // Nothing inside a secret is named.
            _ if self.is_secret(ids) => self.list_flaw(flaw, false),
            [Segment::Index(index), rest @ ..] => {
                let mut ids = Vec::new();
                resolved.item(*index, &mut ids);
                self.at(Step::Index(*index), |this| {
                    this.flaw(flaw, &ids, value.item(*index), rest)
                });
            }
            [Segment::Key(key), rest @ ..] => {
                let (step, field) = match resolved.aliased(key) {
                    Some(property) => (Step::Declared(key), resolved.field(&property.name)),
                    None if resolved.mentions(key) => (Step::Declared(key), resolved.field(key)),
                    None => (Step::Sent(key), resolved.field(key)),
                };
                self.at(step, |this| this.flaw(flaw, &field.ids, &value[key], rest));
            }
        }
    }

    /// `is_here` is false if it is further in than the path shows.
    fn list_flaw(&mut self, flaw: Flaw, is_here: bool) {
        let (state, expected) = match flaw {
            Flaw::RepeatedKey if is_here => (
                "sent more than once",
                "sent once, with the value that you mean",
            ),
            Flaw::RepeatedKey => ("not valid", "sent with each key once"),
            Flaw::HalfAPair => (
                "not valid Unicode, since it has half of a surrogate pair",
                "written in whole characters, with no `\\ud800` to `\\udfff` on its own",
            ),
        };
        if let Some(location) = self.count_problem() {
            self.list(location, ProblemRule::Other, state, expected.into(), None);
        }
    }
}
