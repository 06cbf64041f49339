//! Saying what is wrong with arguments that are not admitted.

use std::borrow::Cow;

use super::{Signature, Verdict};
use crate::Limits;
use crate::arguments::decode::{Problem, ProblemKind, Undecodable};
use crate::arguments::explain::{Explainer, Flaw};
use crate::arguments::rounded::Rounded;
use crate::arguments::{Arguments, Rejection, Segment, Slot, Strictness, markup, size};
use crate::failure::{Actionable, Class, Raised};
use crate::json::Json;
use crate::schema::Id;
use crate::text::words::ticked;

/// What decoding found, in a call that is refused.
pub(super) struct Findings<'a> {
    /// The values that are known to pass, each with its schema.
    pub(super) sound: Vec<(Id, &'a Json)>,
    pub(super) rounded: Vec<Rounded<'a>>,
    pub(super) mistakes: Vec<(&'a Slot, Mistake<'a>)>,
}

/// Why an argument that passed its schema is refused all the same.
pub(super) enum Mistake<'a> {
    /// Its type cannot take this value whole.
    Decode(Problem, Cow<'a, Json>),
    /// Its `check` function failed. The cause is for the log.
    Check { failure: Actionable, cause: String },
}

impl Signature {
    #[cold]
    pub(super) fn reject(
        &self,
        arguments: &Arguments,
        verdict: Verdict,
        findings: Findings,
        limits: &Limits,
    ) -> Box<Rejection> {
        let redactor = self.redactor(arguments);
        let mut explainer = Explainer::new(&self.checker, &redactor, limits);
        explainer.strictness = verdict.strictness;
        explainer.bare_numbers = verdict.bare_numbers;
        // Arguments that passed are not explained. They may have an alias in them, which the schema
        // would refuse.
        if !verdict.passes {
            explainer.explain_arguments(arguments.json(), findings.sound);
        }
        for number in findings.rounded {
            explainer.rounded(number);
        }
        for choices in &self.choices {
            let sent = self.chosen(choices, arguments.json());
            if sent.len() != 1 {
                explainer.not_exactly_one(choices, &sent, arguments.json());
            }
        }
        let mut causes = Vec::new();
        for (slot, mistake) in &findings.mistakes {
            match mistake {
                Mistake::Decode(problem, value) => {
                    explainer.undecodable(slot.name(), slot.node, value, problem);
                    // A parser may quote any part of a secret, in a spelling that we would not
                    // know.
                    if let ProblemKind::Refused { reason } = &problem.kind
                        && !self.checker[slot.node].secret
                    {
                        causes.push(reason.as_str());
                    }
                }
                Mistake::Check { failure, cause } => {
                    explainer.problems.add_check(slot.name(), failure.clone());
                    causes.push(cause);
                }
            }
        }
        Rejection::of_problems(explainer.problems, causes.join("; "))
    }

    /// Refuses a call in which one argument is inside another. Both are then not what was meant, so
    /// nothing else is said of them.
    #[inline(never)]
    pub(super) fn refuse_swallowed(
        &self,
        arguments: &Arguments,
        strictness: Strictness,
        limits: &Limits,
    ) -> Result<(), Box<Rejection>> {
        let swallowed = markup::swallowed(&self.checker, arguments.json());
        if swallowed.is_empty() {
            return Ok(());
        }
        let redactor = self.redactor(arguments);
        let mut explainer = Explainer::new(&self.checker, &redactor, limits);
        explainer.strictness = strictness;
        for one in swallowed {
            explainer.swallowed(one);
        }
        Err(Rejection::of_problems(explainer.problems, String::new()))
    }

    /// Refuses arguments whose text had a flaw at this path. They are not what was sent, so nothing
    /// else is said of them.
    #[cold]
    pub(crate) fn reject_flaw(
        &self,
        arguments: &Arguments,
        flaw: Flaw,
        path: &[Segment],
        limits: &Limits,
    ) -> Box<Rejection> {
        let redactor = self.redactor(arguments);
        let mut explainer = Explainer::new(&self.checker, &redactor, limits);
        explainer.flaw(flaw, &[self.checker.root], arguments.json(), path);
        Rejection::of_problems(explainer.problems, String::new())
    }
}

impl<'a> Mistake<'a> {
    /// What is no problem with one value ends the call.
    #[cold]
    pub(super) fn of_decoding(
        slot: &Slot,
        error: Undecodable,
        value: Cow<'a, Json>,
    ) -> Result<Self, Box<Rejection>> {
        match error {
            Undecodable::Problem(problem) => Ok(Self::Decode(problem, value)),
            Undecodable::TooMuchWork => Err(Rejection::of_limit(size::WORK_LIMIT.to_owned())),
            Undecodable::Skipped { key } => {
                let value = key.map_or("a value".to_owned(), ticked);
                let cause = format!(
                    "serde skips {value} in `{}`, though its schema declares it: look for a \
                     `#[schemars(…)]` attribute that disagrees with serde, such as `rename`",
                    (slot.ty.name)()
                );
                Err(Rejection::of(Raised::fault("bad_argument_type", cause)))
            }
        }
    }

    /// A `check` that ends in a server fault is no mistake of the caller's, and ends the call.
    #[cold]
    pub(super) fn of_check(raised: Raised) -> Result<Self, Box<Rejection>> {
        let Class::Actionable(failure) = raised.failure.class() else {
            return Err(Rejection::of(raised));
        };
        Ok(Self::Check {
            failure: failure.clone(),
            cause: raised.cause,
        })
    }
}
