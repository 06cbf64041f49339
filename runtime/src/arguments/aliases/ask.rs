//! Asking serde which field or variant a word stands for.

use std::cell::Cell;

use crate::arguments::decode::{
    Allowance, Cause, Complaint, Complaints, Decode, Edit, Edits, Entry, Identity, Outcome, Word,
};
use crate::json::{Json, NULL};
use crate::text::near::only;

/// No field or variant has this name, so it shows what serde does with one that it does not know.
const NO_NAME: &str = "\0";

/// What it takes from a call's budget to decode a whole argument.
pub(super) const WHOLE_DECODING: usize = 16;

fn as_word(word: Word<'_>) -> Edit<'_> {
    Edit::Word(word)
}

/// An object with this key alone. serde answers before it comes to the value.
fn as_only_key(word: Word<'_>) -> Edit<'_> {
    Edit::Entries(vec![Entry::new(word, &NULL)])
}

/// A list or an object on the way from an argument down to the value that is asked about.
pub(super) struct Waypoint<'v> {
    pub(super) value: &'v Json,
    /// The item or field that leads on.
    pub(super) next: &'v Json,
    /// The keys of an object that tell which variant it is.
    pub(super) tags: Vec<&'v str>,
    pub(super) is_tuple: bool,
}

#[derive(Default)]
struct Answer {
    identity: Option<Identity>,
    complaints: Complaints,
}

enum Sameness<'n> {
    As(&'n str),
    /// serde does not know the word, or knows it as something that the schema skips.
    Refused,
    /// serde may read the word from a copy.
    Unsaid,
}

/// The questions about one value in an argument.
pub(super) struct Asker<'a> {
    pub(super) decode: Decode,
    pub(super) allowance: &'a Allowance,
    pub(super) budget: &'a Cell<usize>,
    pub(super) argument: &'a Json,
    pub(super) route: &'a [Waypoint<'a>],
    pub(super) value: &'a Json,
}

impl<'a> Asker<'a> {
    /// Decodes the argument with this in place of the value. The way to it is read first, so that a
    /// mistake elsewhere does not end the decoding before serde has answered.
    fn ask(&self, edit: Edit<'_>) -> Answer {
        if self.budget.get() == 0 {
            return Answer::default();
        }
        let mut edits = Edits::default();
        for waypoint in self.route {
            if waypoint.value.is_object() {
                let mut entries = Entry::all(waypoint.value, |_| false);
                entries.sort_by_key(|entry| {
                    let is_tag =
                        matches!(entry.key, Word::Text(key) if waypoint.tags.contains(&key));
                    (!is_tag, !std::ptr::eq(entry.value, waypoint.next))
                });
                edits.insert(waypoint.value, Edit::Entries(entries));
            } else if !waypoint.is_tuple {
                let only_item = std::slice::from_ref(waypoint.next);
                edits.insert(waypoint.value, Edit::Items(only_item));
            }
        }
        edits.insert(self.value, edit);
        let Outcome { result, complaints } =
            Outcome::of(self.decode, self.argument, Some(&edits), self.allowance);
        let identity = match result.map_err(|error| *error.cause) {
            Err(Cause::Identified(identity)) => Some(identity),
            _ => None,
        };
        // With an identity, the decoding has ended almost before it began.
        let cost = if identity.is_some() {
            1
        } else {
            WHOLE_DECODING
        };
        self.budget.set(self.budget.get().saturating_sub(cost));
        Answer {
            identity,
            complaints,
        }
    }

    /// Asks which declared name serde takes for the same as `word`. `edit` puts a word in its
    /// place.
    fn same_as<'n>(
        &self,
        word: &str,
        declared: &[&'n str],
        edit: fn(Word<'_>) -> Edit<'_>,
    ) -> Sameness<'n> {
        let identity = |word: &str| self.ask(edit(Word::Asked(word))).identity;
        let answer = self.ask(edit(Word::Asked(word)));
        if answer.identity.is_none() {
            let is_refusal = |it| matches!(it, Complaint::UnknownVariant(_));
            // An untagged enum may go on to a variant that does know the word.
            let is_refused =
                answer.complaints.total() == 1 && answer.complaints.iter().all(is_refusal);
            return if is_refused {
                Sameness::Refused
            } else {
                Sameness::Unsaid
            };
        }
        // All the keys that a struct ignores are the same to it, and so is all that `other` takes.
        if identity(NO_NAME) == answer.identity {
            return Sameness::Unsaid;
        }
        let mut names = declared.iter().copied();
        let name = names.find(|name| identity(name) == answer.identity);
        name.map_or(Sameness::Refused, Sameness::As)
    }

    /// The declared field, or externally tagged variant, that this key of the object is an alias
    /// of. `respelt` gives the key's value as each field would repair it.
    pub(super) fn field<'n>(
        &self,
        key: &str,
        declared: &[&'n str],
        respelt: impl FnOnce() -> Vec<Json>,
    ) -> Option<&'n str> {
        match self.same_as(key, declared, as_only_key) {
            Sameness::As(name) => return Some(name),
            Sameness::Refused => return None,
            Sameness::Unsaid => {}
        }
        // In a copy, a field that is given twice says its own name, if it took the first value.
        let others = Entry::all(self.value, |other| other == key);
        let without = self.ask(Edit::Entries(others.clone())).complaints;
        let named_by_repeat = |value: &Json| {
            let entry = Entry::new(Word::Text(key), value);
            let entries = [&[entry, entry.repeated()], &others[..]].concat();
            let twice = self.ask(Edit::Entries(entries)).complaints;
            let mut names = twice.beyond(&without).filter_map(|it| match it {
                Complaint::DuplicateField(name) => declared.iter().find(|own| **own == name),
                _ => None,
            });
            names.next().copied()
        };
        named_by_repeat(&self.value[key])
            .or_else(|| respelt().iter().find_map(named_by_repeat))
            .or_else(|| only(self.listed_beside(key, declared).into_iter()))
    }

    /// The declared variants that this word may be an alias of. There are two if serde leaves it
    /// in doubt.
    pub(super) fn variants<'n>(&self, word: &str, declared: &[&'n str]) -> Vec<&'n str> {
        match self.same_as(word, declared, as_word) {
            Sameness::As(name) => vec![name],
            Sameness::Refused => Vec::new(),
            Sameness::Unsaid => self.listed_beside(word, declared),
        }
    }

    /// In a copy, all that an enum gives away is the list of its names, when it refuses one. That
    /// has each variant's names together, in alphabetical order. So an alias belongs to the
    /// declared name before it or after it.
    fn listed_beside<'n>(&self, word: &str, declared: &[&'n str]) -> Vec<&'n str> {
        let refusal = self.ask(Edit::Word(Word::Text(NO_NAME))).complaints;
        let lists = refusal.iter().filter_map(|complaint| match complaint {
            Complaint::UnknownVariant(names) if names.contains(&word) => Some(names),
            _ => None,
        });
        let Some(names) = only(lists) else {
            return Vec::new();
        };
        let find = |name: &&str| declared.iter().copied().find(|own| own == name);
        // A variant with `#[schemars(skip)]` is in the list too, and must not pass for an alias.
        if !self.has_no_variant_at(names.iter().filter_map(find).count() as u64) {
            return Vec::new();
        }
        let mut runs = names.chunk_by(|a, b| a < b);
        let run = runs.find(|run| run.contains(&word)).unwrap_or_default();
        let (before, after) = run.split_at(run.partition_point(|name| *name < word));
        let before = before.iter().rev().find_map(find);
        before
            .into_iter()
            .chain(after.iter().find_map(find))
            .collect()
    }

    fn has_no_variant_at(&self, position: u64) -> bool {
        let word = Word::Position(position);
        // An inner tag is a word alone, and any other is the only key of an object.
        let as_key = as_only_key(word);
        [Edit::Word(word), as_key].into_iter().any(|edit| {
            let complaints = self.ask(edit).complaints;
            let mut complaints = complaints.iter();
            complaints.any(|complaint| complaint == Complaint::OutOfRange(position))
        })
    }
}
