//! All that a tool asks of its arguments, and the steps that admit them: measure, repair, check and
//! decode.

mod refuse;

use std::borrow::Cow;
use std::sync::Arc;

use self::refuse::{Findings, Mistake};
use super::aliases::Aliases;
use super::quick::QuickWay;
use super::rounded::BareNumbers;
use super::{
    Arguments, Rejection, Repair, Slot, Strictness, Values, client_keys, defaults, markup, repair,
    repairs, size,
};
use crate::Limits;
use crate::failure::{FailureList, Raised};
use crate::json::Json;
use crate::redact::{PanicGuard, Redactor};
use crate::schema::Checker;

/// How often aliases are looked for. Each round reaches one level further into variants that are
/// named by an alias.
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
    /// The short cut for a good call, if the tool suits it.
    quick_way: Option<QuickWay>,
}

/// What is known of the arguments once they are mended.
struct Verdict {
    /// Whether they pass the schema.
    passes: bool,
    strictness: Strictness,
    bare_numbers: BareNumbers,
}

impl Signature {
    pub(crate) fn new(checker: Checker, slots: Vec<Slot>, secrets: Vec<String>) -> Self {
        Self {
            quick_way: QuickWay::of(&checker, &slots),
            checker,
            slots,
            choices: Vec::new(),
            secrets,
        }
    }

    /// A redactor that knows the secrets among these arguments, and their defaults.
    pub(crate) fn redactor<'a>(&'a self, arguments: &'a Arguments) -> Redactor<'a> {
        Redactor::new(arguments.json(), self.secret_values(arguments))
    }

    fn secret_values<'a>(&'a self, arguments: &'a Arguments) -> impl Iterator<Item = &'a Json> {
        let secret_slots = self
            .slots
            .iter()
            .filter(|slot| self.checker[slot.node].secret);
        let defaults = secret_slots.filter_map(|slot| slot.stand_in(arguments));
        let sent = self.secrets.iter().filter_map(|name| arguments.get(name));
        sent.chain(defaults)
    }

    /// Keeps the secrets, as they now stand, out of any panic. It comes before each step that may
    /// run the author's code on a new spelling of them.
    fn guard_secrets(&self, arguments: &mut Arguments) {
        if self.secrets.is_empty() {
            return;
        }
        let new_guard = || Arc::new(PanicGuard::new());
        let guard = Arc::clone(arguments.panic_guard.get_or_insert_with(new_guard));
        guard.add(self.secret_values(arguments));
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
        if let Some(limit) = size::exceeded(arguments.json(), limits) {
            return Err(Rejection::of_limit(limit));
        }
        self.guard_secrets(arguments);
        if markup::may_be_in(arguments.json()) {
            self.refuse_swallowed(arguments, strictness, limits)?;
        }
        if self.choices.is_empty()
            && let Some(quick_way) = &self.quick_way
            && let Some(values) = quick_way.admit(&self.checker, &self.slots, arguments, limits)
        {
            return Ok(values);
        }
        self.admit_in_general(arguments, strictness, limits, repaired)
    }

    #[inline(never)]
    fn admit_in_general(
        &self,
        arguments: &mut Arguments,
        strictness: Strictness,
        limits: &Limits,
        repaired: &mut Vec<Repair>,
    ) -> Result<Values, Box<Rejection>> {
        let sent = arguments.json();
        let mut validator = self.checker.validator();
        let mut verdict = Verdict {
            passes: validator.passes(self.checker.root, sent),
            strictness,
            bare_numbers: BareNumbers::default(),
        };
        if !verdict.passes
            || validator.needs_normalising()
            || self.may_hide_an_alias(arguments, limits)
        {
            verdict.bare_numbers.add(sent);
            self.mend(arguments, &mut verdict, limits, repaired)?;
        }
        if verdict.passes {
            self.evaluate_defaults(arguments)?;
        }
        self.decode(arguments, verdict, limits)
    }

    /// A default that breaks its argument's rules is the author's mistake, and ends the call.
    fn evaluate_defaults(&self, arguments: &mut Arguments) -> Result<(), Box<Rejection>> {
        for slot in &self.slots {
            let (Some(name), Some(make)) = (slot.name(), slot.make_default) else {
                continue;
            };
            if arguments.get(name).is_some() {
                continue;
            }
            let fault = |problem| {
                let cause = format!("argument `{name}`: {problem}");
                Rejection::of(Raised::fault("bad_default", cause))
            };
            let default = defaults::evaluate(make).map_err(fault)?;
            // As a default, `null` is the outer `None` of an `Option<Option<T>>`.
            if default.is_null() && slot.null_clears {
                continue;
            }
            arguments.defaults.push((name, default.clone()));
            self.guard_secrets(arguments);
            defaults::check(&default, &slot.decoder, &self.checker, slot.node).map_err(fault)?;
        }
        Ok(())
    }

    /// Decodes and checks each argument, and explains all that is wrong.
    fn decode(
        &self,
        arguments: &Arguments,
        verdict: Verdict,
        limits: &Limits,
    ) -> Result<Values, Box<Rejection>> {
        let mut values = Values(Vec::with_capacity(self.slots.len()));
        let mut mistakes = Vec::new();
        let mut sound = Vec::new();
        let passes = verdict.passes;
        let rounded = verdict.bare_numbers.find(&self.checker, arguments.json());
        for slot in &self.slots {
            // A `check` must not look up, or quote, a number that is not to be trusted.
            if rounded.iter().any(|number| slot.holds(&number.path)) {
                continue;
            }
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
            let decoded = match slot.decoder.decode(&self.checker, &value, limits) {
                Ok(decoded) => decoded,
                Err(error) => {
                    mistakes.push((slot, Mistake::of_decoding(slot, *error, value)?));
                    continue;
                }
            };
            match slot.check.as_ref().and_then(|check| (check.run)(&*decoded)) {
                None => values.0.push(Some(decoded)),
                Some(raised) => mistakes.push((slot, Mistake::of_check(raised)?)),
            }
        }
        let has_one_of_each = self
            .choices
            .iter()
            .all(|choices| self.chosen(choices, arguments.json()).len() == 1);
        if passes && rounded.is_empty() && mistakes.is_empty() && has_one_of_each {
            return Ok(values);
        }
        let findings = Findings {
            sound,
            rounded,
            mistakes,
        };
        Err(self.reject(arguments, verdict, findings, limits))
    }

    /// Repairs the arguments and renames their aliases, and brings the verdict up to date.
    #[inline(never)]
    fn mend(
        &self,
        arguments: &mut Arguments,
        verdict: &mut Verdict,
        limits: &Limits,
        repaired: &mut Vec<Repair>,
    ) -> Result<(), Box<Rejection>> {
        let mut aliases = Aliases::new(&self.checker, &self.slots, limits, arguments.json());
        for round in 0..=ALIAS_ROUNDS {
            let tree = arguments.json_mut();
            let done = repair(
                &self.checker,
                tree,
                verdict.strictness,
                limits.argument_depth,
            );
            verdict.bare_numbers.extend(done.bare_numbers);
            let has_changed = round > 0 || !done.repairs.is_empty();
            if !done.repairs.is_empty() {
                // Text that was unquoted may nest deeper than it did as text.
                if let Some(limit) = size::exceeded(tree, limits) {
                    return Err(Rejection::of_limit(limit));
                }
                repairs::extend(repaired, done.repairs);
                self.guard_secrets(arguments);
            }
            if has_changed {
                verdict.passes = self.checker.passes(&[self.checker.root], arguments.json());
            }
            let may_have_an_alias = !verdict.passes || self.may_hide_an_alias(arguments, limits);
            if round == ALIAS_ROUNDS || !may_have_an_alias {
                break;
            }
            // A key is taken for a client's own only once it is known to be no alias.
            let tree = arguments.json_mut();
            let goes_on = aliases.rename(tree, repaired)
                || (verdict.strictness != Strictness::Strict
                    && client_keys::remove(&self.checker, tree, repaired));
            if !goes_on {
                break;
            }
        }
        if verdict.passes {
            aliases.restore_stand_ins(arguments.json_mut());
        }
        Ok(())
    }

    /// Whether arguments that pass may have an alias, which passed as a key of a flattened map. If
    /// so, they do not decode as they are.
    fn may_hide_an_alias(&self, arguments: &Arguments, limits: &Limits) -> bool {
        self.slots.iter().any(|slot| {
            let decodes = |value: &Json| slot.decoder.decode(&self.checker, value, limits).is_ok();
            slot.decoder.has_fields_beside_map
                && slot.value(arguments).is_some_and(|value| !decodes(&value))
        })
    }

    /// Those of an `exactly_one_of` that were sent. A `null` counts only where it clears.
    fn chosen<'a>(&self, choices: &'a [String], arguments: &Json) -> Vec<&'a String> {
        let checker = &self.checker;
        let is_sent = |name: &&String| match arguments.get(name) {
            Some(Json::Null) => checker
                .property(checker.root, name)
                .is_some_and(|property| checker[property.node].null_clears),
            Some(_) => true,
            None => false,
        };
        choices.iter().filter(is_sent).collect()
    }
}
