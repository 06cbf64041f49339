//! A value that passed its schema, and that its type still cannot take whole.
//!
//! serde's own message may quote anything, so it goes only to the log. The model is told where the
//! value is, and what the schema says of that place.

use super::Explainer;
use super::keys::{SentObject, UnknownKeys};
use crate::arguments::decode::{Problem, ProblemKind};
use crate::arguments::path::Step;
use crate::arguments::place::Segment;
use crate::arguments::resolve::Resolved;
use crate::failure::ProblemRule;
use crate::json::Json;
use crate::schema::{Description, Id};

impl<'v> Explainer<'v> {
    /// `argument` is `None` for a flattened parameter, whose fields are arguments themselves.
    pub(in crate::arguments) fn undecodable(
        &mut self,
        argument: Option<&'v str>,
        node: Id,
        value: &'v Json,
        problem: &'v Problem,
    ) {
        self.path.extend(argument.map(Step::Declared));
        // Nothing inside a secret is named.
        if self.is_secret(&[node]) {
            self.refused(&[node], value);
        } else {
            self.follow(&[node], value, &problem.path, &problem.kind);
        }
        self.path.clear();
    }

    /// Goes down the path, and reports the problem at its end.
    fn follow(&mut self, ids: &[Id], value: &'v Json, path: &'v [Segment], kind: &'v ProblemKind) {
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, value);
        match (path, kind) {
            ([Segment::Index(index), rest @ ..], _) => {
                let mut ids = Vec::new();
                resolved.item(*index, &mut ids);
                self.path.push(Step::Index(*index));
                self.follow(&ids, value.item(*index), rest, kind);
            }
            ([Segment::Key(key), rest @ ..], _) => {
                let field = resolved.field(key);
                self.path.push(if resolved.mentions(key) {
                    Step::Declared(key)
                } else {
                    Step::Sent(key)
                });
                let is_refused_here =
                    rest.is_empty() && matches!(kind, ProblemKind::Refused { .. });
                if is_refused_here && field.property.is_none() {
                    self.refused_entry(&field.ids);
                } else {
                    self.follow(&field.ids, &value[key], rest, kind);
                }
            }
            ([], ProblemKind::Refused { .. }) => self.refused(ids, value),
            ([], ProblemKind::Incomplete { sent, missing }) => {
                self.path.push(Step::Declared(missing));
                let field = resolved.field(missing);
                if field.property.is_some() {
                    self.missing(&field.ids, Some(sent));
                } else {
                    // It is the tag of an enum, none of whose variants has been chosen.
                    let tags = resolved
                        .declared_in_branches()
                        .filter(|it| it.name == *missing);
                    self.wrong_tag(&Vec::from_iter(tags.map(|tag| tag.node)), None);
                }
            }
            ([], ProblemKind::HasKeys) => self.keys_of_an_empty_struct(&resolved, value),
        }
    }

    fn refused(&mut self, ids: &[Id], value: &Json) {
        let Some(location) = self.count_problem() else {
            return;
        };
        let description = Description::of(self.checker, ids, None);
        let words = description.words();
        let expected = match description.authored() {
            Some(authored) => format!("{words} that fits its description: {authored}"),
            None => format!("{words} that this tool can read, and this one is not"),
        };
        let state = self.echo(ids, value);
        self.list(location, ProblemRule::Other, &state, expected, None);
    }

    /// serde does not say whether it refused a map's key or its value.
    fn refused_entry(&mut self, ids: &[Id]) {
        let Some(location) = self.count_problem() else {
            return;
        };
        let description = Description::of(self.checker, ids, None);
        let words = description.words();
        let expected = format!("under a key that this tool takes, and {words}");
        let state = "refused, for its key or its value";
        self.list(location, ProblemRule::Other, state, expected, None);
    }

    fn keys_of_an_empty_struct(&mut self, resolved: &Resolved<'v>, value: &'v Json) {
        let Json::Object(fields) = value else {
            return;
        };
        let object = SentObject {
            resolved,
            fields,
            names: Vec::new(),
            key_rules: Vec::new(),
        };
        for key in fields.keys() {
            if self.problems.has_enough() {
                return;
            }
            self.at(Step::Sent(key), |this| {
                this.unknown_key(&object, key, &mut UnknownKeys::default())
            });
        }
    }
}
