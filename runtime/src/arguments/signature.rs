//! All that a tool asks of its arguments, and the steps that admit them: measure, repair, check and
//! decode.

use std::borrow::Cow;

use serde_json::Value;

use super::aliases::Aliases;
use super::canonical::canonicalise;
use super::explain::Explainer;
use super::probe::OutOfFuel;
use super::serde_view::SerdeView;
use super::types::Undecodable;
use super::{Arguments, Hazard, QuickWay, Repair, Slot, Strictness, Values, repair, repairs, size};
use crate::Limits;
use crate::failure::FailureList;
use crate::failure::{Actionable, Class, Problems, Raised, builtin};
use crate::redact::Redactor;
use crate::schema::{Checker, Id};

/// How often aliases are looked for. Each round reaches one level further into variants that are named by an alias.
const ALIAS_ROUNDS: usize = 16;

#[derive(Debug)]
pub(crate) struct Signature {
    pub(crate) checker: Checker,
    /// A dynamic tool has none, and takes the JSON as it is.
    pub(crate) slots: Vec<Slot>,
    /// Each is a set of arguments of which exactly one must be sent.
    pub(crate) choices: Vec<Vec<String>>,
    /// The names and aliases of secret arguments.
    pub(crate) secrets: Vec<String>,
    /// Some parameter's type could be misread by serde, or could lead it into too much work.
    pub(crate) is_guarded: bool,
    /// Some parameter's type may have a `#[serde(alias)]` in it.
    pub(crate) may_have_aliases: bool,
    /// The short cut for a good call, if the tool suits it. It depends on the other fields, so it is set last.
    pub(crate) quick_way: Option<QuickWay>,
}

/// A failure, with the problems in the arguments if they were its cause.
#[derive(Debug)]
pub(crate) struct Rejection {
    pub(crate) raised: Raised,
    pub(crate) problems: Option<Problems>,
}

impl Rejection {
    pub(crate) fn of(raised: impl Into<Raised>) -> Box<Self> {
        Box::new(Self {
            raised: raised.into(),
            problems: None,
        })
    }

    fn of_limit(limit: String) -> Box<Self> {
        Self::of(builtin::ARGUMENTS_TOO_LARGE.fill_with(limit))
    }

    pub(super) fn of_too_much_work(_: OutOfFuel) -> Box<Self> {
        Self::of_limit(size::WORK_LIMIT.to_owned())
    }

    /// The call was valid, so this is the author's to mend and not the model's.
    pub(super) fn of_hazard(hazard: &Hazard) -> Box<Self> {
        Self::of(Raised::fault("bad_argument_type", hazard.to_string()))
    }
}

/// What the schema says of the arguments as a whole.
enum Verdict<'a> {
    Passes,
    /// `sound` has the values that are known to pass, each with its schema.
    Fails {
        sound: Vec<(Id, &'a Value)>,
    },
}

/// Why an argument that passed its schema is refused all the same.
enum Mistake<'a> {
    /// Its type's `Deserialize` refused this value.
    Decode(Box<Undecodable>, Cow<'a, Value>),
    /// Its `check` function failed. The cause is for the log.
    Check { failure: Actionable, cause: String },
}

impl Signature {
    /// A redactor that knows the secrets among these arguments, and their defaults.
    pub(crate) fn redactor<'a>(&'a self, arguments: &'a Value) -> Redactor<'a> {
        let secret_slots = self
            .slots
            .iter()
            .filter(|slot| self.checker[slot.node].secret);
        let defaults = secret_slots.filter_map(|slot| slot.absent.as_ref());
        let sent = self.secrets.iter().filter_map(|name| arguments.get(name));
        Redactor::new(arguments, sent.chain(defaults))
    }

    /// The failures that the `check` functions can give.
    pub(crate) fn check_failures(&self) -> FailureList {
        let mut failures = FailureList::default();
        for check in self.slots.iter().flat_map(|slot| &slot.check) {
            (check.list_failures)(&mut failures);
        }
        failures
    }

    /// Measures, repairs, checks and decodes. `repaired` gets the repairs that were made.
    pub(crate) fn admit(
        &self,
        arguments: &mut Arguments,
        strictness: Strictness,
        limits: &Limits,
        repaired: &mut Vec<Repair>,
    ) -> Result<Values, Box<Rejection>> {
        arguments
            .measure_and_canonicalise(limits)
            .map_err(Rejection::of_limit)?;
        if let Some(quick_way) = &self.quick_way
            && let Some(values) = quick_way.admit(self, arguments)
        {
            return Ok(values);
        }
        self.admit_in_general(arguments.json_mut(), strictness, limits, repaired)
    }

    #[inline(never)]
    fn admit_in_general(
        &self,
        arguments: &mut Value,
        strictness: Strictness,
        limits: &Limits,
        repaired: &mut Vec<Repair>,
    ) -> Result<Values, Box<Rejection>> {
        // The quick way has no use for the order of the keys, so it may still be the caller's.
        arguments.sort_all_objects();
        let mut validator = self.checker.validator();
        let mut passes = validator.passes(self.checker.root, arguments);
        if !passes || validator.needs_normalising() || self.has_fields_beside_map() {
            passes = self.mend(arguments, passes, strictness, limits, repaired)?;
        } else if self.is_guarded {
            self.guard(arguments, limits)?;
        }
        self.decode(arguments, passes, limits)
    }

    /// Decodes and checks each argument, and explains all that is wrong. `passes` is the verdict of the schema.
    fn decode(
        &self,
        arguments: &Value,
        passes: bool,
        limits: &Limits,
    ) -> Result<Values, Box<Rejection>> {
        let mut values = Values(Vec::with_capacity(self.slots.len()));
        let mut mistakes = Vec::new();
        let mut sound = Vec::new();
        for slot in &self.slots {
            let Some(value) = slot.value(arguments) else {
                values.0.push(slot.kept());
                continue;
            };
            // Even if other arguments fail, those that pass are decoded and checked, so that the
            // caller learns of all problems at once.
            if !passes && slot.absent.as_ref() != Some(&value) {
                if !self.checker.passes(&[slot.node], &value) {
                    continue;
                }
                if let Cow::Borrowed(value) = value {
                    sound.push((slot.node, value));
                }
            }
            let decoded = match (slot.decode)(&value) {
                Ok(decoded) => decoded,
                Err(error) => {
                    mistakes.push((slot, Mistake::of_decoding(slot, error, value)?));
                    continue;
                }
            };
            if self.is_guarded
                && slot.has_fields_beside_map()
                && let Some(error) = slot
                    .taken_map_key(&self.checker, &value, limits)
                    .map_err(Rejection::of_too_much_work)?
            {
                mistakes.push((slot, Mistake::Decode(error, value)));
                continue;
            }
            match slot.check.as_ref().and_then(|check| (check.run)(&*decoded)) {
                None => values.0.push(Some(decoded)),
                Some(raised) => mistakes.push((slot, Mistake::of_check(raised)?)),
            }
        }
        let has_one_of_each = self
            .choices
            .iter()
            .all(|choices| self.chosen(choices, arguments).len() == 1);
        if passes && mistakes.is_empty() && has_one_of_each {
            return Ok(values);
        }
        // Arguments that passed are not explained. They may have an alias in them, which the schema would refuse.
        let verdict = if passes {
            Verdict::Passes
        } else {
            Verdict::Fails { sound }
        };
        Err(self.reject(verdict, arguments, mistakes, limits))
    }

    /// Repairs the arguments, renames their aliases and guards them, and says whether they now pass.
    /// `passes` is whether they do so far.
    #[inline(never)]
    fn mend(
        &self,
        arguments: &mut Value,
        mut passes: bool,
        strictness: Strictness,
        limits: &Limits,
        repaired: &mut Vec<Repair>,
    ) -> Result<bool, Box<Rejection>> {
        let root = [self.checker.root];
        let mut aliases = Aliases::new(self);
        let mut rounds = 0;
        loop {
            let repairs = repair(&self.checker, arguments, strictness, limits.argument_depth);
            let has_changed = rounds > 0 || !repairs.is_empty();
            if !repairs.is_empty() {
                // Text that was unquoted may nest deeper than it did as text.
                if let Some(limit) = size::exceeded(arguments, limits) {
                    return Err(Rejection::of_limit(limit));
                }
                canonicalise(arguments);
                repairs::extend(repaired, repairs);
            }
            if has_changed {
                passes = self.checker.passes(&root, arguments);
            }
            rounds += 1;
            if !self.may_have_aliases || rounds > ALIAS_ROUNDS {
                break;
            }
            let has_renamed = (!passes && aliases.rename(arguments, repaired))
                || (self.may_have_alias_beside_map(arguments, limits)
                    && aliases.rename_beside_maps(arguments, repaired));
            if !has_renamed {
                break;
            }
        }
        let passes = passes || aliases.fails_only_by_stand_ins(arguments);
        if self.is_guarded {
            if passes {
                self.guard(arguments, limits)?;
            } else {
                self.bound_work(arguments, limits)?;
            }
        }
        // They are undone even if the call fails, since a stand-in may name another variant than the caller meant.
        // The innermost go first, since their paths may lead through the others.
        for stand_in in aliases.stand_ins.into_iter().rev() {
            if stand_in.undo(arguments).is_none() {
                let cause = "the alias of a variant could not be put back".to_owned();
                return Err(Rejection::of(Raised::fault("bad_argument_type", cause)));
            }
        }
        Ok(passes)
    }

    fn has_fields_beside_map(&self) -> bool {
        self.is_guarded && self.slots.iter().any(Slot::has_fields_beside_map)
    }

    /// Whether a key that passes as one of a flattened map may be the alias of a field.
    fn may_have_alias_beside_map(&self, arguments: &Value, limits: &Limits) -> bool {
        self.is_guarded
            && self.slots.iter().any(|slot| {
                slot.has_fields_beside_map()
                    && slot
                        .value(arguments)
                        .is_some_and(|value| slot.may_take_map_key(&self.checker, &value, limits))
            })
    }

    /// Guards each argument of a call that has passed.
    #[inline(never)]
    fn guard(&self, arguments: &Value, limits: &Limits) -> Result<(), Box<Rejection>> {
        for slot in &self.slots {
            if slot.view.as_ref().is_some_and(SerdeView::guards_calls)
                && let Some(value) = slot.value(arguments)
            {
                slot.guard(&value, limits)?;
            }
        }
        Ok(())
    }

    /// A call that fails still has its sound arguments decoded. But no function will get them, so a misreading is
    /// not looked for, and the caller hears of its own mistakes.
    fn bound_work(&self, arguments: &Value, limits: &Limits) -> Result<(), Box<Rejection>> {
        for slot in &self.slots {
            if slot
                .view
                .as_ref()
                .is_some_and(|view| view.copies_each_level)
                && let Some(value) = slot.value(arguments)
                && self.checker.passes(&[slot.node], &value)
            {
                slot.bound_work(&value, limits)?;
            }
        }
        Ok(())
    }

    /// Those of an `exactly_one_of` that were sent. A `null` counts only where it clears.
    fn chosen<'a>(&self, choices: &'a [String], arguments: &Value) -> Vec<&'a String> {
        let checker = &self.checker;
        let is_sent = |name: &&String| match arguments.get(name) {
            Some(Value::Null) => checker
                .property(checker.root, name)
                .is_some_and(|property| checker[property.node].null_clears),
            Some(_) => true,
            None => false,
        };
        choices.iter().filter(is_sent).collect()
    }

    #[cold]
    fn reject(
        &self,
        verdict: Verdict,
        arguments: &Value,
        mistakes: Vec<(&Slot, Mistake)>,
        limits: &Limits,
    ) -> Box<Rejection> {
        let redactor = self.redactor(arguments);
        let mut explainer = Explainer::new(&self.checker, &redactor, limits);
        if let Verdict::Fails { sound } = verdict {
            explainer.explain_arguments(arguments, sound);
        }
        for choices in &self.choices {
            let sent = self.chosen(choices, arguments);
            if sent.len() != 1 {
                explainer.not_exactly_one(choices, &sent);
            }
        }
        let mut causes = Vec::new();
        for (slot, mistake) in mistakes {
            match mistake {
                Mistake::Decode(error, value) => {
                    explainer.undecodable(slot.name(), slot.node, &value, &error);
                    // A parser may quote any part of a secret, in a spelling that we would not know.
                    if !self.checker[slot.node].secret {
                        causes.push(error.reason);
                    }
                }
                Mistake::Check { failure, cause } => {
                    explainer.problems.add_check(slot.name(), failure);
                    causes.push(cause);
                }
            }
        }
        let raised = Raised {
            failure: builtin::INVALID_ARGUMENTS.fill(&[]),
            cause: causes.join("; "),
        };
        Box::new(Rejection {
            raised,
            problems: Some(explainer.problems),
        })
    }
}

impl<'a> Mistake<'a> {
    /// A type that refuses its own keys is no mistake of the caller's, and ends the call.
    #[cold]
    fn of_decoding(
        slot: &Slot,
        error: Box<Undecodable>,
        value: Cow<'a, Value>,
    ) -> Result<Self, Box<Rejection>> {
        if let Some(view) = &slot.view
            && let Some(hazard) = view.denied_flattened_enum(&error.events)
        {
            return Err(Rejection::of_hazard(&hazard));
        }
        Ok(Self::Decode(error, value))
    }

    /// A `check` that ends in a server fault is no mistake of the caller's, and ends the call.
    #[cold]
    fn of_check(raised: Raised) -> Result<Self, Box<Rejection>> {
        let Class::Actionable(failure) = raised.failure.class() else {
            return Err(Rejection::of(raised));
        };
        Ok(Self::Check {
            failure: failure.clone(),
            cause: raised.cause,
        })
    }
}
