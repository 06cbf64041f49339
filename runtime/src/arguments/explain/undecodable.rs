//! A value that passed its schema, and still failed its type's `Deserialize`.
//!
//! serde's own message may quote anything, so it goes only to the log. The model is told where the value is, and what
//! the schema says of that place.

use serde_json::Value;
use serde_path_to_error::Segment;

use super::Explainer;
use crate::arguments::path::Step;
use crate::arguments::resolve::Resolved;
use crate::arguments::types::Undecodable;
use crate::failure::ProblemRule;
use crate::schema::{Checker, Description, Id};

/// A part of an argument, with its schemas.
struct Place<'a> {
    path: Vec<Step<'a>>,
    ids: Vec<Id>,
    value: &'a Value,
    /// The last step is a key of the caller's choosing.
    is_map_entry: bool,
}

impl<'a> Place<'a> {
    /// Follows serde's path down from here, for as long as the value has its steps.
    fn descend(&mut self, checker: &'a Checker, segments: &'a [Segment]) {
        let mut validator = checker.validator();
        for segment in segments {
            let resolved = Resolved::new(checker, &mut validator, &self.ids, self.value);
            match segment {
                Segment::Seq { index } => {
                    let Some(item) = self.value.get(index) else {
                        return;
                    };
                    resolved.item(*index, &mut self.ids);
                    self.path.push(Step::Index(*index));
                    self.value = item;
                    self.is_map_entry = false;
                }
                Segment::Map { key } | Segment::Enum { variant: key } => {
                    let Some(inner) = self.value.get(key) else {
                        return;
                    };
                    let field = resolved.field(key);
                    let step = if resolved.mentions(key) {
                        Step::Declared(key)
                    } else {
                        Step::Sent(key)
                    };
                    self.path.push(step);
                    self.value = inner;
                    self.is_map_entry = field.property.is_none();
                    self.ids = field.ids.into_owned();
                }
                Segment::Unknown => return,
            }
        }
    }
}

impl<'v> Explainer<'v> {
    /// `argument` is `None` for a flattened parameter, whose fields are arguments themselves.
    pub(in crate::arguments) fn undecodable(
        &mut self,
        argument: Option<&'v str>,
        node: Id,
        value: &Value,
        error: &Undecodable,
    ) {
        self.problems.record_argument(argument.unwrap_or_default());
        if !self.problems.count_one() {
            return;
        }
        let mut place = Place {
            path: Vec::new(),
            ids: vec![node],
            value,
            is_map_entry: false,
        };
        if let Some(name) = argument {
            place.path.push(Step::Declared(name));
        }
        // Nothing inside a secret is named.
        if !self.is_secret(&[node]) {
            place.descend(self.checker, &error.path);
        }

        let location = self.locate(&place.path);
        let description = Description::of(self.checker, &place.ids, None);
        let words = description.words();
        if place.is_map_entry {
            // serde does not say whether it refused the key or the value.
            let expected = format!("under a key that this tool takes, and {words}");
            self.list(
                location,
                ProblemRule::Other,
                "refused, for its key or its value",
                expected,
                None,
            );
            return;
        }
        let expected = match description.authored() {
            Some(authored) => format!("{words} that fits its description: {authored}"),
            None => format!("{words} that this tool can read, and this one is not"),
        };
        self.list(
            location,
            ProblemRule::Other,
            &self.echo(&place.ids, place.value),
            expected,
            None,
        );
    }
}
