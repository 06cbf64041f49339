//! Keys that a schema allows without declaring them, and that do not end up in a map.

use std::collections::HashSet;

use super::edits::{Edit, Edits, Entry, Key};
use super::error::Complaints;
use super::subject::{Subject, TooMuchWork};
use super::word::Word;
use crate::json::Json;

/// The first key that passed as one of a flattened map, and that serde gives to a field beside it.
///
/// ```text
/// struct Job { #[schemars(skip)] admin: bool, #[serde(flatten)] rest: Map }
/// ```
///
/// The schema does not know `admin`, nor any alias. But a field objects to being given twice.
pub(super) fn taken_by_a_field<'a>(
    subject: &Subject<'a>,
    as_sent: &Complaints,
) -> Result<Option<Key<'a>>, TooMuchWork> {
    let mut keys = Vec::new();
    subject.for_each_object(&mut |it| keys.extend(it.keys_of_flattened_map(subject.checker)));
    if keys.is_empty() {
        return Ok(None);
    }
    let found = subject.search(&keys, &|keys| {
        let mut edits = Edits::default();
        edits.repeat(keys);
        let repeated = subject.read(&edits)?;
        // An untagged variant that fails in any case may object too, but only in place of another
        // complaint.
        let objects = repeated.complaints.duplicates() > as_sent.duplicates()
            && (repeated.result.is_err() || repeated.complaints.total() > as_sent.total());
        let is_taken =
            objects || is_refused_and_swallowed(subject, keys, as_sent, &repeated.complaints)?;
        Ok(is_taken.then_some(()))
    })?;
    Ok(found.map(|(key, ())| key))
}

/// A field in a flattened `Option` may refuse its first value, and never see the second. Its
/// complaint goes away with the key, and does not double with it as those of a map's values do.
fn is_refused_and_swallowed<'a>(
    subject: &Subject<'a>,
    keys: &[Key<'a>],
    as_sent: &Complaints,
    repeated: &Complaints,
) -> Result<bool, TooMuchWork> {
    // An untagged variant that is tried first complains in the same way.
    if as_sent.total() == 0 || subject.decoder.triggers.has_untagged_enum {
        return Ok(false);
    }
    let mut edits = Edits::default();
    edits.leave_out(keys);
    let without = subject.read(&edits)?;
    let does_not_double = |complaint| repeated.times(complaint) <= as_sent.times(complaint);
    Ok(without.result.is_ok() && as_sent.beyond(&without.complaints).any(does_not_double))
}

/// The first object that has keys, and that serde reads as a struct with no fields.
///
/// Such a struct has the schema `{"type": "object"}`, which people also write for a free-form map.
/// Only a struct takes a position in place of a key.
pub(super) fn given_to_an_empty_struct<'a>(
    subject: &Subject<'a>,
    as_sent: &Complaints,
) -> Result<Option<&'a Json>, TooMuchWork> {
    // The answer depends on the type alone, so one object of each is enough.
    let mut asked = HashSet::new();
    let mut keys = Vec::new();
    subject.for_each_object(&mut |object| {
        if let Some(key) = object.keys().next()
            && object.is_bare(subject.checker)
            && asked.insert(object.resolved.nodes.clone())
        {
            keys.push(key);
        }
    });
    for key in keys {
        let mut edits = Edits::default();
        let entry = Entry::new(Word::Position(u64::MAX), key.value());
        edits.insert(key.object, Edit::Entries(vec![entry]));
        let outcome = subject.read(&edits)?;
        if outcome.result.is_ok() && outcome.complaints.beyond(as_sent).next().is_none() {
            return Ok(Some(key.object));
        }
    }
    Ok(None)
}
