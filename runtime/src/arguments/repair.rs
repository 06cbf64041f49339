//! Undoing what clients and decoders do to arguments. The declared type decides, never the content.

use super::branch::{is_blank, takes_only_members};
use super::patch::{FieldEdit, FieldPatch, ItemPatch, Patch};
use super::path::Step;
use super::resolve::{Field, Resolved};
use super::rounded::{BareNumbers, declares_integer};
use super::{Repair, RepairKind, client_keys, exceeds_depth, quoted, repairs};
use crate::failure::Problems;
use crate::json::{Fields, Json};
use crate::schema::{Checker, Id, Number, Types, Validator};
use crate::text::near::{is_symbol_in_another_case, only};

/// Whether arguments that are plainly meant well, such as `"2"` for an integer, are repaired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Strictness {
    #[default]
    Lenient,
    /// As `Lenient`, but `""` and `"null"` are not taken for an argument that was left out. A call
    /// that has lost a filter in that way does more than was asked.
    Cautious,
    /// Only what the schema itself counts as the same is respelt: `2.0` as `2`, and an alias as its
    /// name. An integer past 2^53 may be in quotes, since it has no other safe spelling.
    Strict,
}

impl Strictness {
    pub(crate) fn for_a_tool_that_may_destroy(self) -> Self {
        match self {
            Self::Lenient | Self::Cautious => Self::Cautious,
            Self::Strict => Self::Strict,
        }
    }

    /// Whether this value, where it is not valid, stands for an optional argument that was left
    /// out.
    pub(super) fn takes_for_absent(self, value: &Json) -> bool {
        match self {
            Self::Lenient => is_blank(value),
            Self::Cautious => value.is_null(),
            Self::Strict => false,
        }
    }
}

#[derive(Default)]
pub(crate) struct Repaired {
    /// The first few different repairs.
    pub(super) repairs: Vec<Repair>,
    /// Those in the lists and objects that came as text.
    pub(super) bare_numbers: BareNumbers,
}

/// Repairs the arguments. It goes no deeper than `levels`.
pub(crate) fn repair(
    checker: &Checker,
    arguments: &mut Json,
    strictness: Strictness,
    levels: usize,
) -> Repaired {
    let mut repairer = Repairer::new(checker, strictness);
    let Some(patch) = repairer.patch(&[checker.root], arguments, levels) else {
        return Repaired::default();
    };
    let repaired = repairer.done;
    patch.apply(arguments);
    repaired
}

/// What cautious repair would make of a value, if it were sent where these schemas apply.
pub(super) fn repaired(checker: &Checker, ids: &[Id], mut value: Json, levels: usize) -> Json {
    let patch = Repairer::new(checker, Strictness::Cautious).patch(ids, &value, levels);
    if let Some(patch) = patch {
        patch.apply(&mut value);
    }
    value
}

/// Finds the [`Patch`] for a value. Each method gives `None` if there is nothing to change.
struct Repairer<'v> {
    checker: &'v Checker,
    validator: Validator<'v>,
    strictness: Strictness,
    path: Vec<Step<'v>>,
    done: Repaired,
    /// How many values were met that stay wrong. Each will be at least one problem.
    still_wrong: usize,
}

impl<'v> Repairer<'v> {
    fn new(checker: &'v Checker, strictness: Strictness) -> Self {
        Self {
            checker,
            validator: checker.validator(),
            strictness,
            path: Vec::new(),
            done: Repaired::default(),
            still_wrong: 0,
        }
    }

    /// Whether a list or a map has so many problems that the explanation will stop short of its
    /// other entries. `before` is what `still_wrong` was at its start.
    fn has_enough_problems(&self, before: usize) -> bool {
        self.still_wrong - before >= Problems::MOST_COUNTED
    }

    fn is_lenient(&self) -> bool {
        self.strictness != Strictness::Strict
    }

    /// A value inside reaches the root's schema only through a `$ref`, which has a node of its own.
    fn is_root(&self, ids: &[Id]) -> bool {
        ids == [self.checker.root]
    }

    fn record(&mut self, kind: RepairKind) {
        repairs::record(&mut self.done.repairs, &self.path, kind);
    }

    fn patch(&mut self, ids: &[Id], value: &'v Json, levels: usize) -> Option<Patch> {
        // The root is not checked again: repair is called once it is known to need work.
        if !self.is_root(ids) && self.validator.passes_untouched(ids, value) {
            return None;
        }
        let wrong_before = self.still_wrong;
        let patch = match value {
            Json::Number(number) => self.number(ids, number).map(Patch::Replace),
            Json::String(text) => self.string(ids, text, levels).map(Patch::Replace),
            Json::Array(items) => self.items(ids, value, items, levels.checked_sub(1)?),
            Json::Object(fields) => self.fields(ids, value, fields, levels.checked_sub(1)?),
            _ => None,
        };
        if patch.is_none()
            && self.still_wrong == wrong_before
            && !self.validator.passes_all(ids, value)
        {
            self.still_wrong += 1;
        }
        patch
    }

    /// `2.0` becomes `2` where an integer is declared, and `2` becomes `"2"` where a string is.
    fn number(&mut self, ids: &[Id], number: &serde_json::Number) -> Option<Json> {
        let allowed_types = self.checker.allowed_types(ids);
        if allowed_types.has_any(Types::FRACTION) {
            return None;
        }
        if allowed_types.has_any(Types::INTEGER) {
            if !number.is_f64() {
                return None;
            }
            let integer = Number::of(number).exact_integer()?;
            self.record(RepairKind::WholeNumber);
            return Some(Json::from(&Number::Integer(integer).to_value()));
        }
        // An integer that is not safe may have been rounded on its way here.
        if self.is_lenient()
            && allowed_types.has_any(Types::STRING)
            && Number::of(number).is_safe_integer()
        {
            self.record(RepairKind::ToString);
            return Some(number.to_string().into());
        }
        None
    }

    fn string(&mut self, ids: &[Id], text: &str, levels: usize) -> Option<Json> {
        if let Some(integer) = self.long_integer(ids, text) {
            return Some(integer);
        }
        if !self.is_lenient() {
            return None;
        }
        let allowed_types = self.checker.allowed_types(ids);
        if !allowed_types.has_any(Types::STRING) {
            return self.unquoted(ids, allowed_types, text, levels);
        }
        if let Some(member) = self.member_in_another_case(ids, text) {
            return Some(member);
        }
        // The text is no valid string here, so it may be another branch of a union, in quotes. But
        // beside a string with a pattern or a format, `"1234"` may as well be a slip in that string
        // as a number.
        let other_types = if takes_only_members(self.checker, ids) {
            allowed_types.without(Types::STRING)
        } else {
            allowed_types & (Types::ARRAY | Types::OBJECT)
        };
        if other_types.without(Types::NULL) == Types::NONE || self.checker.passes(ids, &text.into())
        {
            return None;
        }
        self.unquoted(ids, other_types, text, levels)
    }

    /// An integer past 2^53, in the quotes that keep JavaScript from rounding it.
    fn long_integer(&mut self, ids: &[Id], text: &str) -> Option<Json> {
        let number: serde_json::Number = text.parse().ok()?;
        let is_long =
            matches!(Number::of(&number), long @ Number::Integer(_) if !long.is_safe_integer());
        if !is_long
            || !declares_integer(self.checker, ids)
            || self.checker.passes(ids, &text.into())
        {
            return None;
        }
        self.record(RepairKind::Unquoted);
        Some(number.into())
    }

    /// `"OPEN"` becomes `"open"`, if that is the only such member of the `enum`.
    fn member_in_another_case(&mut self, ids: &[Id], text: &str) -> Option<Json> {
        let members = self.checker.members_in_any_case(ids, text);
        let member = only(members.into_iter())?;
        if member == text || is_symbol_in_another_case(member, text) {
            return None;
        }
        let member = Json::from(member);
        if !self.checker.passes(ids, &member) {
            return None;
        }
        self.record(RepairKind::LetterCase);
        Some(member)
    }

    /// `"[1, 2]"` becomes `[1, 2]`: the JSON inside the text, itself repaired, if it has a declared
    /// type.
    fn unquoted(
        &mut self,
        ids: &[Id],
        allowed_types: Types,
        text: &str,
        levels: usize,
    ) -> Option<Json> {
        if allowed_types.has_any(Types::BOOLEAN)
            && let Some(boolean) = boolean_in_another_case(text)
        {
            self.record(RepairKind::LetterCase);
            return Some(boolean.into());
        }
        let mut value = quoted::parse(text).ok()?;
        // `long_integer` has taken those whose digits can all be kept.
        if !allowed_types.has_any(Types::FRACTION)
            && Number::of_json(&value).is_some_and(Number::may_be_rounded)
        {
            return None;
        }
        if !allowed_types
            .without(Types::NULL)
            .has_any(Types::of(&value))
        {
            return None;
        }
        self.record(RepairKind::Unquoted);
        // The client may have parsed a list or an object, and rounded it, before it wrote the text.
        if !value.is_number() {
            self.done.bare_numbers.add(&value);
        }
        // What is too deep is left for the limit to refuse.
        if !exceeds_depth(&value, levels) {
            // The parsed value is no part of the arguments, so it needs a validator of its own.
            let mut inner = Repairer {
                path: self.path.clone(),
                done: std::mem::take(&mut self.done),
                ..Repairer::new(self.checker, self.strictness)
            };
            let patch = inner.patch(ids, &value, levels);
            self.done = inner.done;
            self.still_wrong += inner.still_wrong;
            if let Some(patch) = patch {
                patch.apply(&mut value);
            }
        }
        Some(value)
    }

    fn items(
        &mut self,
        ids: &[Id],
        list: &'v Json,
        items: &'v [Json],
        levels: usize,
    ) -> Option<Patch> {
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, list);
        let mut item_ids = Vec::new();
        let mut patches = Vec::new();
        let wrong_before = self.still_wrong;
        for (index, item) in items.iter().enumerate() {
            if self.has_enough_problems(wrong_before) {
                break;
            }
            resolved.item(index, &mut item_ids);
            self.path.push(Step::Index(index));
            if let Some(patch) = self.patch(&item_ids, item, levels) {
                patches.push(ItemPatch { index, patch });
            }
            self.path.pop();
        }
        if patches.is_empty() {
            None
        } else {
            Some(Patch::Items(patches))
        }
    }

    fn fields(
        &mut self,
        ids: &[Id],
        object: &'v Json,
        fields: &'v Fields,
        levels: usize,
    ) -> Option<Patch> {
        let resolved = Resolved::new(self.checker, &mut self.validator, ids, object);
        let mut patches = Vec::new();
        // The names that an alias has been renamed to. A second spelling of one is left, to be
        // explained.
        let mut taken: Vec<&str> = Vec::new();
        let wrong_before = self.still_wrong;
        for (key, value) in fields {
            let mut field = resolved.field(key);
            // Declared keys are explained in another order than this, so none of them may be passed
            // over.
            if field.property.is_none() && self.has_enough_problems(wrong_before) {
                continue;
            }
            // Such a key is removed later, unless it turns out to be an alias.
            if self.is_lenient() && self.is_root(ids) && client_keys::is_one(key, fields, &resolved)
            {
                continue;
            }
            let mut rename_to = None;
            if field.property.is_none()
                && let Some(property) = resolved.aliased(key)
                && !fields.contains_key(&property.name)
                && !taken.contains(&property.name.as_str())
            {
                taken.push(&property.name);
                rename_to = Some(&property.name);
                field = resolved.field(&property.name);
            }
            self.path.push(match field.property {
                Some(property) => Step::Declared(&property.name),
                None => Step::Sent(key),
            });
            if rename_to.is_some() {
                self.record(RepairKind::Alias);
            }

            let wrong_elsewhere = self.still_wrong;
            let patch = self.patch(&field.ids, value, levels);
            let means_absent = patch.is_none()
                && self.strictness.takes_for_absent(value)
                && is_optional(&resolved, &field, key)
                && !field.ids.iter().any(|id| self.checker[*id].null_clears);
            // What the schema allows is never removed.
            let is_removed = means_absent && !self.validator.passes_all(&field.ids, value);
            if is_removed {
                self.record(RepairKind::BlankDropped);
            }
            self.path.pop();

            let edit = if is_removed {
                self.still_wrong = wrong_elsewhere;
                FieldEdit::Remove
            } else if rename_to.is_some() || patch.is_some() {
                FieldEdit::Keep {
                    rename_to: rename_to.cloned(),
                    patch,
                }
            } else {
                continue;
            };
            patches.push(FieldPatch {
                key: key.into(),
                edit,
            });
        }
        if patches.is_empty() {
            return None;
        }
        let is_missing = |name: &str| !fields.contains_key(name) && !taken.contains(&name);
        if self.still_wrong == wrong_before
            && resolved
                .declared()
                .any(|property| property.required && is_missing(&property.name))
        {
            self.still_wrong += 1;
        }
        Some(Patch::Fields(patches))
    }
}

/// `True`, as Python writes it.
fn boolean_in_another_case(text: &str) -> Option<bool> {
    for (word, boolean) in [("true", true), ("false", false)] {
        if text != word && text.eq_ignore_ascii_case(word) {
            return Some(boolean);
        }
    }
    None
}

fn is_optional(resolved: &Resolved, field: &Field, key: &str) -> bool {
    match field.property {
        Some(property) => !resolved.requires(&property.name),
        // The portable schema of a union at the root offers the fields of every branch as optional.
        None => field.is_unknown && resolved.is_declared_in_a_branch(key),
    }
}
